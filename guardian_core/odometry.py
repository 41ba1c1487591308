"""Where the car was a moment ago, for nodes that handle measurements from that moment."""

import math
from collections import deque
from typing import NamedTuple

from guardian_core import messages as msg
from guardian_core.frames import planar_pose, quaternion_yaw
from guardian_core.numeric import Floats
from guardian_core.stamps import seconds

LONGEST_EXTRAPOLATION = 0.25  # s


class Motion(NamedTuple):
    """The pose in `odom`, and how it is changing."""

    x: float
    y: float
    yaw: float
    speed: float
    yaw_rate: float

    def matrix(self) -> Floats:
        return planar_pose(self.x, self.y, self.yaw)


class RecentMotion:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, msg.Odometry]] = deque(maxlen=25)

    def add(self, odometry: msg.Odometry) -> None:
        self._recent.append((seconds(odometry.header.stamp), odometry))

    def at(self, time: float) -> Motion | None:
        """None if there is no odometry near that time."""
        stamp, nearest = min(
            self._recent, key=lambda it: abs(it[0] - time), default=(math.inf, None)
        )
        if nearest is None or abs(age := time - stamp) > LONGEST_EXTRAPOLATION:
            return None
        pose, twist = nearest.pose.pose, nearest.twist.twist
        speed, yaw_rate, yaw = twist.linear.x, twist.angular.z, quaternion_yaw(pose.orientation)
        course, travel = yaw + yaw_rate * age / 2, speed * age
        x, y = (
            pose.position.x + travel * math.cos(course),
            pose.position.y + travel * math.sin(course),
        )
        return Motion(x, y, yaw + yaw_rate * age, speed, yaw_rate)
