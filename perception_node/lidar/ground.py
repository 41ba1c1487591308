"""The height of each point above the ground under it.

Points fall into a polar grid. Along each sector the ground is followed outwards from the car: a
cell's lowest point is ground if a road could have climbed or fallen to it since the last one.
"""

import math

import numpy as np

from guardian_core.numeric import Floats, Ints, kernel

SECTORS = 192
RINGS = 96
RING_SCALE = 8.0  # ring = RING_SCALE * sqrt(range): 0.8 m deep at 10 m, 2.2 m at 80 m
STEP = 0.12  # m: a kerb
RISE = 0.1  # the steepest change of grade, per metre
MOST_RISE = 0.45  # m; across a long gap, anything higher is likelier a car's bonnet than a hill
FAR_RISE = 0.06  # unless the gap is so long that the foot of a hill explains it
FALL = 0.25
UPRIGHT = 0.3  # m of height within a cell that shows something to be standing in it


@kernel
def heights_above_ground(points: Floats) -> Floats:
    """(N,) metres, from finite points (N, 3) in base_link."""
    cells = np.empty(len(points), np.int32)
    for i in range(len(points)):
        cells[i] = _cell(points[i, 0], points[i, 1])
    lowest = np.full(SECTORS * RINGS, np.inf, np.float32)
    highest = np.full(SECTORS * RINGS, -np.inf, np.float32)
    for i in range(len(points)):
        lowest[cells[i]] = min(lowest[cells[i]], points[i, 2])
        highest[cells[i]] = max(highest[cells[i]], points[i, 2])
    ground = _follow_ground(lowest.reshape(SECTORS, RINGS), highest.reshape(SECTORS, RINGS))
    return _subtract(points, ground.reshape(-1), cells)


@kernel
def _cell(x: float, y: float) -> int:
    # Position round a diamond stands in for the angle: it has the same order, without atan2.
    side = y / (abs(x) + abs(y) + 1e-6)
    turn = side + 1 if x >= 0 else 3 - side
    ring = min(RING_SCALE * math.sqrt(math.sqrt(x * x + y * y)), RINGS - 1)
    return min(int(turn * SECTORS / 4), SECTORS - 1) * RINGS + int(ring)


@kernel
def _follow_ground(lowest: Floats, highest: Floats) -> Floats:
    ground = np.empty_like(lowest)
    for sector in range(SECTORS):
        level, grade, seen_at = 0.0, 0.0, 0.0
        for ring in range(RINGS):
            distance = ((ring + 0.5) / RING_SCALE) ** 2
            gap = distance - seen_at
            expected = level + grade * gap
            low = lowest[sector, ring]
            upright = highest[sector, ring] - low > UPRIGHT
            rise = STEP if upright else min(STEP + RISE * gap, max(MOST_RISE, FAR_RISE * gap))
            if -(STEP + FALL * gap) < low - expected < rise:
                grade += (low - expected) / (gap + 8.0)  # smoothed over about 8 m
                level, seen_at, expected = low, distance, low
            ground[sector, ring] = expected
    return ground


@kernel
def _subtract(points: Floats, ground: Floats, cells: Ints) -> Floats:
    heights = np.empty(len(points), np.float32)
    for i in range(len(points)):
        heights[i] = points[i, 2] - ground[cells[i]]
    return heights
