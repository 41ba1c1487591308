"""The road under the car, as one lidar scan shows it."""

import numpy as np

from guardian_core.numeric import Floats

REACH, HALF_WIDTH = 14.0, 1.4  # m: the car's own lane, which tilts as the car does
THICKNESS = 0.04  # m
STEEPEST = 0.3
FEWEST_POINTS, MOST_POINTS, TRIALS = 60, 1500, 60
NARROWEST = 0.3  # m of spread, either way, for points to fix a plane


def road_plane(points: Floats) -> Floats | None:
    """(a, b, c) of z = ax + by + c, from (N, 3) points that are roughly in base_link."""
    x, y, z = points.T
    near = points[
        (np.abs(x) < REACH) & (np.abs(y) < HALF_WIDTH) & (z < 0.6 + STEEPEST / 3 * np.abs(x))
    ]
    if len(near) < FEWEST_POINTS:
        return None
    near = near[:: 1 + len(near) // MOST_POINTS].astype(float)
    design, heights = np.column_stack([near[:, :2], np.ones(len(near))]), near[:, 2]
    triples = np.random.default_rng(0).integers(len(near), size=(TRIALS, 3))
    planes = (np.linalg.pinv(design[triples]) @ heights[triples, None])[..., 0]
    support = (np.abs(planes @ design.T - heights) < THICKNESS).sum(axis=1)
    plane = planes[np.argmax(support * (np.hypot(*planes[:, :2].T) < STEEPEST))]
    for _ in range(3):
        on = np.abs(design @ plane - heights) < THICKNESS
        if (
            on.sum() < max(FEWEST_POINTS, len(near) / 3)
            or near[on, :2].std(axis=0).min() < NARROWEST
        ):
            return None
        plane = np.linalg.lstsq(design[on], heights[on], rcond=None)[0]
    return plane if np.hypot(*plane[:2]) < STEEPEST else None
