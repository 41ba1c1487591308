"""The few ways of carrying on that are tried, and the path that each gives."""

import math
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from guardian_core.numeric import Floats, kernel
from shared_control_node.dynamics import (
    ACCELERATION,
    CRAWL,
    STEERING,
    STEP,
    Model,
    advance,
    initial,
)

# The columns of a manoeuvre. Until each start, in seconds, that axis has the driver's command.
STEER_START, TARGET, EFFORT, BRAKE_START, BRAKING, SIDESTEP = range(6)
"""TARGET is m left of the car, and SIDESTEP the same if the guardian is to steer there at once.
EFFORT and BRAKING are shares of what the car can do."""

NEVER = math.inf
GENTLE = 0.4  # of the sideways authority: what an ordinary correction uses
SWERVES = (0.0, 0.5, -0.5, 1.0, -1.0, 1.6, -1.6, 2.4, -2.4, 3.3)  # m
BRAKINGS = (0.0, 0.35, 0.7, 1.0)

# The steering that makes for a target: 1/s, 1/s, and the damping that makes up for the car's lag.
CLOSING_GAIN, SIDEWAYS_GAIN, DAMPING = 1.3, 5.0, 0.6
STEEPEST = 0.3  # rad to the road


class Powers(NamedTuple):
    """What the driver asks for, and the most that the guardian can do about it, in m/s^2."""

    curvature: float
    acceleration: float
    braking: float
    sideways: float
    nudge: float


@cache
def manoeuvres(steer_start: float, brake_start: float, reserve: float, active: bool) -> Floats:
    """Those that begin then, gentlest first. One that waits has only part of the car's power.

    A driver who is `active` at the wheel can be counted on for a wider sidestep.
    """
    steering = [(NEVER, 0.0, 0.0)]
    if steer_start == 0:
        steering = [(0.0, 0.0, GENTLE), *((0.0, target, 1.0) for target in SWERVES)]
    elif steer_start < NEVER:
        targets = SWERVES[: 5 if active else 3]
        steering = [*((steer_start, target, GENTLE) for target in targets), *steering]
    braking = [(NEVER, 0.0), (brake_start, reserve)]
    if brake_start == 0:
        braking = [(0.0, share) for share in (BRAKINGS if steer_start else BRAKINGS[1:])]
    rows = [
        (*wheel, *pedal, wheel[1] * (wheel[0] == 0)) for pedal, wheel in product(braking, steering)
    ]
    return np.array(rows)


CARRY_ON = np.array([[NEVER, 0.0, 0.0, NEVER, 0.0, 0.0]])


@kernel
def drive(model: Model, powers: Powers, manoeuvre: Floats, path: Floats, given: int) -> None:
    """Fills in the path. Its first `given` steering commands stay, and with them its braking."""
    state = initial(model)
    for step in range(len(path)):
        time, squared = step * STEP + 1e-9, max(state[3], CRAWL) ** 2
        if step >= given:
            path[step, STEERING] = powers.curvature
            if time > manoeuvre[STEER_START]:
                path[step, STEERING] = _towards(model, powers, manoeuvre, state) / squared
        if not given:
            path[step, ACCELERATION] = powers.acceleration
            if time > manoeuvre[BRAKE_START]:
                turning = min(abs(path[step, STEERING]) * state[3] ** 2, 0.8 * model.grip)
                most = min(powers.braking, math.sqrt(model.grip**2 - turning**2))
                path[step, ACCELERATION] = min(powers.acceleration, -manoeuvre[BRAKING] * most)
        state = advance(model, state, path, step)


@kernel
def _towards(model: Model, powers: Powers, manoeuvre: Floats, state: tuple[float, ...]) -> float:
    """The sideways acceleration to ask for."""
    _, left, heading, speed, curvature, _ = state
    squared = max(speed, CRAWL) ** 2
    road, own = model.road_curvature * squared, powers.curvature * squared
    most = min(manoeuvre[EFFORT] * powers.sideways, powers.nudge)
    gap = manoeuvre[TARGET] - left
    closing = min(CLOSING_GAIN * abs(gap), math.sqrt(most * abs(gap)), STEEPEST * speed)
    extra = SIDEWAYS_GAIN * (math.copysign(closing, gap) - speed * math.sin(heading))
    extra -= DAMPING * (curvature * squared - road)
    wanted = min(max(road + min(max(extra, -most), most), own - powers.nudge), own + powers.nudge)
    return min(max(wanted, -powers.sideways), powers.sideways)
