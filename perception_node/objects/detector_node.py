"""The node that detects objects."""

import math
from pathlib import Path

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.node import Output
from guardian_core.raw_camera import RawCameraNode
from perception_node.objects.detector import Detector
from perception_node.objects.parameters import VisionParameters
from perception_node.objects.sight import sight


class DetectorNode(RawCameraNode[VisionParameters]):
    """Looks at the newest frame whenever it is free, and skips the rest."""

    detections = Output(topics.DETECTIONS)

    def __init__(self, parameters: VisionParameters, folder: Path, stamp_delay: float) -> None:
        super().__init__(parameters, stamp_delay)
        self._detector = Detector(folder)
        self._began = -math.inf

    def warm_up(self) -> None:
        self._detector.detect(np.zeros((480, 640, 3), np.uint8))

    def frame_arrived(self) -> None:
        busy = 0 <= self.steady - self._began < self.parameters.detector_period - 1e-6
        if busy or not (frame := self.take_frame()):
            return
        self._began = self.steady
        found = [
            msg.Detection(it.label, it.probability, it.box, sight(it.box, frame.geometry))
            for it in self._detector.detect(frame.pixels)
        ]
        viewpoint = frame.geometry.to_base[:3, 3].copy()
        self.detections.publish(
            msg.DetectionArray(frame.header, not self.guessing, viewpoint, found)
        )
