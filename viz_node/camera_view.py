"""The node that draws on the camera's picture."""

from contextlib import suppress
from typing import Any

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.front_camera import FrontCameraNode
from guardian_core.images import image_message, image_pixels
from guardian_core.node import NoParameters, Output, every, on
from guardian_core.stamps import seconds
from viz_node.node import STALE
from viz_node.overlay import Paths, overlaid

SIZE = 960, 540  # pixels


class CameraViewNode(FrontCameraNode[NoParameters]):
    """It takes frames from the camera's driver, so that the control process need not relay them."""

    view = Output(topics.VIZ_CAMERA)

    def __init__(self, parameters: NoParameters) -> None:
        super().__init__(parameters)
        self._image: msg.Image | msg.CompressedImage | None = None
        self._paths = Paths(None, None, None)

    @on(topics.RAW_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._image = image

    @on(topics.RAW_COMPRESSED_IMAGE)
    def handle_compressed_image(self, image: msg.CompressedImage) -> None:
        self._image = image

    @on(topics.STEERING_BELIEF)
    def handle_belief(self, belief: msg.SteeringBelief) -> None:
        self._paths = self._paths._replace(belief=belief)

    @on(topics.DECISION)
    def handle_decision(self, decision: msg.Decision) -> None:
        self._paths = self._paths._replace(decision=decision)

    @on(topics.LANE)
    def handle_lane(self, lane: msg.Boundaries) -> None:
        self._paths = self._paths._replace(lane=lane)

    @every(0.1)
    def draw(self) -> None:
        image, self._image = self._image, None
        if not (image and self.view.wanted):
            return
        with suppress(InputError):  # the camera's own node reports it
            pixels = image_pixels(image)
            geometry = self.geometry(image_message(image.header, pixels))
            fresh: list[Any] = [
                it if it and abs(self.now - seconds(it.header.stamp)) < STALE else None
                for it in self._paths
            ]
            view = overlaid(pixels, SIZE, None if self.guessing else geometry, Paths(*fresh))
            self.view.publish(image_message(image.header, view))
