"""Drivers for a USB camera and a serial GNSS receiver, so that a first rig needs no others."""

from typing import cast

import cv2
import serial

from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.images import image_message
from guardian_core.node import Node, NoParameters, Output, every
from guardian_core.numeric import Pixels
from guardian_core.rig import Camera
from guardian_core.stamps import header_at
from sensor_node.nmea import NmeaParser

LONGEST_SENTENCE = 200  # bytes; the standard allows 82


class UsbCameraNode(Node[NoParameters]):
    """Waits for each frame, so it needs a process of its own. The rig file gives its lens."""

    image = Output(topics.RAW_IMAGE)
    info = Output(topics.RAW_CAMERA_INFO)

    def __init__(self, parameters: NoParameters, camera: Camera, capture: cv2.VideoCapture) -> None:
        super().__init__(parameters)
        self._frame, self._geometry, self._capture = (
            camera.frame,
            CameraGeometry.of(camera),
            capture,
        )
        self._pending: Pixels | None = None

    @every(0.002)
    def capture(self) -> None:
        """One call waits for a frame and the next sends it, when `now` is its arrival."""
        if self._pending is not None:
            header = header_at(self.now, self._frame)
            self.info.publish(self._geometry.message(header))
            self.image.publish(image_message(header, self._pending))
            self._pending = None
        else:
            self._pending = cast(Pixels | None, self._capture.read()[1])


class NmeaReceiverNode(Node[NoParameters]):
    """Stamps fixes as they arrive. The ego filter works out how late that is."""

    fix = Output(topics.RAW_FIX)

    def __init__(self, parameters: NoParameters, frame: str, port: serial.Serial) -> None:
        super().__init__(parameters)
        self._frame, self._port = frame, port
        self._parser, self._partial = NmeaParser(), b""

    @every(0.005)
    def read(self) -> None:
        *lines, rest = (self._partial + self._port.read(4096)).split(b"\n")
        self._partial = rest[-LONGEST_SENTENCE:]
        for line in lines:
            if epoch := self._parser.read(line.decode("ascii", "replace")):
                self.fix.publish(epoch.message(header_at(self.now, self._frame)))
