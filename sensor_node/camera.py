"""Camera frames in any usual encoding, as checked BGR images."""

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.images import image_message, image_pixels
from guardian_core.node import Output, Publisher, on
from sensor_node.stream import SensorNode


class _CameraChecks(SensorNode):
    def _take(
        self, image: msg.Image | msg.CompressedImage, output: Publisher[msg.Image] | None = None
    ) -> None:
        with self.checking(image.header) as stream:
            stamp = stream.checked_stamp(image.header.stamp, self.now)
            stream.check_not_frozen(image.data)
            if output is not None and output.wanted:
                header = msg.Header(stamp, image.header.frame_id)
                output.publish(image_message(header, image_pixels(image)))


class CameraNode(_CameraChecks):
    """The front camera."""

    image = Output(topics.FRONT_IMAGE)

    @on(topics.RAW_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._take(image, self.image)

    @on(topics.RAW_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self._take(image, self.image)


class OtherCamerasNode(_CameraChecks):
    """Watches the health of all the rest, away from the control path."""

    @on(topics.RAW_OTHER_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._take(image)

    @on(topics.RAW_OTHER_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self._take(image)
