"""The `nuisance` suite: an attentive driver on busy roads, who should be left alone."""

from itertools import pairwise
from typing import Any, get_args

import numpy as np
from numpy.random import Generator

from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.sim.random_roads import bystanders, junction_pieces, winding_pieces
from guardian.sim.road import Road
from guardian.sim.scenario import (
    ActorPlan,
    DriverPlan,
    JunctionKind,
    LaneChange,
    Piece,
    RoadPlan,
    Scenario,
    Weather,
)
from guardian.suites.harness import Drive, DriveCase, Findings, Outcome, Trial

DRIVES = 50  # each is over a kilometre
WINDING, OPEN_ROAD = 350.0, 480.0  # m
MOST_CHANGED = 0.001  # of the time
CLEAR_OF_JUNCTION = 45.0  # m


def nuisance_cases(seed: int, vehicle: str = "research") -> list[DriveCase]:
    generators = (np.random.default_rng([seed, number, 3]) for number in range(DRIVES))
    return [
        DriveCase(
            f"drive {number}", Simulation(_ordinary_drive(rng), int(rng.integers(2**31))), vehicle
        )
        for number, rng in enumerate(generators)
    ]


def run_nuisance_case(case: DriveCase, **changes: Any) -> Outcome:
    drive = Drive.of(load_config(vehicle=case.vehicle), case.simulation, **changes)
    armed = [it for it in drive.decisions if it.armed]
    braked = sum(it.control_speed for it in armed)
    measured = {
        "distance_m": round(drive.truth.car["along"][-1]),
        "decisions": len(armed),
        "changed": sum(it.output != it.human for it in armed),
        "braked": braked,
        "warned": sum(it.warn for it in armed),
        "warnings": sum(bool(now.warnings and not then.warnings) for then, now in pairwise(armed)),
    }
    checks = {
        "it braked": braked,
        "the car crashed": drive.truth.crashed,
        "it was not armed": len(armed) < 0.9 * len(drive.decisions) and case.vehicle == "research",
    }
    return Outcome.of(case.name, checks, measured)


def run_suite(trial: Trial) -> Findings:
    outcomes = trial.run(run_nuisance_case, nuisance_cases(trial.seed, trial.vehicle))
    rows = [it.measured for it in outcomes]
    totals = {name: sum(row[name] for row in rows) for name in rows[0]}
    changed = totals["changed"] / max(totals["decisions"], 1)
    missed = [f"{changed:.2%} of commands were changed"] * (changed > MOST_CHANGED)
    return Findings(outcomes, totals | {"unchanged": round(1 - changed, 5)}, missed)


def _ordinary_drive(rng: Generator) -> Scenario:
    """An open road with a car to overtake and one to go round, then bends and a junction."""
    speed, lane_width = rng.uniform(10, 16), rng.uniform(3.2, 3.8)
    kinds, weathers = get_args(JunctionKind), get_args(Weather)
    pieces = [Piece(straight=OPEN_ROAD), *winding_pieces(WINDING, rng)]
    pieces += [*junction_pieces(kinds[rng.integers(len(kinds))], rng), Piece(straight=60)]
    plan = RoadPlan(pieces=tuple(pieces), lane_width=lane_width)
    road = Road(plan)

    slower, headway = rng.uniform(4, 6), rng.uniform(2.2, 3.0) * speed
    slow = ActorPlan(kind="car", at=headway + 20, speed=speed - slower)
    out, back = 20 * speed / slower, (headway + 36) * speed / slower
    jutting = rng.uniform(0.3, 1.0)  # m into the car's path
    parked = ActorPlan(kind="car", at=OPEN_ROAD - 50, offset=jutting - 1.8)
    length, swerve = 3.2 * speed, jutting + rng.uniform(0.7, 1.2)
    changes = (
        LaneChange(at=out, offset=lane_width, length=length, signals=bool(rng.random() < 0.7)),
        LaneChange(at=back, offset=0.0, length=length, signals=bool(rng.random() < 0.5)),
        LaneChange(at=parked.at - 3.2 * speed, offset=swerve, length=2.2 * speed, signals=False),
        LaneChange(at=parked.at + 6, offset=0.0, length=2.2 * speed, signals=False),
    )
    # The slow car turns off once it has been passed, or it would follow through the junction.
    slow = slow.model_copy(update={"acts_at": back + 2 * length, "acceleration": -3.0})
    first, last = OPEN_ROAD + 60, road.junctions[0] - CLEAR_OF_JUNCTION
    others = [
        it.model_copy(
            update={"at": first + it.at, "waits_for": max(first + it.at - 100, OPEN_ROAD)}
        )
        for _ in range(2)
        for it in bystanders(plan, last - first, rng)
    ]
    return Scenario(
        duration=240,
        weather=weathers[rng.integers(len(weathers))],
        road=plan,
        actors=(slow, parked, *others),
        driver=DriverPlan(speed=speed, lane_changes=changes),
    )
