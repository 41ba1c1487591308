"""The planner's model of the car: an arc that answers each command late and gradually."""

import math
from typing import NamedTuple

from guardian_core.car import Car
from guardian_core.numeric import Floats, kernel

STEP = 0.1  # s
LATENCY = 0.03  # s from a decision to the bus
STEERING_LAG, TYRE_LAG = 0.1, 0.004  # s, and more for each m/s
PEDAL_LAG = 0.05  # s, beside the time that the limit on jerk takes
CRAWL = 3.0  # m/s; sideways accelerations are turned into curvatures as if at least this fast

# The columns of a path, with a row for each STEP. The commands are those given at that step.
ALONG, LEFT, HEADING, SPEED, STEERING, ACCELERATION = range(6)


class Model(NamedTuple):
    """The car as it is now, on the road's arc."""

    speed: float
    heading: float
    curvature: float
    acceleration: float
    road_curvature: float
    grip: float
    steering_delay: float
    steering_lag: float
    braking_delay: float
    braking_lag: float


def response_times(car: Car, speed: float) -> tuple[float, float, float, float]:
    """The last four of a `Model`."""
    it = car.authority
    return (
        it.steering_delay + LATENCY,
        STEERING_LAG + TYRE_LAG * speed + it.nudge_time / 2,
        it.braking_delay + LATENCY,
        PEDAL_LAG + it.braking / it.jerk / 2,
    )


State = tuple[float, float, float, float, float, float]
"""Along, left, heading, speed, curvature and acceleration."""


@kernel
def initial(model: Model) -> State:
    return 0.0, 0.0, model.heading, model.speed, model.curvature, model.acceleration


@kernel
def advance(model: Model, state: State, path: Floats, step: int) -> State:
    """Writes `state` into the path, and moves on by a STEP under the commands up to this one."""
    along, left, heading, speed, curvature, acceleration = state
    row = path[step]
    row[ALONG], row[LEFT], row[HEADING], row[SPEED] = along, left, heading, speed
    steering = _delayed(path, STEERING, step, model.steering_delay, model.curvature)
    pedal = _delayed(path, ACCELERATION, step, model.braking_delay, model.acceleration)
    widest = model.grip / max(speed, CRAWL) ** 2
    turn = min(max(steering, -widest), widest) - curvature
    turn *= STEP / (model.steering_lag + STEP / 2)
    push = (max(pedal, -model.grip) - acceleration) * STEP / (model.braking_lag + STEP / 2)
    later = max(speed + (acceleration + push / 2) * STEP, 0.0)
    travel = (speed + later) / 2 * STEP
    turned = (curvature + turn / 2 - model.road_curvature) * travel
    course = heading + turned / 2
    along, left = along + travel * math.cos(course), left + travel * math.sin(course)
    return along, left, heading + turned, later, curvature + turn, acceleration + push


@kernel
def _delayed(path: Floats, column: int, step: int, delay: float, present: float) -> float:
    """The command that is reaching the car; until the first does, it carries on as at present."""
    whole = int(delay / STEP)
    part = delay / STEP - whole
    newer = path[step - whole, column] if step >= whole else present
    older = path[step - whole - 1, column] if step > whole else present
    return newer + part * (older - newer)
