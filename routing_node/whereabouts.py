"""Where the car is, both in the `map` frame and on Earth."""

import math
from collections.abc import Mapping

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import BASE_LINK, MAP, ODOM, planar_transform
from guardian_core.geodesy import Place
from guardian_core.node import Node, P, on
from guardian_core.numeric import Floats, all_finite
from guardian_core.stamps import seconds

OLDEST = 0.5  # s


class LocatedNode(Node[P]):
    origin: Place | None = None
    speed = 0.0
    _to_map: Mapping[str, Floats] = {}
    _located_at = -math.inf

    @property
    def located(self) -> bool:
        fresh = self.origin and self.origin.on_earth and abs(self.now - self._located_at) < OLDEST
        return bool(fresh and all_finite(self.speed, self._to_map[BASE_LINK].sum()))

    @property
    def yaw(self) -> float:
        return math.atan2(self._to_map[BASE_LINK][1, 0], self._to_map[BASE_LINK][0, 0])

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
            odom, base = (planar_transform(links[frame].transform) for frame in (ODOM, BASE_LINK))
            self._to_map = {MAP: np.eye(4), ODOM: odom, BASE_LINK: odom @ base}
            self._located_at = seconds(links[BASE_LINK].header.stamp)

    def place(self, x: float = 0.0, y: float = 0.0, frame: str = BASE_LINK) -> Place:
        assert self.origin
        return self.origin.moved(*(self._to_map[frame] @ (x, y, 0.0, 1.0))[:2])

    def seen(self, places: Floats) -> Floats:
        """`places` (..., 2) in base_link."""
        assert self.origin
        pose = self._to_map[BASE_LINK]
        return (self.origin.offsets(places) - pose[:2, 3]) @ pose[:2, :2]
