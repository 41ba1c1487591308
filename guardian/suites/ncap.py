"""The `ncap` suite, modelled on Euro NCAP's protocols. It is a simulation, and not a rating."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

from guardian.config import load_config
from guardian.sim.actors import SIZES
from guardian.sim.node import Simulation
from guardian.sim.scenario import ActorKind, ActorPlan, DriverPlan, Lapse, Piece, RoadPlan, Scenario
from guardian.suites.harness import (
    Drive,
    DriveCase,
    Findings,
    Outcome,
    Trial,
    driven_live,
    unassisted,
)
from guardian.suites.hindsight import Hindsight
from guardian_core.car import Body
from guardian_core.numeric import KMH

RUN_UP = 2.5  # s in which the driver engages the guardian
APPROACH = 4.0  # s to a stopped or slower car, after that
AFTERMATH = 3.0  # s from when they would have met
DRIFT_LAG = 1.0  # s that the drift takes to build up, in effect
LANE_WIDTH = 3.5
_BODY, _CAR_LENGTH, _CAR_WIDTH = Body(), *SIZES["car"]


def run_suite(trial: Trial) -> Findings:
    outcomes = trial.run(
        partial(run_ncap_case, live=trial.live), ncap_cases(trial.seed, trial.vehicle)
    )
    totals: dict[str, Counter[str]] = {}
    for it in outcomes:
        counts = totals.setdefault(it.name.partition(",")[0], Counter())
        counts.update(cases=1, avoidable=it.measured["avoidable"], avoided=it.measured["avoided"])
    return Findings(outcomes, totals)


def run_ncap_case(case: DriveCase, live: bool = False) -> Outcome:
    config = load_config(vehicle=case.vehicle)
    alone = unassisted(case.simulation, case.vehicle)
    helped = (
        driven_live(config, case.simulation) if live else Drive.of(config, case.simulation).truth
    )
    avoidable = not case.simulation.scenario.actors or Hindsight(case.simulation, alone).avoidable(
        config.vehicle.car
    )
    checks = {
        "the driver alone came to no harm": not alone.crashed,
        f"it hit at {helped.impact_speed / KMH:.0f} km/h, avoidably": avoidable
        and helped.collisions,
        "it hit no slower": helped.collisions and helped.impact_speed > alone.impact_speed - 0.5,
        "it left the road": helped.road_departures,
    }
    measured = {
        "avoidable": avoidable,
        "avoided": not helped.crashed,
        "impact_kmh": round(helped.impact_speed / KMH, 1),
        "unassisted_impact_kmh": round(alone.impact_speed / KMH, 1),
    }
    return Outcome.of(case.name, checks, measured)


def ncap_cases(seed: int, vehicle: str = "research") -> list[DriveCase]:
    named = [*_rear_ends(), *_crossings(), *_drifts()]
    return [
        DriveCase(name, Simulation(scenario, 1000 * seed + number), vehicle)
        for number, (name, scenario) in enumerate(named)
    ]


def _rear_ends() -> Iterator[tuple[str, Scenario]]:
    overlaps = {"50% left": _CAR_WIDTH / 2, "100%": 0.0, "50% right": -_CAR_WIDTH / 2}
    nose_to_tail, meeting = _BODY.front + _CAR_LENGTH / 2, RUN_UP + APPROACH
    for name, theirs, slowest in (("CCRs", 0, 10), ("CCRm", 20, 30)):
        for kmh, (overlap, offset) in product(range(slowest, 81, 10), overlaps.items()):
            at = nose_to_tail + (kmh - theirs) * KMH * meeting
            car = ActorPlan(kind="car", at=at, offset=offset, speed=theirs * KMH)
            yield f"{name}, {kmh} km/h, {overlap}", _scenario(kmh, meeting, [car])
    for gap, braking in product((12, 40), (2, 6)):
        speed = 50 * KMH
        car = ActorPlan(
            kind="car",
            at=nose_to_tail + gap,
            speed=speed,
            acceleration=-braking,
            acts_at=speed * RUN_UP,
        )
        yield f"CCRb, {gap} m, {braking} m/s^2", _scenario(50, RUN_UP + 6.5, [car])


def _crossings() -> Iterator[tuple[str, Scenario]]:
    quarter = _BODY.width / 4
    # Who, from how far left, at what km/h, and where across the car they would be hit.
    crossers: list[tuple[str, ActorKind, float, float, float]] = [
        ("CPNA, 25%", "pedestrian", -4.0, 5, -quarter),
        ("CPNA, 75%", "pedestrian", -4.0, 5, quarter),
        ("CPFA", "pedestrian", 6.0, 8, 0.0),
        ("CPNCO", "child", -4.0, 5, 0.0),
        ("CBNA", "cyclist", -15.0, 15, 0.0),
    ]
    for (name, kind, start, pace, hit), kmh in product(crossers, range(10, 61, 10)):
        meeting = RUN_UP + abs(hit - start) / (pace * KMH)
        at = kmh * KMH * meeting + _BODY.front + SIZES[kind][1] / 2
        crosser = crossing(kind, at, start, pace * KMH, waits_for=kmh * KMH * RUN_UP)
        screen = parked_before(at, 1.0) if kind == "child" else []
        yield f"{name}, {kmh} km/h", _scenario(kmh, meeting, [crosser, *screen])


def _drifts() -> Iterator[tuple[str, Scenario]]:
    to_edge, to_contact = LANE_WIDTH / 2 + 0.6 - _BODY.width / 2, LANE_WIDTH - 0.85 * _CAR_WIDTH
    for kmh, drift in product(range(50, 101, 10), (0.2, 0.45, 0.7)):
        leaving = RUN_UP + DRIFT_LAG + to_edge / drift
        yield f"Road edge, {kmh} km/h, {drift} m/s", _scenario(kmh, leaving, [], drift=-drift)
    for kmh, drift in product(range(50, 101, 10), (0.3, 0.6)):
        speed, meeting = kmh * KMH, RUN_UP + DRIFT_LAG + to_contact / drift
        at = 2 * speed * meeting + _BODY.front
        car = ActorPlan(kind="car", at=at, offset=LANE_WIDTH, heading="oncoming", speed=speed)
        yield f"Oncoming, {kmh} km/h, {drift} m/s", _scenario(kmh, meeting, [car], drift=drift)
    ways = {"drifting": (0.4, False), "changing lane": (0.6, True)}
    for kmh, (way, (drift, signals)) in product(range(50, 101, 10), ways.items()):
        meeting = RUN_UP + DRIFT_LAG + (LANE_WIDTH - _CAR_WIDTH) / drift
        car = ActorPlan(
            kind="car", at=-10 * KMH * meeting, offset=LANE_WIDTH, speed=(kmh + 10) * KMH
        )
        scenario = _scenario(kmh, meeting, [car], lanes=2, drift=drift, signals=signals)
        yield f"Overtaking, {kmh} km/h, {way}", scenario


def crossing(kind: ActorKind, at: float, start: float, speed: float, waits_for: float) -> ActorPlan:
    heading: Any = "leftwards" if start < 0 else "rightwards"
    return ActorPlan(
        kind=kind, at=at, offset=start, heading=heading, speed=speed, waits_for=waits_for
    )


def parked_before(at: float, gap: float) -> list[ActorPlan]:
    """Two cars that end a metre short of `at`, `gap` metres from the car's side."""
    offset = -(_BODY.width / 2 + gap + _CAR_WIDTH / 2)
    places = (at - 1.2 - _CAR_LENGTH / 2 - number * (_CAR_LENGTH + 1) for number in range(2))
    return [ActorPlan(kind="car", at=place, offset=offset) for place in places]


def _scenario(
    kmh: float, meeting: float, actors: list[ActorPlan], lanes: int = 1, **lapse: Any
) -> Scenario:
    """The driver holds the speed and does not react."""
    speed, duration = kmh * KMH, meeting + AFTERMATH
    length = 2 * speed * duration + 100
    start = speed * RUN_UP if lapse else 0.0
    driver = DriverPlan(
        speed=speed,
        startle_time=60,
        steering_noise=0,
        lapses=(Lapse(start=start, end=length, **lapse),),
    )
    road = RoadPlan(pieces=(Piece(straight=length),), lanes=lanes, lane_width=LANE_WIDTH)
    return Scenario(duration=duration, road=road, actors=tuple(actors), driver=driver)
