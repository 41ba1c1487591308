"""Where each track will be, along and to the left of the road, and how sure that is."""

import math
from collections.abc import Sequence

import numpy as np

from guardian_core import messages as msg
from guardian_core.numeric import Floats, kernel
from shared_control_node.dynamics import STEP

MOVING = 0.5  # m/s
WANDER = 0.15  # m/s^2 that anything moving may accelerate unforeseen
BRAKING = -1.5  # m/s^2; a gentler estimate is mostly noise
TRAFFIC_SPEED = 2.5  # m/s along the road, above which something is expected to keep to a lane
SETTLING_TIME = 1.5  # s in which its move sideways dies away
ROAD_SIGMAS = 0.003, 0.0004  # rad and 1/m by which the road's arc may be wrong
ONCOMING_TIME = 1.5  # s to a meeting; further off, traffic follows a road that no arc foretells
STEERING_TIME = 0.8  # s; its driver corrects the wobbles that the tracker is unsure of
OUT_OF_REACH = 6.0  # m beside the road's arc
YIELDING_TIME, YIELDING_ROOM = 1.5, 10.0  # s and m further out, from which cross traffic may stop
UNLIKELY = 0.05  # the chance below which a track's moving, or its standing, is not planned for
WIDEST = 2.0  # m; an oncoming box that seems any wider lies askew to the arc, and not to its lane

# The columns of `track_rows`. In `on_road`, x is along the road and y is left of it.
X, Y, VX, VY, LENGTH, WIDTH, YAW, ACCELERATION, HEIGHT, EXISTENCE, ID, PERSON, MOVES = range(13)
X_SPREAD, Y_SPREAD = 13, 16  # each: the variance of position, its covariance, that of velocity
COLUMNS = 19

# The last axis of a forecast.
ALONG, LEFT, ALONG_SIGMA, LEFT_SIGMA, SPEED = range(5)


def track_rows(tracks: Sequence[msg.Track]) -> Floats:
    rows = np.empty((len(tracks), COLUMNS))
    if tracks:
        rows[:, :X_SPREAD] = [
            (it.x, it.y, it.vx, it.vy, it.length, it.width, it.yaw, it.acceleration, it.height,
             it.existence, it.id, it.label in ("pedestrian", "cyclist"), it.moving)
            for it in tracks
        ]  # fmt: skip
        rows[:, X_SPREAD:] = np.array([it.covariance for it in tracks])[:, [0, 2, 10, 5, 7, 15]]
    return rows


def point_rows(points: Sequence[tuple[float, float]], size: float) -> Floats:
    """Small, still and certain things."""
    rows = np.zeros((len(points), COLUMNS))
    rows[:, [X, Y]] = np.reshape(points, (-1, 2))
    rows[:, [LENGTH, WIDTH, EXISTENCE]] = size, size, 1.0
    return rows


def mirrored(tracks: Floats) -> Floats:
    """Front to back."""
    image = tracks.copy()
    image[:, [X, VX, YAW]] *= -1
    return image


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
def hypotheses(tracks: Floats) -> Floats:
    """A track that may or may not be moving becomes two, which share its existence.

    As one Gaussian, a slim chance of a high speed would seem a fair chance of a low one, and
    anything beside the road would seem likely to creep into it. A person stays one, as somebody who
    stands may step out at any pace.
    """
    rows, count = np.empty((2 * len(tracks), COLUMNS)), 0
    for it in tracks:
        chance = 1.0 if it[PERSON] else it[MOVES]
        for moves, share in ((False, 1 - chance), (True, chance)):
            if share < UNLIKELY:
                continue
            row, count = rows[count], count + 1
            for column in range(COLUMNS):
                row[column] = it[column]
            row[EXISTENCE] *= share if share <= 1 - UNLIKELY else 1.0
            scale = 1 / chance if moves else 0.0
            for velocity, spread in ((VX, X_SPREAD), (VY, Y_SPREAD)):
                row[velocity] *= scale
                row[spread + 1] *= scale
                row[spread + 2] = row[spread + 2] * scale - (1 - chance) * row[velocity] ** 2
    return rows[:count]


@kernel
def on_road(tracks: Floats, curvature: float, heading: float, speed: float) -> Floats:
    """Those tracks that could come near the road's arc, with their sizes along and across it."""
    k = math.copysign(max(abs(curvature), 1e-6), curvature)
    near = np.empty_like(tracks)
    count = 0
    for it in tracks:
        x = math.cos(heading) * it[X] - math.sin(heading) * it[Y]
        y = math.sin(heading) * it[X] + math.cos(heading) * it[Y]
        turned = math.atan2(k * x, 1 - k * y)
        left = (1 - math.hypot(k * x, 1 - k * y)) / k
        cos, sin = math.cos(turned - heading), math.sin(turned - heading)
        drift = cos * it[VY] - sin * it[VX]
        askew = it[YAW] + heading - turned
        end_on, side_on = abs(math.cos(askew)), abs(math.sin(askew))
        width = it[LENGTH] * side_on + it[WIDTH] * end_on
        onwards = cos * it[VX] + sin * it[VY]
        if -onwards > max(TRAFFIC_SPEED, abs(drift)):
            if turned / k > ONCOMING_TIME * (speed - onwards):
                continue
            # That it heads across the arc more likely shows a bend than a driver in the wrong lane.
            bent = left - drift / onwards * max(turned / k, 0.0) / 2
            left, drift, width = (
                bent if abs(bent) > abs(left) else left,
                0.0,
                min(width, max(it[WIDTH], WIDEST)),
            )
        if abs(left) - width / 2 < OUT_OF_REACH + min(YIELDING_TIME * abs(drift), YIELDING_ROOM):
            row = near[count]
            for column in range(COLUMNS):
                row[column] = it[column]
            row[X], row[Y], row[VX], row[VY] = turned / k, left, onwards, drift
            row[LENGTH], row[WIDTH] = it[LENGTH] * end_on + it[WIDTH] * side_on, width
            count += 1
    return near[:count]


@kernel
def forecast(tracks: Floats, steps: int, speed_sigma: float) -> Floats:
    """(N, steps, 5) for tracks from `on_road`. The car's own uncertainty is added to theirs."""
    future = np.empty((len(tracks), steps, 5))
    for i, it in enumerate(tracks):
        moving = math.hypot(it[VX], it[VY]) > MOVING
        in_traffic = abs(it[VX]) > max(TRAFFIC_SPEED, 2 * abs(it[VY]))
        braking = it[ACCELERATION] if it[ACCELERATION] < BRAKING and it[VX] > 0 else 0.0
        along, speed, sideways_time, unsettled = it[X], it[VX], 0.0, 1.0
        for step in range(steps):
            time = step * STEP
            wander = (WANDER * time**2 / 2) ** 2 * moving
            far = min(abs(along), abs(it[X]))
            road = (far * ROAD_SIGMAS[0]) ** 2 + (far**2 / 2 * ROAD_SIGMAS[1]) ** 2
            at = future[i, step]
            at[ALONG], at[LEFT], at[SPEED] = along, it[Y] + it[VY] * sideways_time, speed
            own = (speed_sigma * time) ** 2
            at[ALONG_SIGMA] = math.sqrt(_variance(it, X_SPREAD, time) + wander + own)
            wobble = _variance(it, Y_SPREAD, min(time, STEERING_TIME) if in_traffic else time)
            at[LEFT_SIGMA] = math.sqrt(wobble + road + (0.0 if in_traffic else wander))
            later = max(speed + braking * STEP, 0.0) if braking else speed
            along, speed = along + (speed + later) / 2 * STEP, later
            sideways_time += STEP * unsettled
            unsettled *= 1 - STEP / SETTLING_TIME * in_traffic
    return future


@kernel
def _variance(track: Floats, spread: int, time: float) -> float:
    return max(track[spread] + 2 * time * track[spread + 1] + time**2 * track[spread + 2], 1e-4)
