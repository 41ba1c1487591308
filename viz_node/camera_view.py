"""The node that draws on the camera's picture."""

from typing import Any

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.images import image_message
from guardian_core.node import NoParameters, Output, every, on
from guardian_core.raw_camera import RawCameraNode
from guardian_core.stamps import seconds
from viz_node.node import STALE
from viz_node.overlay import Paths, draw_detections, overlaid

SIZE = 960, 540  # pixels
OLDEST_DETECTIONS = 2.0  # s


class CameraViewNode(RawCameraNode[NoParameters]):
    view = Output(topics.VIZ_CAMERA)

    def __init__(self, parameters: NoParameters) -> None:
        super().__init__(parameters)
        self._paths = Paths(None, None, None)
        self._seen: msg.DetectionArray | None = None

    @on(topics.DETECTIONS)
    def handle_detections(self, detections: msg.DetectionArray) -> None:
        self._seen = detections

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
        if not (self.view.wanted and (frame := self.take_frame())):
            return
        fresh: list[Any] = [
            it if it and abs(self.now - seconds(it.header.stamp)) < STALE else None
            for it in self._paths
        ]
        geometry = None if self.guessing else frame.geometry
        view = overlaid(frame.pixels, SIZE, geometry, Paths(*fresh))
        if self._seen and abs(self.now - seconds(self._seen.header.stamp)) < OLDEST_DETECTIONS:
            draw_detections(view, self._seen.detections)
        self.view.publish(image_message(frame.header, view))
