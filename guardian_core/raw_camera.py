"""The base of nodes that read the front camera from outside the control process."""

from typing import NamedTuple

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.errors import InputError
from guardian_core.front_camera import FrontCameraNode
from guardian_core.images import image_message, image_pixels
from guardian_core.node import P, on
from guardian_core.numeric import Pixels
from guardian_core.stamps import OTHER_CLOCK, header_at, seconds


class Frame(NamedTuple):
    header: msg.Header
    pixels: Pixels
    geometry: CameraGeometry


class RawCameraNode(FrontCameraNode[P]):
    """It takes frames from the camera's driver, so that the control process need not relay them."""

    def __init__(self, parameters: P, stamp_delay: float = 0.0) -> None:
        super().__init__(parameters)
        self._stamp_delay = stamp_delay
        self._newest: tuple[msg.Header, msg.Image | msg.CompressedImage] | None = None

    @on(topics.RAW_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._keep(image)

    @on(topics.RAW_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self._keep(image)

    def frame_arrived(self) -> None:
        """For a node that does not take its frames on a timer."""

    def take_frame(self) -> Frame | None:
        """Decodes the newest frame, unless it has been taken already or is damaged."""
        if not self._newest:
            return None
        (header, image), self._newest = self._newest, None
        try:
            pixels = image_pixels(image)
        except InputError:  # the camera's own node reports it
            return None
        return Frame(header, pixels, self.geometry(image_message(header, pixels)))

    def _keep(self, image: msg.Image | msg.CompressedImage) -> None:
        header = image.header
        if abs(self.now - seconds(header.stamp)) > OTHER_CLOCK:
            header = header_at(self.now, header.frame_id)
        elif self._stamp_delay:
            header = header_at(seconds(header.stamp) - self._stamp_delay, header.frame_id)
        self._newest = header, image
        self.frame_arrived()
