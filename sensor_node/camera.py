"""Camera frames in any usual encoding, as checked BGR images."""


from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.images import image_message, image_pixels
from guardian_core.node import Output, on
from sensor_node.stream import SensorNode


class CameraNode(SensorNode):
    image = Output(topics.FRONT_IMAGE)

    @on(topics.RAW_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._pass_on(image)

    @on(topics.RAW_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self._pass_on(image)

    def _pass_on(self, image: msg.Image | msg.CompressedImage) -> None:
        with self.checking():
            header = msg.Header(self.checked_stamp(image.header), image.header.frame_id)
            self.check_not_frozen(image.data)
            self.image.publish(image_message(header, image_pixels(image)))
