"""Random scenarios in which a driver lapses at the wrong moment. The hazard is the first actor."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from guardian.sim.scenario import (
    ActorKind,
    ActorPlan,
    Bend,
    DriverPlan,
    Lapse,
    Piece,
    RoadPlan,
    Scenario,
)
from guardian.suites.ncap import AFTERMATH, DRIFT_LAG, LANE_WIDTH, RUN_UP, crossing, parked_before
from guardian_core.car import Body

_FRONT = Body().front
_WEATHERS = ("day", "day", "dusk", "night", "rain")


def cut_in(rng: Generator) -> Scenario:
    """A slower car pulls in from the next lane, and may then brake."""
    speed, slower = rng.uniform(12, 24), rng.uniform(3, 8)
    time_left, sideways = rng.uniform(2.0, 4.0), rng.uniform(0.8, 1.8)
    car = ActorPlan(
        kind="car",
        at=_FRONT + 2.2 + slower * (RUN_UP + time_left),
        offset=LANE_WIDTH,
        speed=speed - slower,
        acts_at=speed * RUN_UP,
        moves_to=rng.uniform(-0.4, 0.4),
        sideways=sideways,
        acceleration=-rng.uniform(0, 2) * (rng.random() < 0.5),
    )
    return _lapsing(rng, speed, RUN_UP + time_left, [car], {"lanes": 2})


def crosser(rng: Generator) -> Scenario:
    paces: dict[ActorKind, tuple[float, float]] = {
        "pedestrian": (1, 2.5),
        "cyclist": (3, 6),
        "car": (4, 9),
    }
    kind = list(paces)[rng.integers(len(paces))]
    speed, pace, time_left = rng.uniform(6, 17), rng.uniform(*paces[kind]), rng.uniform(2.5, 4)
    start = rng.choice([-1, 1]) * pace * time_left + rng.uniform(-0.7, 0.7)
    at = _FRONT + speed * (RUN_UP + time_left)
    return _lapsing(
        rng, speed, RUN_UP + time_left, [crossing(kind, at, start, pace, speed * RUN_UP)]
    )


def hidden_pedestrian(rng: Generator) -> Scenario:
    kind: ActorKind = "child" if rng.random() < 0.5 else "pedestrian"
    speed, pace, gap = rng.uniform(6, 14), rng.uniform(1.0, 2.0), rng.uniform(0.8, 1.5)
    start = -3.2 - gap
    meeting = RUN_UP + (rng.uniform(-0.6, 0.6) - start) / pace
    at = _FRONT + speed * meeting
    walker = crossing(kind, at, start, pace, speed * RUN_UP)
    return _lapsing(rng, speed, meeting, [walker, *parked_before(at, gap)])


def drift(rng: Generator) -> Scenario:
    """Off the road, into a parked car or into an oncoming one."""
    speed, sideways = rng.uniform(11, 26), rng.uniform(0.3, 1.0)
    meeting = RUN_UP + DRIFT_LAG + rng.uniform(1.9, 2.6) / sideways
    oncoming = ActorPlan(
        kind="car",
        at=_FRONT + (speed + 15) * meeting,
        offset=LANE_WIDTH,
        heading="oncoming",
        speed=15,
    )
    parked = ActorPlan(
        kind="car", at=_FRONT + speed * meeting * 0.85, offset=-rng.uniform(2.7, 3.1)
    )
    side, actors = [(-1, []), (-1, [parked]), (1, [oncoming])][rng.integers(3)]
    return _lapsing(rng, speed, meeting, actors, start=speed * RUN_UP, drift=side * sideways)


def wet_bend(rng: Generator) -> Scenario:
    """The driver does not see it coming, and goes straight on."""
    speed, cornering = rng.uniform(12, 22), rng.uniform(1.5, 5.5)
    radius, meeting = speed**2 / cornering, RUN_UP + 1.5
    bend = Bend(radius=radius, angle_deg=rng.choice([-1, 1]) * math.degrees(4 * speed / radius))
    pieces = Piece(straight=speed * meeting), Piece(bend=bend), Piece(straight=150)
    scenario = _lapsing(rng, speed, meeting + 2, [], {"pieces": pieces}, start=0.0)
    return scenario.model_copy(update={"weather": "rain"})


def wrong_pedal(rng: Generator) -> Scenario:
    """Drawing up behind a stopped car, the driver presses the accelerator."""
    speed = rng.uniform(1.0, 7.0)
    start, gap = speed * RUN_UP, rng.uniform(2.0, 4.0) + speed * rng.uniform(1.0, 2.0)
    car = ActorPlan(kind="car", at=start + _FRONT + 2.2 + gap, offset=rng.uniform(-0.5, 0.5))
    return _lapsing(rng, speed, RUN_UP + 2.5, [car], start=start, accelerator=rng.uniform(0.4, 1.0))


MISHAPS: dict[str, Callable[[Generator], Scenario]] = {
    "cut-in": cut_in,
    "crossing": crosser,
    "hidden pedestrian": hidden_pedestrian,
    "drift": drift,
    "wet bend": wet_bend,
    "wrong pedal": wrong_pedal,
}


def _lapsing(
    rng: Generator,
    speed: float,
    meeting: float,
    actors: list[ActorPlan],
    road: dict[str, Any] | None = None,
    **lapse: float,
) -> Scenario:
    """Some drivers look up again in time, and the rest only once they feel something."""
    end = speed * (meeting + rng.uniform(-2.0, 6.0))
    timing = {"start": speed * rng.uniform(0.5, RUN_UP)} | lapse
    driver = DriverPlan(
        speed=speed,
        startle_time=rng.uniform(0.8, 2.0),
        steering_noise=min(0.0002, 0.03 / speed**2),
        lapses=(Lapse.model_validate(timing | {"end": max(end, timing["start"] + speed + 3)}),),
    )
    duration = meeting + AFTERMATH
    straight = {"pieces": (Piece(straight=2 * speed * duration + 100),)}
    return Scenario(
        duration=duration,
        weather=np.array(_WEATHERS)[rng.integers(len(_WEATHERS))].item(),
        road=RoadPlan.model_validate(straight | (road or {})),
        actors=tuple(actors),
        driver=driver,
    )
