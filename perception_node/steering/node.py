"""The node that judges the steering."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.frames import BASE_LINK
from guardian_core.front_camera import FrontCameraNode
from guardian_core.images import image_pixels
from guardian_core.node import Health, Output, on
from guardian_core.rig import NOMINAL_CAMERA
from guardian_core.settings import Settings
from perception_node.steering import bins
from perception_node.steering.card import Card, KnownCamera
from perception_node.steering.model import SHIPPED, Network, calibrated
from perception_node.steering.view import view_of

_CURVATURES = bins.CENTRES.astype(np.float32)


class SteeringModelParameters(Settings):
    model: str = "shipped"
    """A folder made by `guardian train`."""

    @property
    def folder(self) -> Path:
        return SHIPPED if self.model == "shipped" else Path(self.model)


class SteeringNode(FrontCameraNode[SteeringModelParameters]):
    """Turns each front-camera frame into a belief over the curvature that a driver would choose."""

    belief = Output(topics.STEERING_BELIEF)

    def __init__(self, parameters: SteeringModelParameters, needs_approval: bool) -> None:
        """With `needs_approval`, as on a real car, the model steers only as its card allows."""
        super().__init__(parameters)
        self._known = lru_cache(maxsize=1)(Card.load(parameters.folder).known)
        self._network = Network(parameters.folder)
        self._needs_approval = needs_approval
        self._caveat = ""
        self._trust = math.nan

    def warm_up(self) -> None:
        frame = np.zeros((NOMINAL_CAMERA.height, NOMINAL_CAMERA.width, 3), np.uint8)
        self._network.read(view_of(frame, CameraGeometry.ideal(NOMINAL_CAMERA)))

    @on(topics.FRONT_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        geometry = self.geometry(image)
        known = self._known(geometry)
        belief = calibrated(
            self._network.read(view_of(image_pixels(image), geometry)), known.calibration
        )
        unapproved = self._needs_approval and not known.approved
        self._caveat = self.guessing or "see `guardian evaluate --approve`" * unapproved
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
        values = {"trust": self._trust}
        if self._caveat:
            return Health(msg.DiagnosticStatus.WARN, f"advising only: {self._caveat}", values)
        return Health(message=f"on {self._network.runtime}", values=values)

    def _allowed_speeds(self, known: KnownCamera) -> tuple[float, float]:
        if self._caveat:
            return 0.0, 0.0
        if self._needs_approval and known.approved:
            return known.approved.speeds or (0.0, 0.0)
        return 0.0, math.inf
