"""From a camera frame to bounds and trust."""

import itertools
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from guardian.bench.timing import Timing, median_ms, missing
from guardian.importers.camera_log import Video
from guardian.sim.camera import SimulatedCamera
from guardian.sim.scenario import load_scenario
from guardian.sim.world import World
from guardian_core.camera import CameraGeometry
from guardian_core.frames import planar_pose
from guardian_core.numeric import Pixels
from guardian_core.rig import NOMINAL_CAMERA
from perception_node.steering.card import Card
from perception_node.steering.model import SHIPPED, Network, calibrated
from perception_node.steering.view import view_of

FRAMES = 20


def time_steering(data: Path) -> Iterator[Timing]:
    clip = data / "steering" / "udacity_ch2.mp4"
    name, geometry = "640x480 frame to bounds and trust", CameraGeometry.ideal(NOMINAL_CAMERA)
    if clip.exists():
        frames = [frame for _, frame in itertools.islice(Video(clip).frames(), 0, 30 * FRAMES, 30)]
    else:
        name, frames = f"{name} (simulated)", _rendered(640, 480)[0]
    ours = _pipeline(frames, geometry)
    if all(map(find_spec, ("torch", "sklearn", "openvino"))):
        from guardian.bench.steering_peers import peers

        for peer, run in peers(frames[0]).items():
            ours_ms, peer_ms = median_ms(ours, run, calls=FRAMES)
            yield Timing(name, ours_ms, peer, peer_ms)
    else:
        yield missing(name, ours, "PyTorch and OpenVINO")
    yield Timing(
        "1920x1208 frame to bounds and trust (simulated)",
        median_ms(_pipeline(*_rendered(1920, 1208)))[0],
        "",
        None,
    )


def _pipeline(frames: list[Pixels], geometry: CameraGeometry) -> Callable[[], object]:
    network, stream = Network(SHIPPED), itertools.cycle(frames)
    calibration = Card.load(SHIPPED).known(geometry).calibration
    return lambda: calibrated(network.read(view_of(next(stream), geometry)), calibration)


def _rendered(width: int, height: int) -> tuple[list[Pixels], CameraGeometry]:
    rng = np.random.default_rng(0)
    world = World(load_scenario("traffic"), rng)
    camera = SimulatedCamera(
        NOMINAL_CAMERA.model_copy(update={"width": width, "height": height}), world, "day", rng
    )
    return [
        camera.capture(planar_pose(*world.road.lane_pose(20.0 * it))) for it in range(FRAMES)
    ], camera.geometry
