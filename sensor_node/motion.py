"""The sensors of the car's own motion: IMU, GNSS and wheels."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK
from guardian_core.motion import fix_message, imu_message, velocity_message
from guardian_core.node import Output, on
from guardian_core.numeric import GRAVITY, Floats, all_finite
from guardian_core.stamps import seconds
from sensor_node.stream import SensorNode, SensorParameters

UNSTATED_FIX_SIGMA = 2.5  # m: a consumer receiver under an open sky
CREEPING = 1.0  # m/s; any faster, and a fix that has not changed is a stuck receiver
FASTEST_TURN = 4.0  # rad/s; not even a spinning car turns faster
GRAVITY_SAMPLES = 50  # averaged, to see through bumps


class ImuNode(SensorNode):
    """Turns readings to base_link's axes. An IMU with no mounting is taken to share them."""

    imu = Output(topics.IMU)

    def __init__(self, parameters: SensorParameters) -> None:
        super().__init__(parameters)
        self._scales = np.array([[parameters.gyro_scale], [parameters.accelerometer_scale]])
        self._gravity, self._samples = np.zeros(3), 0

    @on(topics.RAW_IMU)
    def handle_imu(self, imu: msg.Imu) -> None:
        with self.checking(imu.header) as stream:
            header = msg.Header(stream.checked_stamp(imu.header.stamp, self.now), BASE_LINK)
            w, a = imu.angular_velocity, imu.linear_acceleration
            if not all_finite(w.x, w.y, w.z, a.x, a.y, a.z):
                raise InputError("a reading is not finite")
            reading = np.array([(w.x, w.y, w.z), (a.x, a.y, a.z)]) * self._scales
            stream.check_not_frozen(reading)
            mounting = self.mounts.to_base(imu.header.frame_id)
            rates, force = reading if mounting is None else reading @ mounting[:3, :3].T
            self._check_gravity(force)
            if abs(rates[2]) > FASTEST_TURN:
                raise InputError("the rates look like degrees per second; set sensors.gyro_scale")
            self.imu.publish(imu_message(header, rates, force))

    def _check_gravity(self, force: Floats) -> None:
        self._samples = min(self._samples + 1, GRAVITY_SAMPLES)
        self._gravity += (force - self._gravity) / self._samples
        forward, left, up = self._gravity.tolist()
        if not 0.5 * GRAVITY < math.hypot(forward, left, up) < 2 * GRAVITY:
            raise InputError("gravity does not read as 9.8 m/s^2; set sensors.accelerometer_scale")
        if up < 0.5 * GRAVITY:
            raise InputError(
                "gravity shows that its z axis is not up; give its mounting in the rig file"
            )


class GnssNode(SensorNode):
    """Passes on real fixes, each with a covariance. They stay in the antenna's frame."""

    fix = Output(topics.FIX)

    def __init__(self, parameters: SensorParameters) -> None:
        super().__init__(parameters)
        self._moving = False

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._moving = abs(odometry.twist.twist.linear.x) > CREEPING

    @on(topics.RAW_FIX)
    def handle_fix(self, fix: msg.NavSatFix) -> None:
        with self.checking(fix.header) as stream:
            header = msg.Header(
                stream.checked_stamp(fix.header.stamp, self.now), fix.header.frame_id
            )
            on_earth = abs(fix.latitude) <= 90 and abs(fix.longitude) <= 180
            if fix.status.status < msg.NavSatStatus.STATUS_FIX or not on_earth:
                raise InputError("no fix")
            if self._moving:
                stream.check_not_frozen(np.array([fix.latitude, fix.longitude]))
            covariance = fix.position_covariance.reshape(3, 3)[:2, :2]
            stated = fix.position_covariance_type != msg.NavSatFix.COVARIANCE_TYPE_UNKNOWN
            if not (stated and np.isfinite(covariance).all() and covariance.diagonal().min() > 0):
                covariance = UNSTATED_FIX_SIGMA**2 * np.eye(2)
            altitude = fix.altitude if all_finite(fix.altitude) else 0.0
            self.fix.publish(
                fix_message(header, (fix.latitude, fix.longitude, altitude), covariance)
            )


class WheelJoints:
    def __init__(self, parameters: SensorParameters) -> None:
        self._named, self._radius = parameters.wheel_joints, parameters.wheel_radius
        self._last_travel: tuple[float, float] | None = None

    def speed(self, joints: msg.JointState, time: float) -> float | None:
        wheels = [
            i
            for i, name in enumerate(joints.name)
            if (name in self._named if self._named else "rear" in name.lower())
        ]
        if not wheels or len(joints.name) not in (len(joints.velocity), len(joints.position)):
            raise InputError(
                f"no wheel among the joints {', '.join(joints.name)}; set sensors.wheel_joints"
            )
        if len(joints.velocity) == len(joints.name):
            return self._radius * float(joints.velocity[wheels].mean())
        travel = self._radius * float(joints.position[wheels].mean())
        last, self._last_travel = self._last_travel, (time, travel)
        return last and (travel - last[1]) / (time - last[0])


class VelocityNode(SensorNode):
    """Forward speed, from wheels that are not on the CAN bus."""

    velocity = Output(topics.VELOCITY)

    def __init__(self, parameters: SensorParameters) -> None:
        super().__init__(parameters)
        self._joints = WheelJoints(parameters)

    @on(topics.RAW_VELOCITY)
    def handle_velocity(self, velocity: msg.TwistStamped) -> None:
        with self.checking(velocity.header) as stream:
            self._pass_on(
                stream.checked_stamp(velocity.header.stamp, self.now), velocity.twist.linear.x
            )

    @on(topics.RAW_WHEEL_ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        with self.checking(odometry.header) as stream:
            self._pass_on(
                stream.checked_stamp(odometry.header.stamp, self.now), odometry.twist.twist.linear.x
            )

    @on(topics.RAW_WHEEL_JOINTS)
    def handle_joints(self, joints: msg.JointState) -> None:
        with self.checking(joints.header) as stream:
            stamp = stream.checked_stamp(joints.header.stamp, self.now)
            if (speed := self._joints.speed(joints, seconds(stamp))) is not None:
                self._pass_on(stamp, speed)

    def _pass_on(self, stamp: msg.Time, speed: float) -> None:
        if not math.isfinite(speed):
            raise InputError("a reading is not finite")
        speed *= self.parameters.wheel_scale
        self.velocity.publish(velocity_message(msg.Header(stamp, BASE_LINK), speed))
