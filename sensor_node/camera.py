"""Camera frames in any usual encoding, as checked BGR images."""

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.images import image_message, image_pixels
from guardian_core.node import Output, on
from sensor_node.stream import SensorNode, SensorParameters


class CameraNode(SensorNode):
    image = Output(topics.FRONT_IMAGE)

    def __init__(self, parameters: SensorParameters) -> None:
        super().__init__(parameters)
        self._previous = np.empty(0, np.uint8)

    @on(topics.RAW_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._pass_on(image)

    @on(topics.RAW_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self._pass_on(image)

    def _pass_on(self, image: msg.Image | msg.CompressedImage) -> None:
        with self.checking():
            header = msg.Header(self.checked_stamp(image.header), image.header.frame_id)
            if self._repeats(image):
                raise InputError("the picture is frozen or blank; check the camera and its driver")
            self.image.publish(image_message(header, image_pixels(image)))

    def _repeats(self, image: msg.Image | msg.CompressedImage) -> bool:
        """A live sensor's noise changes some byte in every frame, even of a still scene."""
        previous, data = self._previous, image.data
        self._previous = data
        # The sparse comparison settles nearly every frame without reading all of it.
        return np.array_equal(previous[::997], data[::997]) and np.array_equal(previous, data)
