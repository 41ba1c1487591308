"""Looks up a camera's frame along a fixed grid of directions."""

import math
from typing import cast

import cv2
import numpy as np

from guardian_core.camera import CameraGeometry
from guardian_core.numeric import Floats, Pixels


class Resampler:
    """Where the camera does not see, its border is repeated."""

    def __init__(
        self, geometry: CameraGeometry, shape: tuple[int, ...], directions: Floats, finest: float
    ) -> None:
        """`directions` are (rows, columns, 3) along base_link's axes, at least `finest` rad apart.

        `shape` is that of the frames, which may have been scaled since they were calibrated.
        """
        last = np.array(shape[1::-1]) - 1
        scale = (last + 1) / (geometry.width, geometry.height)
        wanted = (geometry.project(directions.reshape(-1, 3)) + 0.5) * scale - 0.5
        pixels = np.clip(wanted, 0, last)
        self.seen = (pixels == wanted).all(axis=1).reshape(directions.shape[:2])

        # Halve the frame until it is about as fine as the grid, or thin lines would alias.
        self._halvings = max(
            0, math.floor(math.log2(geometry.intrinsics[0, 0] * scale[0] * finest))
        )
        top, bottom = int(pixels[:, 1].min()), math.ceil(pixels[:, 1].max())
        self._rows = slice(top, bottom + 1)
        sources = (pixels - (0, top)) / 2**self._halvings
        self._sources = np.ascontiguousarray(
            sources.T.reshape(2, *directions.shape[:2]), np.float32
        )

    def __call__(self, frame: Pixels) -> Pixels:
        band = frame[self._rows]
        for _ in range(self._halvings):
            band = cast(Pixels, cv2.pyrDown(band))
        return resample(band, self._sources)


def resample(image: Pixels, sources: Floats) -> Pixels:
    """The pixels of `image` at `sources`: (2, rows, columns) float32 of column, then row."""
    columns, rows = sources
    sampled = cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return cast(Pixels, sampled)
