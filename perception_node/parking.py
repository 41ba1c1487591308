"""Distance zones and parking spaces, from ultrasound and the planar scanners."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.car import Body
from guardian_core.clouds import cloud_points
from guardian_core.node import Node, NoParameters, Output, on
from guardian_core.numeric import KMH, Floats
from guardian_core.stamps import seconds

ZONE_DEPTH = 2.5  # m
SPACE_DEPTH = 2.0  # m beside the car, in which parked cars are looked for
MANOEUVRING_ROOM, LONGEST_SPACE = 1.2, 15.0  # m more than the car, and m that is just open road
SEARCHING_SPEED, SEARCHING_CURVATURE = 30 * KMH, 0.02  # m/s and 1/m, at most
LONGEST_BLINK = 0.3  # s without points, in which a space could have hidden something
NOTICE_TIME = 2.0  # s


def zones(points: Floats, body: Body) -> list[msg.ParkingZone]:
    """Of `points` (N, 2) in base_link."""
    x, y = points.T
    ends = np.where(x > 0, x - body.front, -x - body.rear).clip(0)
    sides = (np.abs(y) - body.width / 2).clip(0)
    distances = np.hypot(ends, sides)
    nearest: dict[str, msg.ParkingZone] = {}
    for i in sorted(np.flatnonzero(distances < ZONE_DEPTH), key=distances.__getitem__):
        end, side = "front" if x[i] > 0 else "rear", "left" if y[i] > 0 else "right"
        if sides[i]:
            name = f"{end} {side} corner" if ends[i] else f"{side} side"
        else:
            name = end if abs(y[i]) < body.width / 6 else f"{end} {side}"
        if name not in nearest:
            nearest[name] = msg.ParkingZone(name, *map(float, (distances[i], x[i], y[i])))
    return list(nearest.values())


class ParkingNode(Node[NoParameters]):
    parking = Output(topics.PARKING)

    def __init__(self, parameters: NoParameters, body: Body) -> None:
        super().__init__(parameters)
        self._body = body
        self._speed = self._yaw_rate = self._travelled = 0.0
        self._time = self._found_at = -math.inf
        self._taken_until: dict[int, float] = {}
        """For each side, how far along the drive the last parked thing reached."""
        self._space = 0.0, 0

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._speed, self._yaw_rate = odometry.twist.twist.linear.x, odometry.twist.twist.angular.z

    @on(topics.NEAR_POINTS)
    def handle_points(self, cloud: msg.PointCloud2) -> None:
        points, time = cloud_points(cloud)[:, :2], seconds(cloud.header.stamp)
        dt, self._time = time - self._time, time
        straight = abs(self._yaw_rate) < SEARCHING_CURVATURE * max(self._speed, 1.0)
        if 0 < dt < LONGEST_BLINK and 0 <= self._speed < SEARCHING_SPEED and straight:
            self._travelled += self._speed * dt
            for side in (1, -1):
                self._look_for_space(points, side)
        else:
            self._taken_until.clear()
        space = self._space if time - self._found_at < NOTICE_TIME else (0.0, 0)
        self.parking.publish(msg.Parking(cloud.header, zones(points, self._body), *space))

    def _look_for_space(self, points: Floats, side: int) -> None:
        body, (x, y) = self._body, points.T
        beside = side * y - body.width / 2
        alongside = (beside > 0) & (beside < SPACE_DEPTH) & (x > -body.rear) & (x < body.front)
        for place in np.sort(self._travelled + x[alongside]).tolist():
            last = self._taken_until.get(side, place)
            if body.front + body.rear + MANOEUVRING_ROOM < place - last < LONGEST_SPACE:
                self._space, self._found_at = (place - last, side), self._time
            self._taken_until[side] = max(last, place)
