"""How far the way is known to be clear in each direction."""

import math

import numpy as np

from guardian_core.numeric import Floats, kernel
from perception_node.lidar.clusters import X, Y

SECTORS = 360
SAMPLING = 7  # every so many points are enough to see how far the returns reach


@kernel
def free_ranges(points: Floats, cells: Floats) -> Floats:
    """(SECTORS,) m to the first occupied cell, or else the farthest return, or else 0."""
    ranges = np.zeros(SECTORS, np.float32)
    for i in range(0, len(points), SAMPLING):
        sector, distance = _polar(points[i, 0], points[i, 1])
        ranges[sector] = max(ranges[sector], distance)
    for i in range(len(cells)):
        sector, distance = _polar(cells[i, X], cells[i, Y])
        ranges[sector] = min(ranges[sector] or distance, distance)
    return ranges


@kernel
def _polar(x: float, y: float) -> tuple[int, float]:
    return int((math.atan2(y, x) / math.tau + 0.5) * SECTORS) % SECTORS, math.sqrt(x * x + y * y)
