"""The node that reads road signs."""

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import BASE_LINK, planar_rotation
from guardian_core.node import Health, Output, every, on
from guardian_core.numeric import KMH
from guardian_core.odometry import RecentMotion
from guardian_core.raw_camera import RawCameraNode
from guardian_core.stamps import header_at, seconds
from perception_node.objects.lettering import likeness_to
from perception_node.objects.parameters import VisionParameters
from perception_node.objects.sight import edge_rays
from perception_node.objects.sign_memory import SignMemory
from perception_node.objects.sign_reader import read_signs

METRES_PER_SECOND = {"km/h": KMH, "mph": 0.44704}


class SignNode(RawCameraNode[VisionParameters]):
    """It says nothing without odometry, and reads nothing without the camera's geometry."""

    signs = Output(topics.SIGNS)

    def __init__(self, parameters: VisionParameters, kerb_side: int, stamp_delay: float) -> None:
        """`kerb_side` is 1 where traffic keeps left, and -1 where it keeps right."""
        super().__init__(parameters, stamp_delay)
        self._motion = RecentMotion()
        self._memory = SignMemory(kerb_side, parameters.limit_lasts)

    def warm_up(self) -> None:
        frame = np.zeros((8, 8, 3), np.uint8)
        read_signs(frame)
        likeness_to("STOP", frame[:, :, 0])
        frame.flags.writeable = False  # as a raw image's is, which is another type to numba
        read_signs(frame)

    def health(self) -> Health:
        if self.guessing:
            return Health(msg.DiagnosticStatus.WARN, f"no signs are read: {self.guessing}")
        return Health()

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._motion.add(odometry)

    @every(0.1)
    def advise(self) -> None:
        self._look()
        if motion := self._motion.at(self.now):
            limit, stop_distance = self._memory.advise(self.now, motion)
            limit *= METRES_PER_SECOND[self.parameters.sign_unit]
            self.signs.publish(msg.RoadSigns(header_at(self.now, BASE_LINK), limit, stop_distance))

    def _look(self) -> None:
        if not (frame := self.take_frame()) or self.guessing:
            return
        time = seconds(frame.header.stamp)
        if not (motion := self._motion.at(time)):
            return
        camera = (motion.matrix() @ frame.geometry.to_base)[:2, 3]
        for says, box in read_signs(frame.pixels):
            # By its height, which is the same from any side.
            _, top, _, bottom = edge_rays(box, frame.geometry)
            ray = (top + bottom)[:2] / 2 / np.linalg.norm(top - bottom)
            self._memory.see(says, time, motion.yaw, camera, planar_rotation(motion.yaw) @ ray)
