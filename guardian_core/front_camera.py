"""The base of nodes that need to know the front camera's calibration and mounting."""

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.errors import InputError
from guardian_core.frames import Mounts
from guardian_core.node import Node, P, on
from guardian_core.rig import NOMINAL_CAMERA


class FrontCameraNode(Node[P]):
    def __init__(self, parameters: P) -> None:
        super().__init__(parameters)
        self._mounts = Mounts()
        self._info: msg.CameraInfo | None = None
        self._geometry: CameraGeometry | None = None
        self.guessing = ""
        """Why the geometry is only a guess, if it is."""

    @on(topics.TF_STATIC)
    def handle_mountings(self, message: msg.TFMessage) -> None:
        self._mounts.add(message)
        self._geometry = None

    @on(topics.RAW_CAMERA_INFO)
    def handle_calibration(self, info: msg.CameraInfo) -> None:
        if self._info is None or _essence(info) != _essence(self._info):
            self._info, self._geometry = info, None

    def geometry(self, image: msg.Image) -> CameraGeometry:
        """The same object until the calibration or the mounting changes."""
        if self._geometry is None:
            try:
                self._geometry, self.guessing = self._calibrated(image.header.frame_id), ""
            except InputError as error:
                guess = NOMINAL_CAMERA.model_copy(
                    update={"width": image.width, "height": image.height}
                )
                self._geometry, self.guessing = CameraGeometry.ideal(guess), str(error)
        return self._geometry

    def _calibrated(self, frame: str) -> CameraGeometry:
        to_base = self._mounts.to_base(frame)
        if self._info is None or to_base is None:
            raise InputError("the camera needs CameraInfo and a mounting")
        return CameraGeometry.from_message(self._info, to_base)


def _essence(info: msg.CameraInfo) -> tuple[int, int, bytes, bytes]:
    return info.width, info.height, info.k.tobytes(), info.d.tobytes()
