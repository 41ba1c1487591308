"""The network's view: what one standard camera would see, whichever camera took the frame.

The standard camera is level, looks straight ahead and is `HEIGHT` above the road. Like an eye, it
is sharpest in the middle, so that one small image has both a distant bend and a side road.
"""

import math
from typing import cast

import cv2
import numpy as np

from guardian_core.camera import CameraGeometry
from guardian_core.numeric import Floats, Pixels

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

_LOWEST_MOUNT = 0.3  # m; a camera below this was placed from some other origin than the ground


class _Mapper:
    """Resamples one camera's frames. Where the camera sees less, its border is repeated."""

    def __init__(self, geometry: CameraGeometry, width: int, height: int) -> None:
        """`width` and `height` are the frames', which may be scaled from the calibration's."""
        mounted = geometry.to_base[2, 3]
        left, up = np.meshgrid(LEFT_SLOPES, UP_SLOPES)
        up = up * (mounted / HEIGHT if mounted > _LOWEST_MOUNT else 1.0)
        pixels = geometry.project(np.column_stack([np.ones(up.size), left.ravel(), up.ravel()]))
        scale = np.array([width / geometry.width, height / geometry.height])
        pixels = np.clip((pixels + 0.5) * scale - 0.5, 0, (width - 1, height - 1))

        # Halve the frame until it is about as fine as the view, or thin lines would alias.
        finest = geometry.intrinsics[0, 0] * scale[0] * FOVEA * PITCH
        self._halvings = max(0, math.floor(math.log2(finest)))
        first, last = int(pixels[:, 1].min()), math.ceil(pixels[:, 1].max())
        self._rows = slice(first, last + 1)
        sources = (pixels - (0, first)) / 2**self._halvings
        self._map = np.ascontiguousarray(sources.T.reshape(2, ROWS, COLUMNS), np.float32)

    def __call__(self, frame: Pixels) -> Pixels:
        band = frame[self._rows]
        for _ in range(self._halvings):
            band = cast(Pixels, cv2.pyrDown(band))
        return resample(band, self._map)


def resample(image: Pixels, sources: Floats) -> Pixels:
    """The pixels of `image` at `sources`: (2, rows, columns) float32 of column, then row."""
    columns, rows = sources
    sampled = cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cast(Pixels, sampled)


class Viewer:
    """Keeps a mapper for each camera and frame size that it has met."""

    def __init__(self) -> None:
        self._mappers: dict[tuple[CameraGeometry, tuple[int, ...]], _Mapper] = {}

    def view(self, frame: Pixels, geometry: CameraGeometry) -> Pixels:
        """(ROWS, COLUMNS, 3) from a BGR frame."""
        key = geometry, frame.shape
        if key not in self._mappers:
            self._mappers[key] = _Mapper(geometry, width=frame.shape[1], height=frame.shape[0])
        return self._mappers[key](frame)
