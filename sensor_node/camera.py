"""Camera frames in any usual encoding, as checked BGR images."""

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.images import image_message, image_pixels
from guardian_core.node import Output, on
from sensor_node.stream import SensorNode, Stream


class _CameraChecks(SensorNode):
    def _checked(self, image: msg.Image | msg.CompressedImage, stream: Stream) -> msg.Header:
        stamp = stream.checked_stamp(image.header.stamp, self.now)
        stream.check_not_frozen(image.data)
        return msg.Header(stamp, image.header.frame_id)


class CameraNode(_CameraChecks):
    """The front camera."""

    image = Output(topics.FRONT_IMAGE)

    @on(topics.RAW_IMAGE)
    def handle_image(self, image: msg.Image | msg.CompressedImage) -> None:
        with self.checking(image.header) as stream:
            header = self._checked(image, stream)
            if self.image.wanted:
                self.image.publish(image_message(header, image_pixels(image)))

    @on(topics.RAW_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self.handle_image(image)


class OtherCamerasNode(_CameraChecks):
    """Watches the health of all the rest, away from the control path."""

    @on(topics.RAW_OTHER_IMAGE)
    def handle_image(self, image: msg.Image | msg.CompressedImage) -> None:
        with self.checking(image.header) as stream:
            self._checked(image, stream)

    @on(topics.RAW_OTHER_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self.handle_image(image)
