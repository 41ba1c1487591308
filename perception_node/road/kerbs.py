"""Points on kerbs: small steps in the lidar's ground, found along slices across the road."""

import math

import numpy as np

from guardian_core.numeric import Floats, kernel

CELL = 0.1  # m across the road
WIDEST = 12.0  # m to each side
NEAREST, FARTHEST = 4.5, 45.0  # m ahead
DEPTH = 0.09  # of a slice, as a share of its distance
SLICES = math.ceil(math.log(FARTHEST / NEAREST) / DEPTH)
COLUMNS = round(2 * WIDEST / CELL)
LOWEST, HIGHEST = 0.055, 0.22  # m
WINDOW = 7  # cells to each side, in which the ground must be level
ROUGHEST = 0.03  # m


@kernel
def kerb_points(points: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Steps up to the left and steps up to the right, (N, 3) as `curves` takes them."""
    sums = np.zeros((SLICES + 2, COLUMNS, 3))
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        if NEAREST < x < FARTHEST and abs(y) < WIDEST - CELL and heights[i] < HIGHEST + 0.05:
            row, column = int(math.log(x / NEAREST) / DEPTH), int((y + WIDEST) / CELL)
            sums[row, column, 0] += 1
            sums[row, column, 1] += x
            sums[row, column, 2] += points[i, 2]
    steps = np.empty((SLICES * COLUMNS // WINDOW, 4))
    count = 0
    for row in range(SLICES):
        # A beam strikes a raised verge sooner, so the far side of a step may be in a nearer slice.
        cells = sums[row] + sums[row + 1]
        column = WINDOW
        while column < COLUMNS - WINDOW:
            rise, x = _step(cells, column)
            if rise == 0:
                column += 1
                continue
            middle = _halfway(cells, column, rise)
            steps[count] = x, middle * CELL - WIDEST, 0.05 + 0.005 * x, rise
            count, column = count + 1, max(int(middle), column) + WINDOW
    found = steps[:count]
    return found[found[:, 3] > 0, :3], found[found[:, 3] < 0, :3]


@kernel
def _step(cells: Floats, column: int) -> tuple[float, float]:
    """The rise from right to left at a column, or 0 if it is no kerb; and its distance ahead."""
    right, right_spread, right_x = _level(cells, column - WINDOW, column - 1)
    left, left_spread, left_x = _level(cells, column + 2, column + WINDOW + 1)
    is_kerb = LOWEST < abs(left - right) < HIGHEST and max(left_spread, right_spread) < ROUGHEST
    return (left - right, (left_x + right_x) / 2) if is_kerb else (0.0, 0.0)


@kernel
def _level(cells: Floats, first: int, stop: int) -> tuple[float, float, float]:
    """Some cells' mean height, its spread and their distance; NaN unless two are hit."""
    low, high, height, x, hit = np.inf, -np.inf, 0.0, 0.0, 0
    for i in range(first, stop):
        if cells[i, 0]:
            z = cells[i, 2] / cells[i, 0]
            low, high, height, x, hit = (
                min(low, z),
                max(high, z),
                height + z,
                x + cells[i, 1] / cells[i, 0],
                hit + 1,
            )
    return (height / hit, high - low, x / hit) if hit >= 2 else (np.nan, np.nan, np.nan)


@kernel
def _halfway(cells: Floats, column: int, rise: float) -> float:
    """The column, with a fraction, at which the ground has made half of its rise."""
    right, _, _ = _level(cells, column - WINDOW, column - 1)
    before = column - 2
    for i in range(column - 1, column + WINDOW + 1):
        if cells[i, 0]:
            if (cells[i, 2] / cells[i, 0] - right) / rise > 0.5:
                return (before + i + 1) / 2
            before = i
    return column + 0.5
