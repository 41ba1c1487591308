"""The node that finds the car in a map."""

import math
from pathlib import Path

import numpy as np

from fusion_node.map.matching import Match, refine, search, thinned
from fusion_node.map.store import Map
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.clouds import cloud_message, cloud_points
from guardian_core.frames import MAP, planar_pose, quaternion_yaw, yaw_quaternion
from guardian_core.node import Health, Node, NoParameters, Output, on
from guardian_core.numeric import Floats
from guardian_core.odometry import RecentMotion
from guardian_core.stamps import header_at, seconds

THINNING = 0.5  # m
LEAST_AGREEMENT, LEAST_SUPPORT = 0.35, 30
PATIENCE = 1.0  # s of poor matches that odometry bridges, before the match counts as lost
SEARCH_PERIOD = 0.3  # s
SEARCH_RADIUS, SEARCH_TURN = 5.0, 0.09  # m and rad: what GNSS may be out by
OFF_THE_MAP = 30.0  # m from the corridor


def is_good(match: Match) -> bool:
    return match.agreement >= LEAST_AGREEMENT and match.support >= LEAST_SUPPORT


class LocaliserNode(Node[NoParameters]):
    """Follows the car from scan to scan, and searches round the ego filter's pose when it is lost.

    Without GNSS it searches round the start of the map.
    """

    pose = Output(topics.MAP_POSE)
    corridor = Output(topics.MAP_CORRIDOR)

    def __init__(self, parameters: NoParameters, folder: Path) -> None:
        super().__init__(parameters)
        self._map = Map.load(folder)
        self._motion = RecentMotion()
        self._odom_in_map: Floats | None = None
        self._rough_odom_in_map = None if self._map.info.origin else self._map.corridor[0]
        self._matched = self._searched = -math.inf
        self._agreement = math.nan

    def warm_up(self) -> None:
        cloud = cloud_message(msg.Header(msg.Time(0, 0), ""), np.ones((2, 3)))
        search(self._map.voxels, thinned(cloud_points(cloud), THINNING), np.eye(4), 0.0, 0.0)

    def start(self) -> None:
        header = header_at(self.now, MAP)
        self.corridor.publish(
            msg.Path(header, [msg.PoseStamped(header, _planar(it)) for it in self._map.corridor])
        )

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._motion.add(odometry)

    @on(topics.TF)
    def handle_transforms(self, message: msg.TFMessage) -> None:
        for link in message.transforms:
            if link.header.frame_id == MAP:
                place = link.transform.translation
                self._rough_odom_in_map = planar_pose(
                    place.x, place.y, quaternion_yaw(link.transform.rotation)
                )

    @on(topics.POINTS)
    def handle_cloud(self, cloud: msg.PointCloud2) -> None:
        time = seconds(cloud.header.stamp)
        motion = self._motion.at(time)
        match = motion and self._match(
            thinned(cloud_points(cloud), THINNING), motion.matrix(), time
        )
        if not (motion and match):
            return
        self._agreement = match.agreement
        if is_good(match):
            self._matched, self._odom_in_map = time, match.pose @ np.linalg.inv(motion.matrix())
            covariance = np.zeros((6, 6))
            covariance[np.ix_([0, 1, 5], [0, 1, 5])] = match.covariance
            estimate = msg.PoseWithCovariance(_planar(match.pose), covariance.ravel())
            self.pose.publish(
                msg.PoseWithCovarianceStamped(msg.Header(cloud.header.stamp, MAP), estimate)
            )

    def health(self) -> Health:
        values = {"agreement": self._agreement}
        if abs(self.now - self._matched) < PATIENCE:
            return Health(values=values)
        message = (
            "the match with the map is lost"
            if self._odom_in_map is not None
            else "not found in the map yet"
        )
        return Health(msg.DiagnosticStatus.WARN, message, values)

    def _match(self, points: Floats, in_odom: Floats, time: float) -> Match | None:
        if self._odom_in_map is not None and abs(time - self._matched) < PATIENCE:
            return refine(self._map.voxels, points, self._odom_in_map @ in_odom)
        if self._rough_odom_in_map is None or abs(time - self._searched) < SEARCH_PERIOD:
            return None
        self._searched, rough = time, self._rough_odom_in_map @ in_odom
        # The filter is planar: height and tilt come from where the mapping drive passed nearest.
        distances = np.linalg.norm(self._map.corridor[:, :2, 3] - rough[:2, 3], axis=1)
        if distances.min() > OFF_THE_MAP:
            return None
        passed = self._map.corridor[distances.argmin()]
        guess = passed @ planar_pose(0.0, 0.0, _yaw(rough) - _yaw(passed))
        guess[:2, 3] = rough[:2, 3]
        return search(self._map.voxels, points, guess, SEARCH_RADIUS, SEARCH_TURN)


def _yaw(pose: Floats) -> float:
    return math.atan2(pose[1, 0], pose[0, 0])


def _planar(pose: Floats) -> msg.Pose:
    return msg.Pose(msg.Point(pose[0, 3], pose[1, 3], 0.0), yaw_quaternion(_yaw(pose)))
