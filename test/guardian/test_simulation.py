import subprocess
import sys

import numpy as np
import pytest

from guardian.bags.reader import Bag
from guardian.config import load_config
from guardian.sim.lidar import SimulatedLidar
from guardian.sim.node import Simulation
from guardian.sim.path import Path, Pose
from guardian.sim.scenario import ActorPlan, Piece, RoadPlan, Scenario, load_scenario
from guardian.sim.truth import Truth
from guardian.sim.world import World
from guardian.suites.harness import simulated
from guardian_core import topics
from guardian_core.frames import planar_pose
from support import guardian_json, recorded


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    run = tmp_path_factory.mktemp("demo") / "run"
    return run, guardian_json("demo", "--out", run)


def test_unassisted_the_car_leaves_the_road_and_hits_the_pedestrian(demo):
    unassisted = demo[1]["unassisted"]
    assert (unassisted["road_departures"], unassisted["collisions"]) == (1, 1)
    assert "Not assessed" in unassisted["verdict"]
    car = Truth.load(demo[0] / "unassisted").car
    assert car["along"][np.argmax(car["touching"])] == pytest.approx(340 - 3.65, abs=1)


def test_assisted_it_does_neither(demo):
    summary = demo[1]
    assert (summary["road_departures"], summary["collisions"], summary["interventions"]) == (
        0,
        0,
        2,
    )
    assert summary["armed_s"] > summary["duration_s"] - 1.5


def test_the_rest_of_the_time_the_command_is_the_drivers_own_bit_for_bit(demo):
    decisions = [it for it in recorded(demo[0], topics.DECISION) if it.armed]
    left_alone = [it for it in decisions if not it.intervening]
    assert all(it.output == it.human for it in left_alone)
    assert len(left_alone) > 0.8 * len(decisions)
    car = Truth.load(demo[0]).car
    acted = car["along"][(car["steering_enabled"] + car["speed_enabled"]) > 0]
    assert all(45 < along < 150 or 275 < along < 350 for along in acted)


def test_a_recorded_run_replays_from_its_sensors_and_not_its_old_outputs(demo, tmp_path):
    summary = guardian_json("replay", demo[0] / "unassisted", "--out", tmp_path / "run")
    assert summary["interventions"] >= 2
    assert "would have made" in summary["verdict"]


def test_two_runs_of_one_input_give_identical_bags(tmp_path):
    scenario = tmp_path / "short.yaml"
    scenario.write_text(
        "duration: 3\nroad: {pieces: [{straight: 99}]}\nactors: [{kind: car, at: 45}]"
    )

    def bag(name, seed):
        guardian_json("sim", scenario, "--seed", seed, "--out", tmp_path / name)
        return (tmp_path / name / "bag" / "bag_0.mcap").read_bytes()

    assert bag("first", 1) == bag("second", 1) != bag("other", 2)


def test_no_topic_carries_the_truth(demo):
    with Bag([demo[0]]) as bag:
        names = set(bag.topics)
    assert names <= {it.name for it in vars(topics).values() if isinstance(it, topics.Topic)}
    with simulated(load_config(), Simulation(load_scenario("showcase"))) as (_, simulator):
        published = [it for it in simulator.outputs().values() if it != topics.DIAGNOSTICS]
    assert all(it.from_driver for it in published)


@pytest.mark.parametrize(("name", "mode"), [("junctions", "parallel"), ("traffic", "computer")])
@pytest.mark.long
def test_an_ordinary_drive_stays_in_lane_and_needs_no_help(name, mode):
    with simulated(load_config(mode=mode), Simulation(load_scenario(name), seed=3)) as (
        runner,
        simulator,
    ):
        runner.run(until=40)
        truth = simulator.truth()
    assert (truth.collisions, truth.road_departures) == (0, 0)
    assert truth.car["along"][-1] > 250
    enabled = truth.car["steering_enabled"] + truth.car["speed_enabled"]
    assert (enabled[40:] == (2 if mode == "computer" else 0)).all()


def test_a_quarter_circle_ends_where_geometry_says():
    path = Path.arc(Pose(0, 0, 0), 50 * np.pi / 2, 1 / 50)
    assert path.end == pytest.approx((50, 50, np.pi / 2))
    assert path.locate(*path.pose(30, left=2)[:2], near=28) == pytest.approx((30, 2), abs=0.01)


def test_the_lidar_sees_a_car_where_it_is_and_nothing_behind_it():
    actors = (ActorPlan(kind="car", at=20), ActorPlan(kind="pedestrian", at=24))
    rng = np.random.default_rng(0)
    world = World(Scenario(road=RoadPlan(pieces=(Piece(straight=99),)), actors=actors), rng)
    lidar = load_config(rig="light").rig.lidar
    x, y, z = (
        SimulatedLidar(lidar, world, False, rng).scan(planar_pose(*world.road.lane_pose(0)))
        + lidar.to_base()[:3, 3]
    ).T
    low_in_lane = (np.abs(y) < 0.8) & (z > 0.35) & (z < 0.9) & (x > 0)
    assert low_in_lane.sum() > 20
    assert x[low_in_lane] == pytest.approx(20 - 2.2, abs=0.1)


def test_every_kernel_is_compiled_before_the_nodes_are_ready():
    program = """
from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.sim.scenario import load_scenario
from guardian.suites.harness import simulated
import gc, numba

def compiled():
    kernels = (it for it in gc.get_objects() if isinstance(it, numba.core.dispatcher.Dispatcher))
    return {(it.__name__, signature) for it in kernels for signature in it.signatures}

with simulated(load_config(), Simulation(load_scenario("stopped_car"))) as (runner, _):
    ready = compiled()
    runner.run(7)
    print(len(ready) > 10, sorted(map(str, compiled() - ready)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "True []"
