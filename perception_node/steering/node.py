"""The node that judges the steering."""

import math
from pathlib import Path

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK, Mounts
from guardian_core.images import image_pixels
from guardian_core.node import Health, Node, Output, on
from guardian_core.rig import NOMINAL_CAMERA
from guardian_core.settings import Settings
from perception_node.steering import bins, view
from perception_node.steering.card import Card, KnownCamera
from perception_node.steering.model import SHIPPED, Network, calibrated

_CURVATURES = bins.CENTRES.astype(np.float32)


class SteeringModelParameters(Settings):
    model: str = "shipped"
    """A folder made by `guardian train`."""

    @property
    def folder(self) -> Path:
        return SHIPPED if self.model == "shipped" else Path(self.model)


class SteeringNode(Node[SteeringModelParameters]):
    """Turns each front-camera frame into a belief over the curvature that a driver would choose."""

    belief = Output(topics.STEERING_BELIEF)

    def __init__(self, parameters: SteeringModelParameters, needs_approval: bool) -> None:
        """With `needs_approval`, as on a real car, the model steers only as its card allows."""
        super().__init__(parameters)
        self._card, self._network = Card.load(parameters.folder), Network(parameters.folder)
        self._needs_approval = needs_approval
        self._viewer = view.Viewer()
        self._mounts = Mounts()
        self._info: msg.CameraInfo | None = None
        self._camera: tuple[CameraGeometry, KnownCamera] | None = None
        self._caveat = ""
        self._trust = math.nan

    def warm_up(self) -> None:
        self._network.read(np.zeros((view.ROWS, view.COLUMNS, 3), np.uint8))

    @on(topics.TF_STATIC)
    def handle_mountings(self, message: msg.TFMessage) -> None:
        self._mounts.add(message)
        self._camera = None

    @on(topics.RAW_CAMERA_INFO)
    def handle_calibration(self, info: msg.CameraInfo) -> None:
        if self._info is None or _essence(info) != _essence(self._info):
            self._info, self._camera = info, None

    @on(topics.FRONT_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        geometry, known = self._camera = self._camera or self._meet_camera(image)
        reading = self._network.read(self._viewer.view(image_pixels(image), geometry))
        belief = calibrated(reading, known.calibration)
        self._trust = belief.trust
        slowest, fastest = self._allowed_speeds(known)
        self.belief.publish(
            msg.SteeringBelief(
                header=msg.Header(image.header.stamp, BASE_LINK),
                curvatures=_CURVATURES,
                probabilities=belief.probabilities.astype(np.float32),
                mean=belief.mean,
                modes=belief.modes,
                epistemic_sigma=belief.epistemic_sigma,
                trust=belief.trust,
                slowest=slowest,
                fastest=fastest,
            )
        )

    def health(self) -> Health:
        if self._caveat:
            return Health(msg.DiagnosticStatus.WARN, self._caveat, {"trust": self._trust})
        return Health(message=f"on {self._network.runtime}", values={"trust": self._trust})

    def _meet_camera(self, image: msg.Image) -> tuple[CameraGeometry, KnownCamera]:
        self._viewer = view.Viewer()
        try:
            geometry = self._calibrated_geometry(image.header.frame_id)
        except InputError as error:
            self._caveat = f"advising only, from a guessed camera: {error}"
            size = {"width": image.width, "height": image.height}
            geometry = CameraGeometry.ideal(NOMINAL_CAMERA.model_copy(update=size))
            return geometry, self._card.known(geometry)
        known = self._card.known(geometry)
        unapproved = self._needs_approval and not known.approved
        self._caveat = "advising only: see `guardian evaluate --approve`" if unapproved else ""
        return geometry, known

    def _calibrated_geometry(self, frame: str) -> CameraGeometry:
        to_base = self._mounts.to_base(frame)
        if self._info is None or to_base is None:
            raise InputError("it needs CameraInfo and a mounting")
        return CameraGeometry.from_message(self._info, to_base)

    def _allowed_speeds(self, known: KnownCamera) -> tuple[float, float]:
        if self._caveat:
            return 0.0, 0.0
        if self._needs_approval and known.approved:
            return known.approved.speeds or (0.0, 0.0)
        return 0.0, math.inf


def _essence(info: msg.CameraInfo) -> tuple[int, int, bytes, bytes]:
    return info.width, info.height, info.k.tobytes(), info.d.tobytes()
