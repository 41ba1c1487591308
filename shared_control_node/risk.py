"""The probability of driving into something.

Tracks are described along and across the arc that the car would follow, and keep their velocity in
those terms, so that traffic on a bend is expected to follow the bend.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from guardian_core import messages as msg
from guardian_core.numeric import Floats, kernel

HORIZON = 3.0  # s, or until the car has stopped if it is braking
LONGEST_STOP = 12.0  # s
STEP = 0.05  # s
WANDER = 0.15  # m/s^2 that anything moving may accelerate unforeseen
MOVING = 0.5  # m/s
# Oncoming traffic follows a road that one arc cannot foretell, and braking would not avoid it
# anyway. It counts only when it is so near that braking at least softens the blow.
ONCOMING, ONCOMING_HORIZON = 3.0, 0.8  # m/s and s

# Rows from `track_rows`, and from `along_arc`, where x is along the arc and y is left of it.
X, Y, VX, VY, LENGTH, WIDTH, VAR_POSITION, COVARIANCE, VAR_VELOCITY, EXISTENCE, YAW = range(11)


class Plan(NamedTuple):
    """Accelerations in m/s^2: `first` for `hold` seconds, and `then` afterwards."""

    first: float
    hold: float
    then: float


class Outline(NamedTuple):
    """The part of the car that braking can protect, with its margins: m from the rear axle."""

    bumper: float
    """With no margin. Braking is no help against what lies wholly behind it."""
    front: float
    half_width: float


def track_rows(tracks: Sequence[msg.Track]) -> Floats:
    rows = np.empty((len(tracks), 11))
    for row, it in zip(rows, tracks, strict=True):
        c = it.covariance  # of x, y, vx, vy; the sideways spread is the one that decides
        spread = c[5], c[7], c[15]
        row[:] = it.x, it.y, it.vx, it.vy, it.length, it.width, *spread, it.existence, it.yaw
    return rows


@kernel
def moved_on(tracks: Floats, age: float, speed: float, yaw_rate: float) -> Floats:
    """The tracks `age` seconds later, seen from where the car is then."""
    moved = tracks.copy()
    cos, sin = math.cos(yaw_rate * age), math.sin(yaw_rate * age)
    for it in moved:
        x, y = it[X] + (it[VX] - speed) * age, it[Y] + it[VY] * age
        it[X], it[Y] = cos * x + sin * y, cos * y - sin * x
        it[VX], it[VY] = cos * it[VX] + sin * it[VY], cos * it[VY] - sin * it[VX]
        it[YAW] -= yaw_rate * age
    return moved


@kernel
def along_arc(tracks: Floats, curvature: float, outline: Outline) -> Floats:
    """Those tracks ahead that could reach an arc, with their sizes along and across it."""
    k = math.copysign(max(abs(curvature), 1e-6), curvature)
    near = np.empty_like(tracks)
    count = 0
    for it in tracks:
        turned = math.atan2(k * it[X], 1 - k * it[Y])
        along, left = turned / k, (1 - math.hypot(k * it[X], 1 - k * it[Y])) / k
        cos, sin = math.cos(turned), math.sin(turned)
        drift = cos * it[VY] - sin * it[VX]
        end_on, side_on = abs(math.cos(it[YAW] - turned)), abs(math.sin(it[YAW] - turned))
        length = it[LENGTH] * end_on + it[WIDTH] * side_on
        width = it[LENGTH] * side_on + it[WIDTH] * end_on
        reach = HORIZON * (abs(drift) + 3 * math.sqrt(it[VAR_VELOCITY])) + 1.0
        if (
            along + length / 2 > outline.bumper
            and abs(left) < outline.half_width + width / 2 + reach
        ):
            near[count] = it
            near[count, :6] = along, left, cos * it[VX] + sin * it[VY], drift, length, width
            count += 1
    return near[:count]


def gaps_ahead(tracks: Floats, outline: Outline) -> Floats:
    """m from the outline to each track from `along_arc`; infinite for one beside the arc."""
    in_the_way = np.abs(tracks[:, Y]) < outline.half_width + tracks[:, WIDTH] / 2
    return np.where(in_the_way, tracks[:, X] - tracks[:, LENGTH] / 2 - outline.front, np.inf)


@kernel
def collision_probability(tracks: Floats, speed: float, plan: Plan, outline: Outline) -> float:
    """For tracks from `along_arc`. Being struck while at rest is not the car's doing."""
    worst = np.zeros(len(tracks))
    time = travelled = 0.0
    while time < (LONGEST_STOP if plan.then < -1 else HORIZON):
        later = max(speed + (plan.first if time < plan.hold - 1e-9 else plan.then) * STEP, 0.0)
        if speed <= 0 and later <= 0:
            break
        time, travelled, speed = time + STEP, travelled + (speed + later) / 2 * STEP, later
        for i in range(len(tracks)):
            worst[i] = max(worst[i], _overlap(tracks[i], time, travelled, outline))
    return 1 - np.prod(1 - worst * tracks[:, EXISTENCE])


@kernel
def _overlap(it: Floats, time: float, travelled: float, outline: Outline) -> float:
    if it[VX] < -ONCOMING and time > ONCOMING_HORIZON:
        return 0.0
    variance = it[VAR_POSITION] + 2 * time * it[COVARIANCE] + time**2 * it[VAR_VELOCITY]
    if it[VX] ** 2 + it[VY] ** 2 > MOVING**2:
        variance += (WANDER * time**2 / 2) ** 2
    sigma = math.sqrt(max(variance, 1e-4))
    gap = it[X] + it[VX] * time - travelled - outline.front / 2
    along = _within(gap, (outline.front + it[LENGTH]) / 2, sigma)
    return along and along * _within(
        it[Y] + it[VY] * time, outline.half_width + it[WIDTH] / 2, sigma
    )


@kernel
def _within(mean: float, limit: float, sigma: float) -> float:
    """The probability that a Gaussian lies within `limit` of zero."""
    if abs(mean) > limit + 5 * sigma:
        return 0.0
    scale = sigma * math.sqrt(2)
    return (math.erf((limit - mean) / scale) + math.erf((limit + mean) / scale)) / 2
