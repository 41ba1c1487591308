"""Lane and kerb boundaries. Run with -s to see the figures."""

import numpy as np
import pytest

from guardian.config import load_config
from guardian.importers.camera_log import Video
from guardian.sim.node import Simulation
from guardian.sim.random_roads import bystanders, random_road, winding_pieces
from guardian.sim.scenario import Scenario, load_scenario
from guardian.suites.harness import simulated
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.rig import NOMINAL_CAMERA
from guardian_core.stamps import header_at, seconds
from perception_node.road.curves import LEFT, RIGHT, BoundaryFinder
from perception_node.road.markings import marking_points
from perception_node.road.node import PAINT


def rms(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


def boundaries(scenario, seed, seconds_driven):
    """Each lane and road-edge message, with the car's true offset from the middle of its lane."""
    heard = {topics.LANE: [], topics.ROAD_EDGES: []}
    with simulated(load_config(mode="manual"), Simulation(scenario, seed)) as (runner, simulator):
        runner.intercept = lambda topic, it, deliver: (heard.get(topic, []).append(it), deliver(it))
        runner.run(seconds_driven)
        car = simulator.truth().car
    return [
        [
            (it, np.interp(seconds(it.header.stamp), car["time"], car["offset"]))
            for it in messages[5:]
        ]
        for messages in heard.values()
    ]


@pytest.mark.long
def test_offsets_are_within_ten_centimetres_on_unseen_roads():
    lane_errors, kerb_errors = [], []
    for seed, weather in enumerate(["day", "night", "rain", "day", "dusk"], 7100):
        rng = np.random.default_rng(seed)
        road = random_road(winding_pieces(200, rng), rng)
        lanes, edges = boundaries(
            Scenario(road=road, weather=weather, actors=bystanders(road, 200, rng)), seed, 12
        )
        half = road.lane_width / 2
        for it, offset in lanes:
            sides = [
                sign * half - side.offset
                for sign, side in ((1, it.left), (-1, it.right))
                if side.known
            ]
            lane_errors.append(np.mean(sides) - offset if sides else np.nan)
        kerb_errors += [-half - 0.5 - it.right.offset - offset for it, offset in edges]
    for name, errors in (("lane", lane_errors), ("kerb", kerb_errors)):
        print(f"\n{name}: known {np.isfinite(errors).mean():.3f}, RMS {rms(errors):.3f} m")
    assert np.isfinite(lane_errors).mean() > 0.95
    assert rms(lane_errors) <= 0.10
    assert np.isfinite(kerb_errors).mean() > 0.8
    assert rms(kerb_errors) <= 0.2


def test_a_road_with_no_paint_and_no_kerbs_has_unknown_boundaries():
    gravel = load_scenario("gravel")
    plain = gravel.model_copy(
        update={"road": gravel.road.model_copy(update={"surface": "asphalt"})}
    )
    for messages in boundaries(plain, 1, 5):
        assert np.mean([it.left.known or it.right.known for it, _ in messages]) < 0.1


@pytest.mark.long
def test_the_lane_bends_as_the_udacity_driver_steers(udacity_curvatures):
    for name, frames in (
        ("tuned on", slice(3120)),
        ("the rest", slice(3120, None)),
        ("all", slice(None)),
    ):
        curvatures, steering = (it[frames] for it in udacity_curvatures)
        found = np.isfinite(curvatures)
        correlation = np.corrcoef(curvatures[found], steering[found])[0, 1]
        print(f"\n{name}: found in {found.mean():.3f} of frames, correlation {correlation:.3f}")
    assert found.mean() >= 0.8
    assert correlation >= 0.8


@pytest.fixture(scope="module")
def udacity_curvatures(data):
    finder, geometry, curvatures = BoundaryFinder(PAINT), CameraGeometry.ideal(NOMINAL_CAMERA), []
    for time, frame in Video(data / "steering/udacity_ch2.mp4").frames():
        points = marking_points(frame, geometry)
        lane = finder.update(header_at(time, ""), {LEFT: points, RIGHT: points}, None)
        known = [side.curvature for side in (lane.left, lane.right) if side.known]
        curvatures.append(np.mean(known) if known else np.nan)
    return np.array(curvatures), np.loadtxt(
        data / "steering/udacity_ch2.csv", delimiter=",", skiprows=1
    )[:, 2]
