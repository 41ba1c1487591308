"""Camera frames in any usual encoding, as checked BGR images."""

from dataclasses import replace

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.images import image_message, image_pixels
from guardian_core.node import Output, on
from sensor_node.stream import SensorNode


class _CameraChecks(SensorNode):
    def _take(self, image: msg.Image | msg.CompressedImage) -> None:
        with self.checking(image.header) as stream:
            stamp = stream.checked_stamp(image.header.stamp, self.now)
            stream.check_not_frozen(image.data)
            self._pass_on(msg.Header(stamp, image.header.frame_id), image)

    def _pass_on(self, header: msg.Header, image: msg.Image | msg.CompressedImage) -> None:
        """Takes each sound frame, with its stamp on our clock."""


class CameraNode(_CameraChecks):
    """The front camera."""

    image = Output(topics.FRONT_IMAGE)
    image_format = Output(topics.FRONT_FORMAT)
    _format = "", 0, 0

    @on(topics.RAW_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._take(image)

    @on(topics.RAW_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self._take(image)

    def _pass_on(self, header: msg.Header, image: msg.Image | msg.CompressedImage) -> None:
        checked = image_message(header, image_pixels(image))
        self.image.publish(checked)
        if (current := (header.frame_id, checked.width, checked.height)) != self._format:
            self._format = current
            self.image_format.publish(replace(checked, data=checked.data[:0]))


class OtherCamerasNode(_CameraChecks):
    """Watches the health of all the rest, away from the control path."""

    @on(topics.RAW_OTHER_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._take(image)

    @on(topics.RAW_OTHER_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self._take(image)
