"""The node that publishes where the car is and how it moves."""

import math
from pathlib import Path

import numpy as np
import pymap3d

from fusion_node.ego_filter import FIX_DELAY, GYRO_BIAS, ODOM_DRIFT, WHEEL_SCALE, YAW, EgoFilter
from fusion_node.gyro_check import GyroCheck
from fusion_node.map.store import MapInfo
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import (
    BASE_LINK,
    MAP,
    ODOM,
    Mounts,
    planar_rotation,
    quaternion_yaw,
    yaw_quaternion,
)
from guardian_core.motion import fix_message, planar_twist
from guardian_core.node import Health, Node, NoParameters, Output, on
from guardian_core.numeric import Floats
from guardian_core.stamps import seconds

PUBLISH_PERIOD = 0.019  # s: 50 Hz from a 100 Hz IMU, with room for jitter
LONGEST_GAP = 1.0  # s without the IMU, after which the filter starts again
USABLE_SPEED_SIGMA = 1.5  # m/s; nothing is published while the speed is less certain than this
FIX_PERIOD = 0.095  # s
YAW_RATE_VARIANCE = 0.005**2
UNOBSERVED = 1e6  # the variance that ROS gives to what a planar filter does not estimate


class EgoNode(Node[NoParameters]):
    """Fuses IMU, wheel speed, GNSS and map matching.

    The `map` frame is east-north-up about the map's origin or, with no map, about the first fix.
    """

    odometry = Output(topics.ODOMETRY)
    fix = Output(topics.FILTERED_FIX)
    transforms = Output(topics.TF)
    origin = Output(topics.MAP_ORIGIN)

    def __init__(self, parameters: NoParameters, map_folder: Path | None = None) -> None:
        super().__init__(parameters)
        self.filter = EgoFilter()
        self._gyro_check, self._mounts = GyroCheck(), Mounts()
        self._origin = MapInfo.load(map_folder).origin if map_folder else None
        self._uses_gnss = bool(
            self._origin or not map_folder
        )  # a map made without it is not on Earth
        self._antenna_frame: str | None = None
        self._antenna_height = 0.0
        self._antenna: Floats = np.zeros(2)
        self._published = self._fix_published = -math.inf

    def warm_up(self) -> None:
        scratch = EgoFilter()
        scratch.predict(0.0, 0.0, 0.0)
        scratch.observe_speed(0.0)

    @on(topics.TF_STATIC)
    def handle_mountings(self, message: msg.TFMessage) -> None:
        self._mounts.add(message)

    @on(topics.IMU)
    def handle_imu(self, imu: msg.Imu) -> None:
        time = seconds(imu.header.stamp)
        if abs(time - self.filter.time) > LONGEST_GAP:
            odom, self.filter = self.filter.odom, EgoFilter()
            self.filter.odom = odom
        self.filter.predict(time, imu.angular_velocity.z, imu.linear_acceleration.x)
        if self._gyro_check.problem or not self._knows_speed():
            return
        if abs(time - self._published) >= PUBLISH_PERIOD:
            self._published = time
            self._publish(imu.header.stamp)
        if self._origin and self.filter.located and abs(time - self._fix_published) >= FIX_PERIOD:
            self._fix_published = time
            self._publish_fix(imu.header.stamp, self._origin)

    @on(topics.VEHICLE_STATE)
    def handle_vehicle(self, vehicle: msg.VehicleState) -> None:
        if math.isfinite(vehicle.speed):
            self.filter.observe_speed(vehicle.speed)

    @on(topics.VELOCITY)
    def handle_velocity(self, velocity: msg.TwistStamped) -> None:
        self.filter.observe_speed(velocity.twist.linear.x)

    @on(topics.FIX)
    def handle_fix(self, fix: msg.NavSatFix) -> None:
        ego, time = self.filter, seconds(fix.header.stamp)
        if not (self._uses_gnss and abs(time - ego.time) < LONGEST_GAP):
            return
        position = fix.latitude, fix.longitude, fix.altitude
        if self._antenna_frame is None:
            self._origin = self._origin or position
            header = msg.Header(fix.header.stamp, MAP)
            self.origin.publish(fix_message(header, self._origin, np.zeros((2, 2))))
        assert self._origin
        east, north, self._antenna_height = pymap3d.geodetic2enu(*position, *self._origin)
        mount = self._mounts.to_base(fix.header.frame_id)
        self._antenna_frame, self._antenna = (
            fix.header.frame_id,
            np.zeros(2) if mount is None else mount[:2, 3],
        )
        sigma = math.sqrt(max(fix.position_covariance[0], fix.position_covariance[4]))
        self._gyro_check.add(time, np.array([east, north]), ego.odom[2])
        ego.observe_fix(time, np.array([east, north]), sigma, self._antenna)

    @on(topics.MAP_POSE)
    def handle_map_pose(self, match: msg.PoseWithCovarianceStamped) -> None:
        pose, time = match.pose.pose, seconds(match.header.stamp)
        if abs(time - self.filter.time) < LONGEST_GAP:
            planar = np.array([pose.position.x, pose.position.y, quaternion_yaw(pose.orientation)])
            covariance = match.pose.covariance.reshape(6, 6)[np.ix_([0, 1, 5], [0, 1, 5])]
            self.filter.observe_pose(time, planar, covariance)

    def health(self) -> Health:
        if problem := self._gyro_check.problem:
            return Health(msg.DiagnosticStatus.ERROR, problem)
        if not self._knows_speed():
            return Health(msg.DiagnosticStatus.WARN, "the speed is not known")
        estimates = {"gyro_bias": GYRO_BIAS, "wheel_scale": WHEEL_SCALE, "gnss_delay_s": FIX_DELAY}
        return Health(values={name: self.filter.state[index] for name, index in estimates.items()})

    def _publish_fix(self, stamp: msg.Time, origin: tuple[float, float, float]) -> None:
        """Of the antenna, so that it can be compared with the receiver's own."""
        ego = self.filter
        east, north = ego.state[:2] + planar_rotation(ego.state[YAW]) @ self._antenna
        place = pymap3d.enu2geodetic(east, north, self._antenna_height, *origin)
        self.fix.publish(
            fix_message(
                msg.Header(stamp, self._antenna_frame or BASE_LINK), place, ego.covariance[:2, :2]
            )
        )

    def _knows_speed(self) -> bool:
        return self.filter.speed_variance < USABLE_SPEED_SIGMA**2

    def _publish(self, stamp: msg.Time) -> None:
        ego = self.filter
        x, y, yaw = ego.odom.tolist()
        pose_covariance, twist_covariance = np.zeros((2, 36))
        along, across, turned = ODOM_DRIFT * ego.travelled
        pose_covariance[::7] = along, across, UNOBSERVED, UNOBSERVED, UNOBSERVED, turned
        twist_covariance[::7] = ego.speed_variance, *[UNOBSERVED] * 4, YAW_RATE_VARIANCE
        pose = msg.Pose(msg.Point(x, y, 0.0), yaw_quaternion(yaw))
        self.odometry.publish(
            msg.Odometry(
                msg.Header(stamp, ODOM),
                BASE_LINK,
                msg.PoseWithCovariance(pose, pose_covariance),
                msg.TwistWithCovariance(planar_twist(ego.speed, ego.yaw_rate), twist_covariance),
            )
        )
        links = [_link(stamp, ODOM, BASE_LINK, x, y, yaw)]
        if ego.located:
            turn = ego.state[YAW] - yaw
            east, north = ego.state[:2] - planar_rotation(turn) @ ego.odom[:2]
            links.append(_link(stamp, MAP, ODOM, east, north, turn))
        self.transforms.publish(msg.TFMessage(links))


def _link(
    stamp: msg.Time, parent: str, child: str, x: float, y: float, yaw: float
) -> msg.TransformStamped:
    transform = msg.Transform(msg.Vector3(x, y, 0.0), yaw_quaternion(yaw))
    return msg.TransformStamped(msg.Header(stamp, parent), child, transform)
