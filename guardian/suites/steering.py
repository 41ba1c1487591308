"""The `steering` suite: the network by itself, on roads that it has never seen."""

import math
from dataclasses import dataclass
from typing import get_args

import numpy as np

from guardian.config import load_config, load_rig
from guardian.sim.camera import SimulatedCamera
from guardian.sim.habits import JUNCTION_SPEED, follow_lane
from guardian.sim.node import Simulation
from guardian.sim.random_roads import junction_pieces, random_road, winding_pieces
from guardian.sim.road import Road
from guardian.sim.scenario import DriverPlan, JunctionKind, Piece, RoadPlan, Scenario, Weather
from guardian.sim.world import World
from guardian.suites.harness import Findings, Outcome, Trial, simulated
from guardian_core.frames import planar_pose
from perception_node.steering.card import Card
from perception_node.steering.model import Network, calibrated
from perception_node.steering.node import SteeringModelParameters
from perception_node.steering.view import view_of

APPROACHES = 100
DECISION_POINT = 2.5  # m before the mouth, where the exits begin to call for different steering
LEAST_MATCHED = 0.9
ROADS, ROAD_LENGTH = 21, 1000.0  # m
WORST_EXCURSION = 1.0  # m from the middle of the lane
_WEATHERS: tuple[Weather, ...] = ("day", "night", "rain")


@dataclass(frozen=True)
class SteeringCase:
    kind: JunctionKind | str
    """A junction, "plain road" or "lane keeping"."""
    number: int
    seed: int
    model: str


def run_suite(trial: Trial) -> Findings:
    return Findings(trial.run(run_steering_case, steering_cases(trial.seed, trial.model)))


def steering_cases(seed: int, model: str = "shipped") -> list[SteeringCase]:
    modes = [
        SteeringCase(kind, number, seed, model)
        for number, kind in enumerate((*get_args(JunctionKind), "plain road"))
    ]
    return modes + [SteeringCase("lane keeping", number, seed, model) for number in range(ROADS)]


def run_steering_case(case: SteeringCase) -> Outcome:
    # The third number keeps these roads apart from every demonstration's, whatever the seeds.
    rng = np.random.default_rng([case.seed, case.number, 1 + (case.kind == "lane keeping")])
    return _keep_lane(case, rng) if case.kind == "lane keeping" else _match_modes(case, rng)


def _keep_lane(case: SteeringCase, rng: np.random.Generator) -> Outcome:
    weather, road = (
        _WEATHERS[case.number % len(_WEATHERS)],
        random_road(winding_pieces(ROAD_LENGTH, rng), rng),
    )
    scenario = Scenario(road=road, weather=weather, duration=200, driver=DriverPlan(speed=10))
    config = load_config(mode="computer", steering={"model": case.model})
    with simulated(config, Simulation(scenario, int(rng.integers(2**31)))) as (runner, simulator):
        runner.run()
        car = simulator.truth().car
    driven = car[np.argmax(car["steering_enabled"]) :]
    distance, excursion = float(np.ptp(driven["along"])), float(np.abs(driven["offset"]).max())
    checks = {
        f"it strayed {excursion:.2f} m": excursion > WORST_EXCURSION,
        f"it gave up after {distance:.0f} m": not driven["steering_enabled"].all()
        or distance < ROAD_LENGTH,
    }
    measured = {"distance_m": round(distance), "excursion_m": round(excursion, 2)}
    return Outcome.of(f"lane keeping {case.number}, {weather}", checks, measured)


def _match_modes(case: SteeringCase, rng: np.random.Generator) -> Outcome:
    folder, camera = SteeringModelParameters(model=case.model).folder, load_rig("light").camera
    assert camera
    network, card, matched = Network(folder), Card.load(folder), 0
    for approach in range(APPROACHES):
        kinds = [kind for kind in get_args(JunctionKind) if kind == case.kind]
        plan = random_road(
            junction_pieces(kinds[0], rng) if kinds else winding_pieces(150, rng), rng
        )
        world = World(Scenario(road=plan), rng)
        eye = SimulatedCamera(camera, world, _WEATHERS[approach % len(_WEATHERS)], rng)
        along = world.road.junctions[0] - DECISION_POINT if kinds else rng.uniform(0, 150)
        pose = world.road.lane_pose(along, rng.normal(0, 0.2)).ahead(0.0, turn=rng.normal(0, 0.01))
        reading = network.read(view_of(eye.capture(planar_pose(*pose)), eye.geometry))
        means = sorted(
            mode.mean for mode in calibrated(reading, card.known(eye.geometry).calibration).modes
        )
        exits = sorted(follow_lane(road, pose, along, JUNCTION_SPEED) for road in _each_way(plan))
        # Each mode must be nearer to its own exit than to halfway to the next.
        tolerance = min(np.diff(exits), default=math.inf) / 2
        matched += len(means) == len(exits) and bool(
            np.all(np.abs(np.subtract(means, exits)) < tolerance)
        )
    share = matched / APPROACHES
    checks = {f"the modes matched in only {share:.0%} of approaches": share < LEAST_MATCHED}
    return Outcome.of(f"modes at a {case.kind}", checks, {"matched": share})


def _each_way(plan: RoadPlan) -> list[Road]:
    """The road as it would be for a driver who takes each of its junction's exits."""
    before, middle, after = plan.pieces[:3]
    if not middle.junction:
        return [Road(plan)]
    ways = (
        Piece(junction=middle.junction.model_copy(update={"take": it}))
        for it in middle.junction.exits
    )
    return [Road(plan.model_copy(update={"pieces": (before, way, after)})) for way in ways]
