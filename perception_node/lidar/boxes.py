"""An oriented box for each cluster."""

import math

import numpy as np

from guardian_core.numeric import Floats, Ints, kernel
from perception_node.lidar.clusters import CELL, POINTS, TOP, X, Y

LONGEST, WIDEST = 13.0, 2.9  # m: a bus
PIECE = 3.0  # m; one box round a curved wall would cover the road beside it
# Close by, anything solid puts several points in a cell, and a puff of spray does not.
SOLID_WITHIN, SOLID_DENSITY, MOST_MIST = 25.0, 1.6, 20  # m, points in a cell, points
HEADINGS = 30  # tried over a quarter turn
SAMPLED_CELLS = 48  # enough to find the heading of anything

Box = tuple[float, float, float, float, float, float, float, float]
"""x, y, yaw, length, width, height, points, and 1 for a piece of a structure."""


@kernel
def fit_boxes(cells: Floats, order: Ints, starts: Ints, fewest_points: int) -> Floats:
    """(N, 8): a `Box` for each cluster, or several for one that is too large to be a road user."""
    boxes = np.empty((len(cells), 8))
    count = 0
    for k in range(len(starts) - 1):
        cluster = cells[order[starts[k] : starts[k + 1]]]
        points, distance = cluster[:, POINTS].sum(), math.hypot(cluster[0, X], cluster[0, Y])
        is_mist = (
            distance < SOLID_WITHIN and points < SOLID_DENSITY * len(cluster) and points < MOST_MIST
        )
        if points < fewest_points or is_mist:
            continue
        box = _enclose(cluster, 0.0)
        if box[3] <= LONGEST and box[4] <= WIDEST:
            boxes[count] = box
            count += 1
            continue
        tiles = np.floor(cluster[:, X] / PIECE) * 1000 + np.floor(cluster[:, Y] / PIECE)
        by_tile = np.argsort(tiles)
        first = 0
        for last in range(1, len(tiles) + 1):
            if last == len(tiles) or tiles[by_tile[last]] != tiles[by_tile[first]]:
                boxes[count] = _enclose(cluster[by_tile[first:last]], 1.0)
                count, first = count + 1, last
    return boxes[:count]


@kernel
def _enclose(cells: Floats, structure: float) -> Box:
    """The box whose sides lie closest to the cells; the smallest one would cut across an L."""
    sample = cells[:: 1 + len(cells) // SAMPLED_CELLS]
    yaw, best = 0.0, np.inf
    for step in range(HEADINGS if len(cells) > 2 else 1):
        heading = step * math.pi / 2 / HEADINGS
        cos, sin = math.cos(heading), math.sin(heading)
        back, front, right, left = _extent(sample, cos, sin)
        misfit = 0.1 * (front - back) * (left - right)
        for i in range(len(sample)):
            u, v = cos * sample[i, X] + sin * sample[i, Y], cos * sample[i, Y] - sin * sample[i, X]
            misfit += min(u - back, front - u, v - right, left - v)
        if misfit < best:
            yaw, best = heading, misfit
    cos, sin = math.cos(yaw), math.sin(yaw)
    back, front, right, left = _extent(cells, cos, sin)
    u, v = (back + front) / 2, (right + left) / 2
    length, width = front - back + CELL / 2, left - right + CELL / 2
    if width > length:
        length, width, yaw = width, length, yaw - math.pi / 2
    height, points = cells[:, TOP].max(), cells[:, POINTS].sum()
    return cos * u - sin * v, sin * u + cos * v, yaw, length, width, height, points, structure


@kernel
def _extent(cells: Floats, cos: float, sin: float) -> tuple[float, float, float, float]:
    back, front, right, left = np.inf, -np.inf, np.inf, -np.inf
    for i in range(len(cells)):
        u, v = cos * cells[i, X] + sin * cells[i, Y], cos * cells[i, Y] - sin * cells[i, X]
        back, front, right, left = min(back, u), max(front, u), min(right, v), max(left, v)
    return back, front, right, left
