"""Messages of the motion sensors, made from plain numbers."""

import numpy as np

from guardian_core import messages as msg
from guardian_core.numeric import Floats

_NO_ORIENTATION = np.array([-1.0, *[0.0] * 8])  # as sensor_msgs/Imu prescribes
_UNKNOWN = np.zeros(9)


def imu_message(header: msg.Header, rates: Floats, specific_force: Floats) -> msg.Imu:
    """From angular rates (3,) in rad/s and what the accelerometers read (3,) in m/s^2."""
    return msg.Imu(
        header=header,
        orientation=msg.Quaternion(0.0, 0.0, 0.0, 1.0),
        orientation_covariance=_NO_ORIENTATION,
        angular_velocity=msg.Vector3(*rates.tolist()),
        angular_velocity_covariance=_UNKNOWN,
        linear_acceleration=msg.Vector3(*specific_force.tolist()),
        linear_acceleration_covariance=_UNKNOWN,
    )


def fix_message(
    header: msg.Header, position: tuple[float, float, float], covariance: Floats
) -> msg.NavSatFix:
    """From latitude, longitude (degrees) and altitude (m), and the (2, 2) east-north covariance."""
    full = np.diag([0.0, 0.0, 2 * np.trace(covariance)])  # height is about twice as uncertain
    full[:2, :2] = covariance
    status = msg.NavSatStatus(msg.NavSatStatus.STATUS_FIX, msg.NavSatStatus.SERVICE_GPS)
    kind = msg.NavSatFix.COVARIANCE_TYPE_APPROXIMATED
    return msg.NavSatFix(header, status, *position, full.reshape(-1), kind)


def planar_twist(speed: float, yaw_rate: float) -> msg.Twist:
    return msg.Twist(msg.Vector3(speed, 0.0, 0.0), msg.Vector3(0.0, 0.0, yaw_rate))


def velocity_message(header: msg.Header, speed: float) -> msg.TwistStamped:
    return msg.TwistStamped(header, planar_twist(speed, 0.0))


def driver_message(header: msg.Header, curvature: float, acceleration: float) -> msg.DriverInput:
    """For a driver of whom only the resulting motion is known, and not pedals or torque."""
    return msg.DriverInput(header, curvature, acceleration, 0.0, 0.0, 0.0, 0)
