"""Tracks through the whole stack, in the simulator and from a real radar."""

import numpy as np
import pytest

from fusion_node.tracker import Tracker
from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.sim.scenario import ActorPlan, DriverPlan, Lapse, Piece, RoadPlan, Scenario
from guardian.suites.harness import simulated
from guardian_core import topics
from support import guardian_json, recorded

STRAIGHT = RoadPlan(pieces=(Piece(straight=500),))


def tracks_in_lane(scenario, seconds, mode="manual", half_width=1.3):
    """For each scan, the tracks on the way ahead."""
    scans = []
    with simulated(load_config(mode=mode), Simulation(scenario, seed=41)) as (runner, simulator):
        runner.intercept = lambda topic, it, deliver: (
            topic == topics.TRACKS and scans.append(it.tracks),
            deliver(it),
        )
        runner.run(seconds)
        car = simulator.truth().car
    return [[it for it in scan if 3 < it.x < 100 and abs(it.y) < half_width] for scan in scans], car


def test_a_stopped_car_is_tracked_from_80_metres_under_one_identity_and_stands_still():
    scenario = Scenario(
        road=STRAIGHT,
        actors=(ActorPlan(kind="car", at=125),),
        driver=DriverPlan(speed=20, steering_noise=0),
    )
    scans, _ = tracks_in_lane(scenario, 8)
    first = next(number for number, scan in enumerate(scans) if scan and scan[0].x < 86)
    assert scans[first][0].x - 3.65 >= 80
    assert len({scan[0].id for scan in scans[first:]}) == 1
    assert np.percentile([np.hypot(scan[0].vx, scan[0].vy) for scan in scans[first:]], 95) < 0.5


@pytest.mark.parametrize(
    "road", [{"gantries": (90, 170)}, {"steepest_grade": 0.08}], ids=["gantries", "crests"]
)
@pytest.mark.long
def test_what_is_no_obstacle_gives_none(road):
    scans, _ = tracks_in_lane(
        Scenario(
            road=STRAIGHT.model_copy(update=road), driver=DriverPlan(speed=25, steering_noise=0)
        ),
        12,
    )
    assert [(round(it.x), round(it.height, 1)) for scan in scans for it in scan] == []


def test_spray_gives_no_obstacle_behind_the_car_that_throws_it():
    lead = ActorPlan(kind="car", at=32, speed=16)
    scans, _ = tracks_in_lane(
        Scenario(
            road=STRAIGHT,
            weather="rain",
            actors=(lead,),
            driver=DriverPlan(speed=16, steering_noise=0),
        ),
        8,
    )
    assert {len(scan) for scan in scans[5:]} == {1}


def test_the_pitch_of_hard_braking_gives_no_obstacle():
    driver = DriverPlan(
        speed=20, steering_noise=0, startle_time=60, lapses=(Lapse(start=1, end=500),)
    )
    scans, car = tracks_in_lane(
        Scenario(road=STRAIGHT, actors=(ActorPlan(kind="car", at=85),), driver=driver),
        7,
        "parallel",
    )
    assert np.diff(car["speed"]).min() / 0.05 < -6
    assert {len(scan) for scan in scans[5:]} == {1}


def test_a_car_coming_out_from_behind_another_is_seen_to_move():
    parked = ActorPlan(kind="car", at=22, offset=-3, heading="leftwards")
    crosser = ActorPlan(kind="car", at=30, offset=-9, heading="leftwards", speed=4)
    scans, _ = tracks_in_lane(
        Scenario(road=STRAIGHT, actors=(parked, crosser), driver=DriverPlan(speed=1)),
        2.5,
        half_width=3,
    )
    speeds = [max(it.vy for it in scan if it.x > 24 and it.length > 1) for scan in scans[15:]]
    assert speeds == pytest.approx([4] * len(speeds), abs=0.7)


@pytest.mark.parametrize(("hidden", "identities"), [(True, 1), (False, 2)])
def test_a_track_coasts_through_a_second_behind_something_but_not_in_plain_view(hidden, identities):
    tracker, seen, nothing = Tracker(), set(), np.zeros((0, 11))
    for scan in range(30):
        walker = np.array([[20, 0.14 * scan, 0, 0.5, 0.4, 1.7, 40, 0, 0, 1, 0]])
        tracker.predict(0.1)
        tracker.observe_boxes(
            nothing if 10 <= scan < 20 else walker, nothing, np.full(len(tracker.tracks), hidden)
        )
        seen |= set(tracker.estimates(0.0)["id"])
    assert len(seen) == identities
    assert tracker.estimates(0.0)["velocity"][0] == pytest.approx((0, 1.4), abs=0.1)


def test_a_real_radar_alone_gives_steady_tracks_and_no_intervention(comma_bag, tmp_path):
    summary = guardian_json("replay", comma_bag, "--out", tmp_path / "run")
    leads = [
        min((it for it in scan.tracks if abs(it.y) < 1.5), key=lambda it: it.x, default=None)
        for scan in recorded(tmp_path / "run", topics.TRACKS)
    ]
    assert np.mean([it is not None and it.vx > 5 for it in leads]) > 0.9
    assert len({it.id for it in leads if it}) < 10
    assert summary["armed_s"] > 0.9 * summary["duration_s"]
    assert (summary["interventions"], summary["warnings"]) == (0, 0)
