"""From a camera frame to objects, and to signs."""

import os
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from guardian.bench.timing import Timing, median_ms
from guardian.config import load_rig
from guardian.importers.camera_log import Video
from guardian.sim.camera import SimulatedCamera
from guardian.sim.scenario import load_scenario
from guardian.sim.world import World
from guardian_core.frames import planar_pose
from guardian_core.numeric import Pixels
from perception_node.objects.detector import Detector, scaled
from perception_node.objects.sign_reader import read_signs

PEER = "DETR-R50 in transformers on PyTorch"


def time_detector(data: Path) -> Iterator[Timing]:
    """It fetches nothing: GUARDIAN_DETECTOR names a folder made by `guardian fetch-detector`."""
    frame = _rendered()
    name = "1280x400 frame to signs (simulated)"
    yield Timing(name, median_ms(lambda: read_signs(frame))[0], "", None)
    if not (folder := os.environ.get("GUARDIAN_DETECTOR")):
        return
    detector, clip = Detector(Path(folder)), data / "steering" / "udacity_ch2.mp4"
    if clip.exists():
        _, frame = next(Video(clip).frames())
    name = f"{frame.shape[1]}x{frame.shape[0]} frame to objects"
    contenders: list[Callable[[], object]] = [lambda: detector.detect(frame)]
    if all(map(find_spec, ("torch", "transformers"))):
        contenders.append(_peer(scaled(frame, detector.card.pixels)))
    ours_ms, *peer_ms = median_ms(*contenders, rounds=3, calls=2)
    peer = PEER if peer_ms else f"{PEER} (not installed: see the [bench] extra)"
    yield Timing(name, ours_ms, peer, min(peer_ms, default=None))


def _peer(frame: Pixels) -> Callable[[], object]:
    """The network alone. Its weights are random, which does not change how long it takes."""
    import torch

    transformers = import_module("transformers")  # its annotations do not match its arguments
    torch.set_num_threads(1)
    backbone = transformers.ResNetConfig(out_features=["stage4"])
    config = transformers.DetrConfig(backbone_config=backbone, num_labels=91)
    network = transformers.DetrForObjectDetection(config).eval()
    image = torch.from_numpy(cv2.dnn.blobFromImage(frame, 1 / 255))
    return torch.inference_mode()(lambda: network(image))


def _rendered() -> Pixels:
    camera, rng = load_rig("sharp").camera, np.random.default_rng(0)
    assert camera
    world = World(load_scenario("signs"), rng)
    return SimulatedCamera(camera, world, "day", rng).capture(
        planar_pose(*world.road.lane_pose(70))
    )
