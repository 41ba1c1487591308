"""A line that a car can drive, from a map's sharp-cornered centre line."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from guardian_core.numeric import Floats, running_length

SPACING = 0.5  # m
ROUNDING = 9.0  # m; it makes a right angle into a turn of 8 m radius, as at a town's junctions


def rounded(corners: Floats) -> Floats:
    """(M, 3) metres along the given line, x and y, for its `corners` (N, 2)."""
    along = running_length(corners)
    places = np.linspace(0.0, along[-1], int(along[-1] / SPACING) + 2)
    points = np.column_stack([np.interp(places, along, axis) for axis in corners.T])
    margin = round(4 * ROUNDING / SPACING)
    carried_on = np.pad(points, ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
    smooth = gaussian_filter1d(carried_on, ROUNDING / SPACING, axis=0)[margin:-margin]
    return np.column_stack([places, smooth])


def beside(points: Floats, left: Floats) -> Floats:
    """`points` (N, 2), each moved about `left` (N,) metres to its left, without a step."""
    directions = np.gradient(points, axis=0)
    normals = directions[:, ::-1] * (-1, 1) / np.linalg.norm(directions, axis=1)[:, None].clip(1e-9)
    return points + normals * gaussian_filter1d(left, ROUNDING / SPACING)[:, None]
