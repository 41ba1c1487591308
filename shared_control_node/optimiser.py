"""The commands nearest to the driver's that are still safe: model-predictive control as a QP.

After Schwarting et al., "Parallel Autonomy in Automated Vehicles". Avoiding things is not a convex
problem, so a manoeuvre that is known to be safe decides on which side each is passed. The car's
model is linearised about that, and each chance of a collision becomes a margin of so many sigmas.
"""

import math
from typing import NamedTuple

import numpy as np
import piqp

from guardian_core.numeric import Floats, Ints, kernel
from shared_control_node import forecast as fc
from shared_control_node.dynamics import (
    ACCELERATION,
    ALONG,
    CRAWL,
    HEADING,
    LEFT,
    SPEED,
    STEERING,
    STEP,
    Model,
)
from shared_control_node.manoeuvres import BRAKE_START, STEER_START, Powers, drive
from shared_control_node.risk import (
    OWN_WEIGHT,
    SIDE,
    Outline,
    Scene,
    clearances,
    is_following,
    overhang,
    side_gap,
)

# Each variable shifts one command, in m/s^2, over a block of steps. After the last block of
# steering, the manoeuvre's own feedback takes over.
STEERED = 15
BLOCKS = np.array(
    [
        (STEERING, 0, 3), (STEERING, 3, 6), (STEERING, 6, 10), (STEERING, 10, STEERED),
        (ACCELERATION, 0, 6), (ACCELERATION, 6, 1000),
    ]
)  # fmt: skip
FORESIGHT = 2.0  # s over which the cost of departing from the driver's command fades
TRUST_REGION = 2.5  # m/s^2
PROBE = 0.05  # m/s^2, for derivatives
ITERATIONS = 2
LOOSE = 15.0  # m of slack with which a constraint is left out
INSIDE = 0.1  # m within a limit, so that the car does not ride on it
GRIP_ROW, LIMIT_ROW = -1, -2
"""What a constraint is about; any other number is a track's row."""


class Solution(NamedTuple):
    path: Floats
    binding: int | None
    """What the constraint that costs most is about."""


def nearest_safe(
    outline: Outline,
    model: Model,
    powers: Powers,
    scene: Scene,
    manoeuvre: Floats,
    path: Floats,
    sigmas: float,
) -> Solution | None:
    """Starts from a `manoeuvre` and its `path`. None if the solver fails."""
    seed, binding = path, None
    for _ in range(ITERATIONS):
        weights, pulls, rows, room, about, lower, upper = _problem(
            outline, model, powers, scene, manoeuvre, seed, path, sigmas
        )
        solver = piqp.DenseSolver()
        solver.settings.eps_abs = solver.settings.eps_duality_gap_abs = 1e-3
        solver.settings.max_iter = 25
        solver.setup(weights.T, pulls, G=np.asfortranarray(rows), h_u=room, x_l=lower, x_u=upper)
        if solver.solve() != piqp.PIQP_SOLVED:
            return None
        prices = solver.result.z_u
        binding = int(about[prices.argmax()]) if prices.max() > 0.01 else None
        path = _shifted(model, powers, manoeuvre, path, np.array(solver.result.x))
    return Solution(path, binding)


@kernel
def _shifted(model: Model, powers: Powers, manoeuvre: Floats, path: Floats, by: Floats) -> Floats:
    moved = path.copy()
    for block in range(len(BLOCKS)):
        column, first, stop = BLOCKS[block]
        for step in range(first, min(stop, len(path))):
            moved[step, column] += by[block] / _scale(model, column)
    drive(model, powers, manoeuvre, moved, STEERED)
    return moved


@kernel
def _scale(model: Model, column: int) -> float:
    """m/s^2 for each unit of a command."""
    return max(model.speed, CRAWL) ** 2 if column == STEERING else 1.0


@kernel
def _problem(
    outline: Outline,
    model: Model,
    powers: Powers,
    scene: Scene,
    manoeuvre: Floats,
    seed: Floats,
    path: Floats,
    sigmas: float,
) -> tuple[Floats, Floats, Floats, Floats, Ints, Floats, Floats]:
    """Minimise x'Px/2 + c'x with Gx <= h, within bounds: P, c, G, h, each row's subject, bounds."""
    count = len(BLOCKS)
    slopes, probe = np.empty((count, len(path), 6)), np.zeros(count)
    for block in range(count):
        probe[block] = PROBE
        moved = _shifted(model, powers, manoeuvre, path, probe)
        probe[block] = 0.0
        for step in range(len(path)):
            for column in range(6):
                slopes[block, step, column] = (moved[step, column] - path[step, column]) / PROBE
    weights, pulls, lower, upper = _cost_and_bounds(model, powers, manoeuvre, path)

    rows, room = np.zeros((4 * len(path), count)), np.empty(4 * len(path))
    about, used = np.empty(4 * len(path), np.int64), 0
    for step in range(len(path)):
        tightest = _tightest(outline, model, scene, seed, path, step, sigmas)
        for side in range(-1, 2):
            slack, lever, subject = tightest[side + 1]
            if slack < (2.0 if side else LOOSE) and step:
                for block in range(count):
                    it = slopes[block, step]
                    rows[used, block] = (
                        side * (it[LEFT] + lever * it[HEADING]) if side else it[ALONG]
                    )
                room[used], about[used], used = slack, subject, used + 1
        if step < STEERED and step % 3 == 0:  # one side of an octagon round the circle of grip
            squared = path[step, SPEED] ** 2 * np.sign(path[step, STEERING])
            for block in range(count):
                it = slopes[block, step]
                rows[used, block] = squared * it[STEERING] - it[ACCELERATION]
            spent = squared * path[step, STEERING] - path[step, ACCELERATION]
            room[used], about[used] = max(math.sqrt(2) * model.grip - spent, 0.01), GRIP_ROW
            used += 1
    return weights, pulls, rows[:used], room[:used], about[:used], lower, upper


@kernel
def _cost_and_bounds(
    model: Model, powers: Powers, manoeuvre: Floats, path: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    count = len(BLOCKS)
    weights, pulls = np.zeros((count, count)), np.zeros(count)
    lower, upper = np.empty(count), np.empty(count)
    for block in range(count):
        column, first, stop = BLOCKS[block]
        scale, steers = _scale(model, column), column == STEERING
        wanted = scale * (powers.curvature if steers else powers.acceleration)
        least, most = -min(powers.braking, model.grip), min(wanted, 0.0)
        if steers:
            least = max(-powers.sideways, wanted - powers.nudge)
            most = min(powers.sideways, wanted + powers.nudge)
        down = up = TRUST_REGION * (manoeuvre[STEER_START if steers else BRAKE_START] == 0)
        for step in range(first, min(stop, len(path))):
            weight, command = math.exp(-step * STEP / FORESIGHT), scale * path[step, column]
            weights[block, block] += weight
            pulls[block] += weight * (command - wanted)
            down, up = min(down, command - least), min(up, most - command)
        lower[block], upper[block] = -max(down, 1e-4), max(up, 1e-4)
    return weights, pulls, lower, upper


@kernel
def _tightest(
    outline: Outline,
    model: Model,
    scene: Scene,
    seed: Floats,
    path: Floats,
    step: int,
    sigmas: float,
) -> Floats:
    """To the right, ahead and to the left: the slack, the point of the car and what it is about.

    No more room is asked for than the seed has, so there is always a solution.
    """
    tightest = np.full((3, 3), np.inf)
    for i in range(len(scene.tracks)):
        track, at = scene.tracks[i], scene.future[i, step]
        ahead, left, length, width = clearances(
            outline, model.road_curvature, seed[step], track, at
        )
        gap = abs(ahead) - length - outline.gap - 2 * INSIDE - sigmas * at[fc.ALONG_SIGMA]
        beside = abs(left) - width - side_gap(outline, track) - sigmas * at[fc.LEFT_SIGMA]
        side = int(np.sign(left)) if beside > min(gap, 0.0) else 0
        if is_following(outline, track) or (ahead < 0 and not side) or (side and gap > 3.0):
            continue
        now_ahead, now_left, _, _ = clearances(outline, model.road_curvature, path[step], track, at)
        slack = (
            max(beside, 0.0) + side * (now_left - left)
            if side
            else max(gap, 0.0) + now_ahead - ahead
        )
        lever = min(max(at[fc.ALONG] - path[step, ALONG], -outline.rear), outline.front)
        if slack < tightest[side + 1, 0]:
            tightest[side + 1, 0], tightest[side + 1, 1], tightest[side + 1, 2] = slack, lever, i
    for limit in scene.limits:
        before, sigma = overhang(outline, model, seed[step], limit)
        now, _ = overhang(outline, model, path[step], limit)
        slack = max(-before - sigmas * sigma - INSIDE, 0.0) + before - now
        row = tightest[int(limit[SIDE]) + 1]
        if limit[OWN_WEIGHT] and math.isfinite(slack) and slack < row[0]:
            row[0], row[1], row[2] = slack, outline.wheelbase, LIMIT_ROW
    return tightest
