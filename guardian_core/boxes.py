"""Rectangles in an image, as rows of left, top, right and bottom."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from guardian_core.numeric import Floats


def areas(boxes: Floats) -> Floats:
    return np.prod(boxes[..., 2:] - boxes[..., :2], axis=-1)


def intersections(these: Floats, those: Floats) -> Floats:
    """(N, M) areas."""
    first = np.maximum(these[:, None, :2], those[:, :2])
    last = np.minimum(these[:, None, 2:], those[:, 2:])
    return np.prod(np.maximum(last - first, 0), axis=2)


def overlaps(these: Floats, those: Floats) -> Floats:
    """(N, M) of intersection over union."""
    shared = intersections(these, those)
    return shared / np.maximum(areas(these)[:, None] + areas(those) - shared, 1e-12)


def paired(these: Floats, those: Floats, least: float) -> list[tuple[int, int]]:
    """Indices of the best one-to-one pairs that overlap by at least `least`."""
    scores = overlaps(these.reshape(-1, 4), those.reshape(-1, 4))
    scores = np.where(scores >= least, scores, 0.0)
    pairs = zip(*linear_sum_assignment(scores, maximize=True), strict=True)
    return [(int(this), int(that)) for this, that in pairs if scores[this, that]]
