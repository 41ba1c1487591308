"""The node that draws the surround and mirror views."""

from collections.abc import Sequence
from contextlib import suppress

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.car import Body
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK
from guardian_core.images import image_message, image_pixels
from guardian_core.node import Health, NoParameters, Output, every, on
from guardian_core.numeric import Pixels
from guardian_core.raw_camera import Frame, RawCameraNode
from guardian_core.rig import Camera
from guardian_core.stamps import header_at
from perception_node.surround.views import LEFT, RIGHT, from_above, mirror

STALE = 0.35  # s after which a camera goes black, as an old picture would show a clear road


class SurroundNode(RawCameraNode[NoParameters]):
    """It decodes nothing until somebody looks."""

    surround = Output(topics.VIZ_SURROUND)
    left_mirror = Output(topics.VIZ_LEFT_MIRROR)
    right_mirror = Output(topics.VIZ_RIGHT_MIRROR)

    def __init__(self, parameters: NoParameters, body: Body, cameras: Sequence[Camera]) -> None:
        super().__init__(parameters)
        self._body = body
        self._cameras = {it.frame.lstrip("/"): CameraGeometry.of(it) for it in cameras}
        self._others: dict[str, tuple[float, msg.Image | msg.CompressedImage]] = {}
        self._front: tuple[float, Frame] | None = None
        self._front_arrived = 0.0
        self._stranger: str | None = None

    def health(self) -> Health:
        if self._stranger is None:
            return Health()
        return Health(msg.DiagnosticStatus.WARN, f"rig.other_cameras has no {self._stranger!r}")

    def frame_arrived(self) -> None:
        self._front_arrived = self.steady

    @on(topics.RAW_OTHER_IMAGE)
    def handle_other_image(self, image: msg.Image) -> None:
        self._keep_other(image)

    @on(topics.RAW_OTHER_COMPRESSED_IMAGE)
    def handle_other_compressed_image(self, image: msg.CompressedImage) -> None:
        self._keep_other(image)

    @every(0.1)
    def draw(self) -> None:
        if not (self.surround.wanted or self.left_mirror.wanted or self.right_mirror.wanted):
            return
        header, frames = header_at(self.now, BASE_LINK), self._fresh_frames()
        if self.surround.wanted:
            self.surround.publish(image_message(header, from_above(frames, self._body)))
        for side, output in ((LEFT, self.left_mirror), (RIGHT, self.right_mirror)):
            if output.wanted:
                output.publish(image_message(header, mirror(frames, side)))

    def _keep_other(self, image: msg.Image | msg.CompressedImage) -> None:
        if (name := image.header.frame_id.lstrip("/")) in self._cameras:
            self._others[name] = self.steady, image
        else:
            self._stranger = name

    def _fresh_frames(self) -> dict[CameraGeometry, Pixels]:
        frames = {}
        if frame := self.take_frame():
            self._front = self._front_arrived, frame
        if self._front and abs(self.steady - self._front[0]) < STALE and not self.guessing:
            frames[self._front[1].geometry] = self._front[1].pixels
        for name, (arrived, image) in self._others.items():
            if abs(self.steady - arrived) < STALE:
                with suppress(InputError):  # the camera's own node reports it
                    frames[self._cameras[name]] = image_pixels(image)
        return frames
