"""Where the car is, both in the `map` frame and on Earth."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import BASE_LINK, ODOM, planar_rotation, quaternion_yaw
from guardian_core.geodesy import Place
from guardian_core.node import Node, P, on
from guardian_core.numeric import Floats
from guardian_core.stamps import seconds

OLDEST = 0.5  # s


class LocatedNode(Node[P]):
    origin: Place | None = None
    position, yaw, speed = np.zeros(2), 0.0, 0.0
    _located_at = -math.inf

    @property
    def located(self) -> bool:
        return self.origin is not None and abs(self.now - self._located_at) < OLDEST

    @on(topics.MAP_ORIGIN)
    def handle_origin(self, fix: msg.NavSatFix) -> None:
        self.origin = Place(fix.latitude, fix.longitude)

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self.speed = odometry.twist.twist.linear.x

    @on(topics.TF)
    def handle_transforms(self, message: msg.TFMessage) -> None:
        links = {it.child_frame_id: it for it in message.transforms}
        if ODOM in links and BASE_LINK in links:
            self.position, self.yaw = np.zeros(2), 0.0
            for it in (links[ODOM].transform, links[BASE_LINK].transform):
                step = it.translation.x, it.translation.y
                self.position = self.position + planar_rotation(self.yaw) @ step
                self.yaw += quaternion_yaw(it.rotation)
            self._located_at = seconds(links[BASE_LINK].header.stamp)

    def place(self, x: float = 0.0, y: float = 0.0, frame: str = BASE_LINK) -> Place:
        """Of a point in base_link or `map`."""
        assert self.origin
        if frame == BASE_LINK:
            x, y = self.position + planar_rotation(self.yaw) @ (x, y)
        return self.origin.moved(x, y)

    def seen(self, places: Floats) -> Floats:
        """`places` (..., 2) in base_link."""
        assert self.origin
        return (self.origin.offsets(places) - self.position) @ planar_rotation(self.yaw)
