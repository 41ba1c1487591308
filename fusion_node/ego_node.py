"""The node that publishes where the car is and how it moves."""

import math

import numpy as np
import pymap3d

from fusion_node.ego_filter import ODOM_DRIFT, YAW, EgoFilter
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import BASE_LINK, MAP, ODOM, Mounts, planar_rotation, yaw_quaternion
from guardian_core.motion import fix_message, planar_twist
from guardian_core.node import Health, Node, NoParameters, Output, on
from guardian_core.stamps import seconds, stamp_at

PUBLISH_PERIOD = 0.019  # s: 50 Hz from a 100 Hz IMU, with room for jitter
LONGEST_GAP = 1.0  # s without the IMU, after which the filter starts again
USABLE_SPEED_SIGMA = 1.5  # m/s; nothing is published while the speed is less certain than this
CREEPING = 1.0  # m/s; any faster, and a fix that has not changed is a stuck receiver
YAW_RATE_VARIANCE = 0.005**2
UNOBSERVED = 1e6  # the variance that ROS gives to what a planar filter does not estimate


class EgoNode(Node[NoParameters]):
    """Fuses IMU, wheel speed and GNSS. `map` is east-north-up about the first fix."""

    odometry = Output(topics.ODOMETRY)
    fix = Output(topics.FILTERED_FIX)
    transforms = Output(topics.TF)

    def __init__(self, parameters: NoParameters) -> None:
        super().__init__(parameters)
        self._filter = EgoFilter()
        self._mounts = Mounts()
        self._origin: tuple[float, float, float] | None = None
        self._last_position = (math.nan,) * 3
        self._published = -math.inf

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
        if abs(time - self._filter.time) > LONGEST_GAP:
            odom, self._filter, self._published = self._filter.odom, EgoFilter(), -math.inf
            self._filter.odom = odom
        self._filter.predict(time, imu.angular_velocity.z, imu.linear_acceleration.x)
        if time - self._published >= PUBLISH_PERIOD and self._knows_speed():
            self._published = time
            self._publish(imu.header.stamp)

    @on(topics.VEHICLE_STATE)
    def handle_vehicle(self, vehicle: msg.VehicleState) -> None:
        if math.isfinite(vehicle.speed):
            self._filter.observe_speed(vehicle.speed)

    @on(topics.VELOCITY)
    def handle_velocity(self, velocity: msg.TwistStamped) -> None:
        self._filter.observe_speed(velocity.twist.linear.x)

    @on(topics.FIX)
    def handle_fix(self, fix: msg.NavSatFix) -> None:
        ego, time = self._filter, seconds(fix.header.stamp)
        if not abs(time - ego.time) < LONGEST_GAP:
            return
        position = fix.latitude, fix.longitude, fix.altitude
        frozen, self._last_position = position == self._last_position, position
        if frozen and abs(ego.speed) > CREEPING:
            return
        self._origin = self._origin or position
        east, north, up = pymap3d.geodetic2enu(*position, *self._origin)
        mount = self._mounts.to_base(fix.header.frame_id)
        antenna = np.zeros(3) if mount is None else mount[:3, 3]
        variance = max(fix.position_covariance[0], fix.position_covariance[4])
        ego.observe_position(time, np.array([east, north]), variance, antenna[:2])
        if ego.located:
            place = pymap3d.enu2geodetic(*ego.state[:2], up - antenna[2], *self._origin)
            header = msg.Header(stamp_at(ego.time), BASE_LINK)
            self.fix.publish(fix_message(header, place, ego.covariance[:2, :2]))

    def health(self) -> Health:
        if not self._knows_speed():
            return Health(msg.DiagnosticStatus.WARN, "the speed is not known")
        return Health(values={"speed_sigma": math.sqrt(self._filter.speed_variance)})

    def _knows_speed(self) -> bool:
        return self._filter.speed_variance < USABLE_SPEED_SIGMA**2

    def _publish(self, stamp: msg.Time) -> None:
        ego = self._filter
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
