"""Rays against upright boxes and level ground: the geometry of both camera and lidar."""

import math
from dataclasses import dataclass

import numpy as np

from guardian_core.numeric import Floats, Ints, kernel

# The columns of an array of boxes. Colours are 0 to 1, and GRAIN is the strength of the texture.
X, Y, YAW, LENGTH, WIDTH, BOTTOM, TOP, BLUE, GREEN, RED, GRAIN = range(11)
BOX_COLUMNS = 11
NO_BOX = -1


@dataclass(frozen=True)
class Fan:
    """A sensor's rays in its own axes (forward, left, up), as columns that share an azimuth."""

    azimuths: Floats
    """(columns,), ascending, within +-pi."""
    slopes: Floats
    """(columns, rows): rise per metre of horizontal run."""

    def cast(self, pose: Floats, boxes: Floats) -> tuple[Floats, Ints]:
        """Each ray's run to the nearest box (inf if none), and `3 * box + face` (or NO_BOX)."""
        runs = np.full(self.slopes.shape, np.inf, np.float32)
        hits = np.full(self.slopes.shape, NO_BOX, np.int32)
        _cast(self.azimuths, self.slopes, pose, boxes, runs, hits)
        return runs, hits


@kernel
def _cast(
    azimuths: Floats, slopes: Floats, pose: Floats, boxes: Floats, runs: Floats, hits: Ints
) -> None:
    cosines, sines = np.cos(azimuths), np.sin(azimuths)
    for index in range(len(boxes)):
        axes, origin, half = _in_box_axes(pose, boxes[index])
        first, last, lowest, highest = _outline(axes, origin, half)
        for turn in (-math.tau, 0.0, math.tau):
            start = np.searchsorted(azimuths, first + turn)
            for column in range(start, np.searchsorted(azimuths, last + turn)):
                for row in range(slopes.shape[1]):
                    slope = slopes[column, row]
                    if lowest <= slope <= highest:
                        ray = rotate(axes, cosines[column], sines[column], slope)
                        run, face = _enter(origin, ray, half)
                        if run < runs[column, row]:
                            runs[column, row], hits[column, row] = run, 3 * index + face


@kernel
def rotate(matrix: Floats, x: float, y: float, z: float) -> tuple[float, float, float]:
    return (
        matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2] * z,
        matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2] * z,
        matrix[2, 0] * x + matrix[2, 1] * y + matrix[2, 2] * z,
    )


Triple = tuple[float, float, float]


@kernel
def _in_box_axes(pose: Floats, box: Floats) -> tuple[Floats, Triple, Triple]:
    """The sensor's rotation and position as seen from the box's middle, and the box's half-size."""
    cos, sin = math.cos(box[YAW]), math.sin(box[YAW])
    axes = np.empty((3, 3))
    for k in range(3):
        axes[0, k] = cos * pose[0, k] + sin * pose[1, k]
        axes[1, k] = cos * pose[1, k] - sin * pose[0, k]
        axes[2, k] = pose[2, k]
    dx, dy = pose[0, 3] - box[X], pose[1, 3] - box[Y]
    origin = cos * dx + sin * dy, cos * dy - sin * dx, pose[2, 3] - (box[TOP] + box[BOTTOM]) / 2
    return axes, origin, (box[LENGTH] / 2, box[WIDTH] / 2, (box[TOP] - box[BOTTOM]) / 2)


@kernel
def _outline(axes: Floats, origin: Triple, half: Triple) -> tuple[float, float, float, float]:
    """Bounds on the azimuth and slope of the rays that can meet a box."""
    x, y, _ = rotate(axes.T, -origin[0], -origin[1], -origin[2])
    middle, distance = math.atan2(y, x), math.hypot(x, y)
    first, last, low, high, radius = np.inf, -np.inf, np.inf, -np.inf, 0.0
    for corner in range(8):
        cx, cy, cz = rotate(
            axes.T,
            (half[0] if corner & 1 else -half[0]) - origin[0],
            (half[1] if corner & 2 else -half[1]) - origin[1],
            (half[2] if corner & 4 else -half[2]) - origin[2],
        )
        azimuth = middle + math.atan2(x * cy - y * cx, x * cx + y * cy)
        first, last = min(first, azimuth), max(last, azimuth)
        low, high = min(low, cz), max(high, cz)
        radius = max(radius, math.hypot(cx - x, cy - y))
    near, far = max(distance - radius, 1e-3), distance + radius
    return first, last, min(low / near, low / far), max(high / near, high / far)


@kernel
def _enter(origin: Triple, ray: Triple, half: Triple) -> tuple[float, int]:
    """The slab test: where a ray enters a box about the origin, and through which axis's face."""
    entry, leave, face = 0.0, np.inf, -1
    for axis in range(3):
        inverse = 1.0 / ray[axis]
        a, b = (-half[axis] - origin[axis]) * inverse, (half[axis] - origin[axis]) * inverse
        if min(a, b) > entry:
            entry, face = min(a, b), axis
        leave = min(leave, max(a, b))
    return (entry, face) if face >= 0 and entry <= leave else (np.inf, 0)
