"""Reads video files, and writes a camera's frames to a bag as its driver would publish them."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import cv2

from guardian.bags.writer import BagWriter
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.errors import InputError
from guardian_core.images import jpeg_message
from guardian_core.numeric import Pixels
from guardian_core.stamps import header_at

MOST_PIXELS = 4096 * 3072


class Video:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"{path}: no such video; check the path")
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)
        self.count = int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT))
        if not self._capture.isOpened() or self.count < 1:
            raise InputError(f"{path}: not a video that can be read; convert it to H.264 in MP4")
        self.width = int(self._capture.get(cv2.CAP_PROP_FRAME_WIDTH))
        self.height = int(self._capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        if self.width * self.height > MOST_PIXELS:
            raise InputError(
                f"{path}: {self.width}x{self.height} is over {MOST_PIXELS:,} pixels; scale it down"
            )

    def frames(self) -> Iterator[tuple[float, Pixels]]:
        """Each frame with its time in seconds from the start."""
        while (read := self._capture.read())[0]:
            yield self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, cast(Pixels, read[1])


def write_frame(
    bag: BagWriter, time: float, frame: str, geometry: CameraGeometry, pixels: Pixels
) -> None:
    header = header_at(time, frame)
    bag.write(topics.RAW_CAMERA_INFO, time, geometry.message(header))
    bag.write(topics.RAW_COMPRESSED_IMAGE, time, jpeg_message(header, pixels))
