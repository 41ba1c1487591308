"""The node that finds the lane."""

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.frames import BASE_LINK
from guardian_core.front_camera import FrontCameraNode
from guardian_core.images import image_pixels
from guardian_core.node import NoParameters, Output, on
from guardian_core.odometry import RecentMotion
from guardian_core.rig import NOMINAL_CAMERA
from guardian_core.stamps import seconds
from perception_node.road.curves import LEFT, RIGHT, BoundaryFinder, Search
from perception_node.road.markings import marking_points

PAINT = Search(farthest=3.4, fewest_points=12, shortest=5.0)


class LaneNode(FrontCameraNode[NoParameters]):
    """Finds the painted line on each side. Without the camera's geometry, both are unknown."""

    lane = Output(topics.LANE)

    def __init__(self, parameters: NoParameters) -> None:
        super().__init__(parameters)
        self._motion = RecentMotion()
        self._finder = BoundaryFinder(PAINT)

    def warm_up(self) -> None:
        frame = np.zeros((NOMINAL_CAMERA.height, NOMINAL_CAMERA.width, 3), np.uint8)
        points = marking_points(frame, CameraGeometry.ideal(NOMINAL_CAMERA))
        BoundaryFinder(PAINT).update(
            msg.Header(msg.Time(0, 0), ""), {LEFT: points, RIGHT: points}, None
        )

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._motion.add(odometry)

    @on(topics.FRONT_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        geometry, stamp = self.geometry(image), image.header.stamp
        points = (
            np.empty((0, 3)) if self.guessing else marking_points(image_pixels(image), geometry)
        )
        motion = self._motion.at(seconds(stamp))
        self.lane.publish(
            self._finder.update(msg.Header(stamp, BASE_LINK), {LEFT: points, RIGHT: points}, motion)
        )
