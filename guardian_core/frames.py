"""Coordinate frames (REP 105) and rigid transforms as 4x4 matrices."""

import math

import numpy as np
from scipy.spatial.transform import Rotation

from guardian_core import messages as msg
from guardian_core.numeric import Floats
from guardian_core.stamps import header_at

MAP = "map"
ODOM = "odom"
BASE_LINK = "base_link"
"""On the ground below the middle of the rear axle: x forward, y left, z up."""

OPTICAL_AXES = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])
"""Takes a camera's optical axes (x right, y down, z forward) to forward, left and up."""


def rigid(rotation: Floats, translation: Floats | tuple[float, float, float]) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = rotation
    matrix[:3, 3] = translation
    return matrix


def planar_rotation(yaw: float) -> Floats:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin], [sin, cos]])


def planar_pose(x: float, y: float, yaw: float) -> Floats:
    matrix = np.eye(4)
    matrix[:2, :2] = planar_rotation(yaw)
    matrix[:2, 3] = x, y
    return matrix


def wrap_angle(angle: float) -> float:
    return math.remainder(angle, math.tau)


def yaw_quaternion(yaw: float) -> msg.Quaternion:
    return msg.Quaternion(0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))


def quaternion_yaw(q: msg.Quaternion) -> float:
    return math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y**2 + q.z**2))


def planar_transform(it: msg.Transform) -> Floats:
    return planar_pose(it.translation.x, it.translation.y, quaternion_yaw(it.rotation))


def transform_message(header: msg.Header, child: str, matrix: Floats) -> msg.TransformStamped:
    rotation = msg.Quaternion(*Rotation.from_matrix(matrix[:3, :3]).as_quat())
    return msg.TransformStamped(header, child, msg.Transform(msg.Vector3(*matrix[:3, 3]), rotation))


class Mounts:
    """Where each sensor sits on the car, gathered from `/tf_static`."""

    def __init__(self) -> None:
        self._links: dict[str, dict[str, Floats]] = {}
        self._to_base: dict[str, Floats] = {BASE_LINK: np.eye(4)}

    def add(self, message: msg.TFMessage) -> None:
        for link in message.transforms:
            t, q = link.transform.translation, link.transform.rotation
            quaternion = np.array([q.x, q.y, q.z, q.w])
            if not (np.isfinite([t.x, t.y, t.z, *quaternion]).all() and quaternion.any()):
                continue
            matrix = rigid(Rotation.from_quat(quaternion).as_matrix(), (t.x, t.y, t.z))
            parent, child = link.header.frame_id.lstrip("/"), link.child_frame_id.lstrip("/")
            self._links.setdefault(parent, {})[child] = matrix
            self._links.setdefault(child, {})[parent] = np.linalg.inv(matrix)
        self._to_base = {BASE_LINK: np.eye(4)}
        frontier = [BASE_LINK]
        for frame in frontier:
            for neighbour, matrix in self._links.get(frame, {}).items():
                if neighbour not in self._to_base:
                    self._to_base[neighbour] = self._to_base[frame] @ matrix
                    frontier.append(neighbour)

    def to_base(self, frame: str) -> Floats | None:
        """The transform of points in `frame` to base_link, or None where nothing links them."""
        return self._to_base.get(frame.lstrip("/"))


def mounting_message(time: float, to_base: dict[str, Floats]) -> msg.TFMessage:
    """What `/tf_static` carries for sensors with these transforms to base_link."""
    header = header_at(time, BASE_LINK)
    return msg.TFMessage([transform_message(header, *link) for link in to_base.items()])
