"""The network's view: what one standard camera would see, whichever camera took the frame.

The standard camera is level, looks straight ahead and is `HEIGHT` above the road. Like an eye, it
is sharpest in the middle, so that one small image has both a distant bend and a side road.
"""

from functools import lru_cache

import numpy as np

from guardian_core.camera import CameraGeometry
from guardian_core.numeric import Floats, Pixels
from perception_node.resampling import Resampler

ROWS, COLUMNS = 64, 192
HEIGHT = 1.3  # m
FOVEA = 0.134  # slope beyond which pixels grow in proportion to their distance from the middle
PITCH = 0.027  # of a pixel, in asinh(slope / FOVEA): 0.2 degrees in the middle, 42 to each side
HORIZON_ROW = 12.0
MIDDLE_COLUMN = (COLUMNS - 1) / 2

LEFT_SLOPES: Floats = FOVEA * np.sinh(PITCH * (MIDDLE_COLUMN - np.arange(COLUMNS)))
"""Of each column: metres left per metre ahead."""
UP_SLOPES: Floats = FOVEA * np.sinh(PITCH * (HORIZON_ROW - np.arange(ROWS)))
"""Of each row: metres up per metre ahead."""


def view_of(frame: Pixels, geometry: CameraGeometry) -> Pixels:
    """(ROWS, COLUMNS, 3) from a BGR frame."""
    return _resampler(geometry, frame.shape)(frame)


@lru_cache(maxsize=8)
def _resampler(geometry: CameraGeometry, shape: tuple[int, ...]) -> Resampler:
    left, up = np.meshgrid(LEFT_SLOPES, UP_SLOPES * geometry.mount_height / HEIGHT)
    return Resampler(geometry, shape, np.dstack([np.ones_like(up), left, up]), FOVEA * PITCH)
