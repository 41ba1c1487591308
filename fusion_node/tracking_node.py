"""The node that turns obstacles into tracks."""

import math
from collections import deque

import numpy as np

from fusion_node.tracker import POSITION_SIGMA, PUBLISHED, YAW, Tracker
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import planar_rotation, quaternion_yaw, wrap_angle
from guardian_core.node import Node, NoParameters, Output, on
from guardian_core.numeric import Floats
from guardian_core.stamps import seconds

LONGEST_EXTRAPOLATION = 0.25  # s from the nearest odometry to a scan
LONGEST_GAP = 1.0  # s between scans, after which old tracks say nothing
_STRUCTURE_COVARIANCE = np.diag([POSITION_SIGMA**2] * 2 + [0.0] * 2).reshape(-1)


class TrackingNode(Node[NoParameters]):
    """Tracks in `odom`, so that velocities are over the ground, and publishes in base_link."""

    tracks = Output(topics.TRACKS)

    def __init__(self, parameters: NoParameters) -> None:
        super().__init__(parameters)
        self._tracker = Tracker()
        self._odometry: deque[msg.Odometry] = deque(maxlen=30)
        self._last_scan = -math.inf

    def warm_up(self) -> None:
        Tracker().update(np.ones((1, 7)), 0.1)

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._odometry.append(odometry)

    @on(topics.OBSTACLES)
    def handle_obstacles(self, scan: msg.ObstacleArray) -> None:
        time = seconds(scan.header.stamp)
        pose = self._pose_at(time)
        if pose is None:
            return
        position, yaw = pose
        rotation = planar_rotation(yaw)
        movable = [it for it in scan.obstacles if not it.structure]
        rows = [(it.x, it.y, it.yaw, it.length, it.width, it.height, it.points) for it in movable]
        boxes = np.array(rows, dtype=float).reshape(-1, 7)
        boxes[:, :2] = boxes[:, :2] @ rotation.T + position
        boxes[:, YAW] += yaw

        dt, self._last_scan = time - self._last_scan, time
        if not 0 < dt < LONGEST_GAP:
            self._tracker.tracks, dt = self._tracker.tracks[:0], 0.0
        self._tracker.update(boxes, dt)

        known = self._tracker.tracks[self._tracker.tracks["existence"] > PUBLISHED]
        known["box"][:, :2] = (known["box"][:, :2] - position) @ rotation
        known["box"][:, YAW] -= yaw
        known["velocity"] = known["velocity"] @ rotation
        structures = [_structure(it) for it in scan.obstacles if it.structure]
        self.tracks.publish(msg.TrackArray(scan.header, _track_messages(known) + structures))

    def _pose_at(self, time: float) -> tuple[Floats, float] | None:
        ages = [time - seconds(odometry.header.stamp) for odometry in self._odometry]
        age = min(ages, key=abs, default=math.inf)
        if abs(age) > LONGEST_EXTRAPOLATION:
            return None
        nearest = self._odometry[ages.index(age)]
        pose, twist = nearest.pose.pose, nearest.twist.twist
        yaw = quaternion_yaw(pose.orientation)
        travel = twist.linear.x * age * planar_rotation(yaw)[:, 0]
        return np.array([pose.position.x, pose.position.y]) + travel, yaw + twist.angular.z * age


def _track_messages(tracks: np.typing.NDArray[np.void]) -> list[msg.Track]:
    covariances = np.kron(tracks["covariance"], np.eye(2)).reshape(-1, 16)
    columns = (tracks[name].tolist() for name in ("id", "box", "velocity", "existence"))
    messages = []
    for number, box, (vx, vy), existence, covariance in zip(*columns, covariances, strict=True):
        x, y, yaw, length, width, height, _ = box
        label = _label(length, height, math.hypot(vx, vy))
        shape = (wrap_angle(yaw), vx, vy, length, width, height)
        messages.append(msg.Track(number, x, y, *shape, covariance, existence, label))
    return messages


def _structure(it: msg.Obstacle) -> msg.Track:
    """A piece of a wall is certain and still, and has no identity: pieces are cut anew each scan."""
    shape = (it.yaw, 0.0, 0.0, it.length, it.width, it.height)
    return msg.Track(0, it.x, it.y, *shape, _STRUCTURE_COVARIANCE, 1.0, "structure")


def _label(length: float, height: float, speed: float) -> str:
    if 1.0 < height < 2.1 and length < 2.2 and speed > 2.5 and length < 1.2 * height - 0.4:
        return "cyclist"
    if 1.0 < height < 2.1 and length < 1.0:
        return "pedestrian"
    return "vehicle" if height > 0.9 and length > 1.4 else "unknown"
