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
# A lidar sees a car's boot, rear window and roof as strips, each behind and above the last.
STRIP_HEIGHTS, STRIP_STEP, STRIP_GAP = (0.7, 1.7), 0.6, 1.6  # m
HEAD, HEAD_WITHIN = 0.4, 35.0  # m; anything smaller may be a child who shows above a bonnet

# The columns of an array of occupied cells.
X, Y, TOP, POINTS, BOTTOM = range(5)


@kernel
def occupied_cells(
    points: Floats, heights: Floats, lowest: float, highest: float
) -> tuple[Floats, Ints]:
    """The cells with points between two heights, and the grid of their indices (-1 if empty)."""
    grid = np.full((ROWS, COLUMNS), -1, np.int32)
    cells = np.empty((min(len(points), ROWS * COLUMNS), 5))
    count = 0
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        if not (lowest < heights[i] < highest and -BEHIND < x < AHEAD and abs(y) < SIDEWAYS):
            continue
        row, column = _place(x, y)
        if grid[row, column] < 0:
            grid[row, column] = count
            cells[count] = 0.0, 0.0, 0.0, 0.0, np.inf
            count += 1
        cell = grid[row, column]
        cells[cell, X] += x
        cells[cell, Y] += y
        cells[cell, TOP] = max(cells[cell, TOP], heights[i])
        cells[cell, BOTTOM] = min(cells[cell, BOTTOM], heights[i])
        cells[cell, POINTS] += 1
    cells[:count, X] /= cells[:count, POINTS]
    cells[:count, Y] /= cells[:count, POINTS]
    return cells[:count], grid


@kernel
def connect(cells: Floats, grid: Ints) -> tuple[Ints, Ints]:
    """Union-find. Cluster k is the cells `order[starts[k]:starts[k + 1]]`."""
    parents = np.arange(len(cells))
    for cell in range(len(cells)):
        _join_neighbours(cells, grid, parents, cell)
    sizes = _sizes(cells, parents)
    for cell in range(len(cells)):
        is_strip = STRIP_HEIGHTS[0] < cells[cell, BOTTOM] and cells[cell, TOP] < STRIP_HEIGHTS[1]
        is_head = sizes[cell] < HEAD and math.hypot(cells[cell, X], cells[cell, Y]) < HEAD_WITHIN
        if is_strip and not is_head:
            _join_strip_in_front(cells, grid, parents, cell)
    roots = np.array([_root(parents, cell) for cell in range(len(cells))])
    order = np.argsort(roots, kind="mergesort")
    firsts = np.flatnonzero(roots[order] != np.roll(roots[order], 1))
    return order, np.append(firsts if len(firsts) else np.arange(min(len(cells), 1)), len(cells))


@kernel
def _sizes(cells: Floats, parents: Ints) -> Floats:
    """For each cell, how far the farthest of its cluster is from that cluster's root."""
    reach, sizes = np.zeros(len(cells)), np.empty(len(cells))
    for cell in range(len(cells)):
        root = _root(parents, cell)
        apart = math.hypot(cells[cell, X] - cells[root, X], cells[cell, Y] - cells[root, Y])
        reach[root] = max(reach[root], apart)
    for cell in range(len(cells)):
        sizes[cell] = reach[_root(parents, cell)]
    return sizes


@kernel
def _join_neighbours(cells: Floats, grid: Ints, parents: Ints, cell: int) -> None:
    x, y = cells[cell, X], cells[cell, Y]
    distance = math.sqrt(x * x + y * y)
    deep, wide = GAP + DEPTH_GAP * distance, GAP + WIDTH_GAP * distance
    top, left = _place(x, y - deep)
    bottom, right = _place(x + deep, y + deep)
    for row in range(top, bottom + 1):  # those in earlier rows have looked this way already
        for column in range(left, right + 1):
            other = grid[row, column]
            if other >= 0:
                dx, dy = cells[other, X] - x, cells[other, Y] - y
                if ((x * dx + y * dy) / deep) ** 2 + ((x * dy - y * dx) / wide) ** 2 < distance**2:
                    parents[_root(parents, other)] = _root(parents, cell)


@kernel
def _join_strip_in_front(cells: Floats, grid: Ints, parents: Ints, cell: int) -> None:
    x, y = cells[cell, X], cells[cell, Y]
    share = CELL / math.sqrt(x * x + y * y)
    for step in range(2, round(STRIP_GAP / CELL) + 1):
        other = grid[_place(x * (1 - step * share), y * (1 - step * share))]
        if other >= 0 and -0.1 < cells[cell, BOTTOM] - cells[other, TOP] < STRIP_STEP:
            parents[_root(parents, other)] = _root(parents, cell)
            return


@kernel
def _root(parents: Ints, cell: int) -> int:
    while parents[cell] != cell:
        parents[cell] = parents[parents[cell]]
        cell = parents[cell]
    return cell


@kernel
def _place(x: float, y: float) -> tuple[int, int]:
    row, column = int((x + BEHIND) / CELL), int((y + SIDEWAYS) / CELL)
    return min(max(row, 0), ROWS - 1), min(max(column, 0), COLUMNS - 1)
