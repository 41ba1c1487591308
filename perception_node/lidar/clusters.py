"""Groups the points that stand above the ground into objects, on a grid seen from above."""

import math

import numpy as np

from guardian_core.numeric import Floats, Ints, kernel

CELL = 0.2  # m
BEHIND, AHEAD, SIDEWAYS = 40.0, 100.0, 40.0  # m; points outside are left out
ROWS, COLUMNS = round((BEHIND + AHEAD) / CELL), round(2 * SIDEWAYS / CELL)
GAP = 0.24  # m between points of one object, close by
# More for each metre of distance: beams spread, and strike a car's side at a glancing angle.
WIDTH_GAP, DEPTH_GAP = 0.006, 0.011

# The columns of an array of occupied cells.
X, Y, TOP, POINTS = range(4)


@kernel
def occupied_cells(
    points: Floats, heights: Floats, lowest: float, highest: float
) -> tuple[Floats, Ints]:
    """The cells with points between two heights, and the grid of their indices (-1 if empty)."""
    grid = np.full((ROWS, COLUMNS), -1, np.int32)
    cells = np.empty((min(len(points), ROWS * COLUMNS), 4))
    count = 0
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        if not (lowest < heights[i] < highest and -BEHIND < x < AHEAD and abs(y) < SIDEWAYS):
            continue
        row, column = _place(x, y)
        if grid[row, column] < 0:
            grid[row, column] = count
            cells[count] = 0.0
            count += 1
        cell = grid[row, column]
        cells[cell, X] += x
        cells[cell, Y] += y
        cells[cell, TOP] = max(cells[cell, TOP], heights[i])
        cells[cell, POINTS] += 1
    cells[:count, X] /= cells[:count, POINTS]
    cells[:count, Y] /= cells[:count, POINTS]
    return cells[:count], grid


@kernel
def connect(cells: Floats, grid: Ints) -> tuple[Ints, Ints]:
    """Flood-fills. Cluster k is the cells `order[starts[k]:starts[k + 1]]`; `grid` is used up."""
    order = np.empty(len(cells), np.int32)
    starts = [0]
    found = 0
    for seed in range(len(cells)):
        row, column = _place(cells[seed, X], cells[seed, Y])
        if grid[row, column] < 0:
            continue
        grid[row, column], order[found] = -1, seed
        visited, found = found, found + 1
        while visited < found:
            x, y = cells[order[visited], X], cells[order[visited], Y]
            visited += 1
            distance = math.sqrt(x * x + y * y)
            deep, wide = GAP + DEPTH_GAP * distance, GAP + WIDTH_GAP * distance
            top, left = _place(x - deep, y - deep)
            bottom, right = _place(x + deep, y + deep)
            for row in range(top, bottom + 1):
                for column in range(left, right + 1):
                    other = grid[row, column]
                    if other < 0:
                        continue
                    dx, dy = cells[other, X] - x, cells[other, Y] - y
                    if ((x * dx + y * dy) / deep) ** 2 + (
                        (x * dy - y * dx) / wide
                    ) ** 2 < distance**2:
                        grid[row, column], order[found] = -1, other
                        found += 1
        starts.append(found)
    return order, np.array(starts)


@kernel
def _place(x: float, y: float) -> tuple[int, int]:
    row, column = int((x + BEHIND) / CELL), int((y + SIDEWAYS) / CELL)
    return min(max(row, 0), ROWS - 1), min(max(column, 0), COLUMNS - 1)
