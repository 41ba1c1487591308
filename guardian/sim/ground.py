"""The road near the car as a grid that rays can look up.

The grid holds distances to the centre line, not colours. Distances interpolate exactly, so cells
of a metre give lines that are sharp to a centimetre.
"""

import math

import numpy as np

from guardian.sim.road import Road
from guardian_core.numeric import Floats, kernel

CELLS = 256  # one metre each
REDRAW_DISTANCE = 16.0  # m that the car may move from the grid's middle
FAR = 99.0  # m: the distance stored where no road is near


class Ground:
    def __init__(self, road: Road) -> None:
        self._road = road
        self.corner = np.full(2, np.inf)
        self.cells = np.empty((4, CELLS, CELLS), np.float32)
        """Distance from the nearest centre line, the same with a sign, distance along, paint."""

    def follow(self, x: float, y: float) -> None:
        corner = np.floor([x - CELLS / 2, y - CELLS / 2])
        if np.abs(corner - self.corner).max() > REDRAW_DISTANCE:
            self.corner = corner
            _draw(self.cells, self._road.segments, corner, int(self._road.edge) + 4)


@kernel
def _draw(cells: Floats, segments: Floats, corner: Floats, reach: int) -> None:
    cells[:2] = FAR
    cells[2:] = 0.0
    for x0, y0, x1, y1, along, paint in segments:
        x, y = x0 - corner[0], y0 - corner[1]
        length = math.hypot(x1 - x0, y1 - y0)
        cos, sin = (x1 - x0) / length, (y1 - y0) / length
        for i in range(max(int(x) - reach, 0), min(int(x) + reach + 1, CELLS)):
            for j in range(max(int(y) - reach, 0), min(int(y) + reach + 1, CELLS)):
                forward = cos * (i - x) + sin * (j - y)
                left = cos * (j - y) - sin * (i - x)
                overhang = max(-forward, forward - length, 0.0)
                if left**2 + overhang**2 < cells[0, i, j] ** 2:
                    cells[0, i, j] = math.sqrt(left**2 + overhang**2)
                    cells[1, i, j] = left
                    cells[2, i, j] = along + forward
                    cells[3, i, j] = paint


@kernel
def look_up(cells: Floats, x: float, y: float, channel: int) -> float:
    """One channel, interpolated at a point measured from the grid's corner."""
    if not (0 <= x < CELLS - 1 and 0 <= y < CELLS - 1):
        return FAR
    i, j = int(x) & 0xFFFF, int(y) & 0xFFFF  # tells the compiler that neither is negative
    u, v = x - i, y - j
    near = cells[channel, i, j] + (cells[channel, i, j + 1] - cells[channel, i, j]) * v
    far = cells[channel, i + 1, j] + (cells[channel, i + 1, j + 1] - cells[channel, i + 1, j]) * v
    return near + (far - near) * u
