"""The sensors of the car's own motion: IMU, GNSS and speed."""

import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK
from guardian_core.motion import fix_message, imu_message, velocity_message
from guardian_core.node import Output, on
from guardian_core.numeric import all_finite
from sensor_node.stream import SensorNode

UNSTATED_FIX_SIGMA = 2.5  # m: a consumer receiver under an open sky


class ImuNode(SensorNode):
    """Turns readings to base_link's axes."""

    imu = Output(topics.IMU)

    @on(topics.RAW_IMU)
    def handle_imu(self, imu: msg.Imu) -> None:
        with self.checking():
            header = msg.Header(self.checked_stamp(imu.header), BASE_LINK)
            w, a = imu.angular_velocity, imu.linear_acceleration
            if not all_finite(w.x, w.y, w.z, a.x, a.y, a.z):
                raise InputError("a reading is not finite")
            reading = np.array([(w.x, w.y, w.z), (a.x, a.y, a.z)])
            self.check_not_frozen(reading)
            rates, force = reading @ self.mounting(imu.header.frame_id)[:3, :3].T
            self.imu.publish(imu_message(header, rates, force))


class GnssNode(SensorNode):
    """Passes on real fixes, each with a covariance. They stay in the antenna's frame."""

    fix = Output(topics.FIX)

    @on(topics.RAW_FIX)
    def handle_fix(self, fix: msg.NavSatFix) -> None:
        with self.checking():
            header = msg.Header(self.checked_stamp(fix.header), fix.header.frame_id)
            on_earth = abs(fix.latitude) <= 90 and abs(fix.longitude) <= 180
            if fix.status.status < msg.NavSatStatus.STATUS_FIX or not on_earth:
                raise InputError("no fix")
            covariance = fix.position_covariance.reshape(3, 3)[:2, :2]
            stated = fix.position_covariance_type != msg.NavSatFix.COVARIANCE_TYPE_UNKNOWN
            if not (stated and np.isfinite(covariance).all() and covariance.diagonal().min() > 0):
                covariance = UNSTATED_FIX_SIGMA**2 * np.eye(2)
            altitude = fix.altitude if all_finite(fix.altitude) else 0.0
            self.fix.publish(
                fix_message(header, (fix.latitude, fix.longitude, altitude), covariance)
            )


class VelocityNode(SensorNode):
    """Forward speed, for recordings that have no CAN bus."""

    velocity = Output(topics.VELOCITY)

    @on(topics.RAW_VELOCITY)
    def handle_velocity(self, velocity: msg.TwistStamped) -> None:
        with self.checking():
            header = msg.Header(self.checked_stamp(velocity.header), BASE_LINK)
            if not all_finite(velocity.twist.linear.x):
                raise InputError("a reading is not finite")
            self.velocity.publish(velocity_message(header, velocity.twist.linear.x))
