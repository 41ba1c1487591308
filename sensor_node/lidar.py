"""Lidar clouds in any layout, as finite points in base_link with the car's own body removed."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Body
from guardian_core.clouds import cloud_message, cloud_points
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK
from guardian_core.node import Output, on
from guardian_core.numeric import Floats, kernel
from sensor_node.stream import SensorNode, SensorParameters

MIRRORS = 0.2  # m that mirrors and brackets stand out from the body's sides
FEWEST_POINTS = 20  # even an empty road returns more


class LidarNode(SensorNode):
    points = Output(topics.POINTS)

    def __init__(self, parameters: SensorParameters, body: Body) -> None:
        super().__init__(parameters)
        self._body = body

    def warm_up(self) -> None:
        for columns in (3, 4):  # packed and strided points compile separately
            cloud = cloud_message(msg.Header(msg.Time(0, 0), ""), np.ones((2, columns)))
            outside_body(cloud_points(cloud), np.eye(4), self._body)

    @on(topics.RAW_POINTS)
    def handle_cloud(self, cloud: msg.PointCloud2) -> None:
        with self.checking():
            header = msg.Header(self.checked_stamp(cloud.header), BASE_LINK)
            self.check_not_frozen(cloud.data)
            to_base = self.mounting(cloud.header.frame_id)
            points = outside_body(cloud_points(cloud), to_base, self._body)
            if len(points) < FEWEST_POINTS:  # passing it on would say that the road is clear
                raise InputError("a scan is empty; check that the lidar is not covered")
            self.points.publish(cloud_message(header, points))


def outside_body(points: Floats, to_base: Floats, body: Body) -> Floats:
    """The finite ones of `points` (N, 3) that are not on the car, in base_link."""
    return _outside(
        points, to_base.astype(np.float32), body.rear, body.front, body.width / 2 + MIRRORS
    )


@kernel
def _outside(points: Floats, m: Floats, rear: float, front: float, half_width: float) -> Floats:
    kept = np.empty((len(points), 3), np.float32)
    count = 0
    for i in range(len(points)):
        a, b, c = points[i, 0], points[i, 1], points[i, 2]
        x = m[0, 0] * a + m[0, 1] * b + m[0, 2] * c + m[0, 3]
        y = m[1, 0] * a + m[1, 1] * b + m[1, 2] * c + m[1, 3]
        z = m[2, 0] * a + m[2, 1] * b + m[2, 2] * c + m[2, 3]
        no_return = a == 0 and b == 0 and c == 0
        on_body = -rear < x < front and abs(y) < half_width
        if math.isfinite(x + y + z) and not (no_return or on_body):
            kept[count, 0], kept[count, 1], kept[count, 2] = x, y, z
            count += 1
    return kept[:count]
