"""Points on painted lines: narrow ridges of brightness, in the road as seen from above."""

from functools import lru_cache

import numpy as np

from guardian_core.camera import CameraGeometry
from guardian_core.numeric import Bools, Floats, Pixels, kernel
from perception_node.resampling import Resampler

CELL = 0.05  # m across the road
LEFTS = np.arange(-7.0, 7.0, CELL)
ROWS = 48
NEAREST, FARTHEST = 3.0, 40.0  # m ahead of the camera
LINE_WIDTH = 0.12  # m; it is looked for as far as it covers a pixel
RIDGES = (5, 9)  # cells from the middle of a single and of a double line to the road beside it
CONTRAST = 1.18  # of paint to the brighter side
DARKEST = 6.0  # grey levels added to both, so that noise in the dark is no contrast
FLANK = 14  # cells beside a line that should be plain road
SMOOTH_ROAD = 0.45  # of the line's own brightness above the road, by which they may vary
MOST_PER_ROW = 5


def marking_points(frame: Pixels, geometry: CameraGeometry) -> Floats:
    """(N, 3) as `curves` takes them."""
    resampler, distances = _from_above(geometry, frame.shape)
    points = _ridges(resampler(frame), resampler.seen, distances)
    points[:, :2] += geometry.to_base[:2, 3]
    return points


@lru_cache(maxsize=2)
def _from_above(geometry: CameraGeometry, shape: tuple[int, ...]) -> tuple[Resampler, Floats]:
    farthest = min(FARTHEST, LINE_WIDTH * geometry.intrinsics[0, 0] * shape[1] / geometry.width)
    distances = np.geomspace(max(NEAREST, farthest / 7), farthest, ROWS)
    left, ahead = np.meshgrid(LEFTS, distances)
    directions = np.dstack([ahead, left, np.full_like(left, -geometry.mount_height)])
    return Resampler(geometry, shape, directions, finest=CELL / 15), distances


@kernel
def _ridges(ground: Pixels, seen: Bools, distances: Floats) -> Floats:
    points = np.empty((ROWS * MOST_PER_ROW, 3))
    count = 0
    light, contrast, widths = (
        np.zeros(len(LEFTS)),
        np.zeros(len(LEFTS)),
        np.zeros(len(LEFTS), np.int64),
    )
    for row, distance in enumerate(distances):
        for i in range(1, len(LEFTS) - 1):  # in red, yellow paint is as bright as white
            light[i] = (
                DARKEST
                + (float(ground[row, i - 1, 2]) + ground[row, i, 2] + ground[row, i + 1, 2]) / 3
            )
        contrast[:] = 0.0
        for width in RIDGES:
            for i in range(width + 1, len(LEFTS) - width - 1):
                road = max(light[i - width], light[i + width])
                brightest = light[i] > max(CONTRAST, 1.1 * contrast[i]) * road
                if (
                    brightest
                    and seen[row, i]
                    and _roughness(light, i, width) < SMOOTH_ROAD * (light[i] - road)
                ):
                    contrast[i], widths[i] = light[i] / road, width
        for _ in range(MOST_PER_ROW):
            peak = np.argmax(contrast)
            if not contrast[peak]:
                break
            near = slice(peak - widths[peak] + 1, peak + widths[peak])
            paint = np.maximum(light[near] - light[peak] / contrast[peak], 0)
            points[count] = (
                distance,
                (paint * LEFTS[near]).sum() / paint.sum(),
                0.03 + 0.0035 * distance,
            )
            count += 1
            contrast[max(peak - RIDGES[1], 0) : peak + RIDGES[1] + 1] = 0.0
    return points[:count]


@kernel
def _roughness(light: Floats, middle: int, width: int) -> float:
    """How much the light varies on the smoother side of a line: a lot, in foliage."""
    left = light[middle + width : middle + width + FLANK]
    right = light[max(middle - width - FLANK + 1, 1) : middle - width + 1]
    step = abs(light[middle + width] - light[middle - width])
    return min(np.ptp(left), np.ptp(right)) + step / 4
