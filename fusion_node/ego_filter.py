"""An extended Kalman filter for the car's motion over the ground.

The IMU drives the prediction; wheel speed and GNSS correct it. The pose in `odom` is integrated
beside the filter from its speed and yaw rate, so corrections from GNSS never make it jump.
"""

import math

import numpy as np

from guardian_core.frames import planar_rotation, wrap_angle
from guardian_core.numeric import Floats, kernel

EAST, NORTH, YAW, SPEED, GYRO_BIAS, ACCELERATION_BIAS, WHEEL_SCALE = range(7)
_INITIAL_SIGMAS = (0.0, 0.0, 0.0, 20.0, 0.005, 0.3, 0.02)
# Growth of each state's sigma in one second. The acceleration's bias takes up the road's slope.
_DRIFT = np.array([0.05, 0.05, 0.002, 0.1, 5e-5, 0.1, 1e-4]) ** 2

WHEEL_SIGMA = 0.05  # m/s
FIX_GATE = 13.8  # chi-squared with two degrees of freedom, at 99.9%
FIX_MEMORY = 1.0  # s; fixes closer together than this share their error, and so count for less
LOST_AFTER = 5.0  # s of rejected fixes, after which the filter is likelier wrong than the receiver
ALIGNMENT_SIGMAS = 6.0  # how far the fixes must move before their direction gives a heading
ODOM_DRIFT = np.array([0.01, 0.01, 1e-5])  # variance of x, y and yaw added per metre


class EgoFilter:
    def __init__(self) -> None:
        self.time = math.nan
        self.state = np.array([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])
        self.covariance = np.diag(np.square(_INITIAL_SIGMAS))
        self.odom = np.zeros(3)
        """x, y and yaw."""
        self.travelled = 0.0
        self.yaw_rate = 0.0
        self.located = False
        """Whether east, north and yaw mean anything yet."""
        self._first_fix: tuple[float, Floats, Floats] | None = None
        self._last_fix = self._last_accepted = -math.inf

    @property
    def speed(self) -> float:
        return float(self.state[SPEED])

    @property
    def speed_variance(self) -> float:
        return float(self.covariance[SPEED, SPEED])

    def predict(self, time: float, gyro: float, acceleration: float) -> None:
        """Advances to `time` with the measured yaw rate and forward acceleration."""
        dt = 0.0 if math.isnan(self.time) else time - self.time
        self.time, self.yaw_rate = time, gyro - float(self.state[GYRO_BIAS])
        _predict(self.state, self.covariance, self.odom, dt, self.yaw_rate, acceleration)
        self.travelled += abs(self.speed) * dt

    def observe_speed(self, measured: float) -> None:
        slope = np.zeros(7)
        slope[SPEED], slope[WHEEL_SCALE] = self.state[WHEEL_SCALE], self.speed
        error = measured - self.speed * self.state[WHEEL_SCALE]
        _correct(self.state, self.covariance, slope, error, WHEEL_SIGMA**2)

    def observe_position(self, time: float, fix: Floats, variance: float, antenna: Floats) -> None:
        """`fix` is east and north of the antenna, which sits at `antenna` (2,) in base_link."""
        shared = FIX_MEMORY / max(min(time - self._last_fix, FIX_MEMORY), 1e-3)
        self._last_fix = time
        if not self.located:
            self._align(time, fix, variance, antenna)
            return
        late = np.array([self.speed * (self.time - time), 0.0])
        arm = planar_rotation(self.state[YAW]) @ (antenna - late)
        error = fix - self.state[:2] - arm
        if (
            error @ np.linalg.solve(self.covariance[:2, :2] + variance * np.eye(2), error)
            > FIX_GATE
        ):
            self.located = time - self._last_accepted < LOST_AFTER
            return
        self._last_accepted = time
        before = self.state.copy()
        for axis, turning in ((EAST, -arm[1]), (NORTH, arm[0])):
            slope = np.zeros(7)
            slope[axis], slope[YAW] = 1.0, turning
            remaining = error[axis] - slope @ (self.state - before)
            _correct(self.state, self.covariance, slope, remaining, variance * shared)

    def _align(self, time: float, fix: Floats, variance: float, antenna: Floats) -> None:
        """Finds the heading by comparing how the fixes moved with how `odom` did."""
        if self._first_fix is None:
            self._first_fix = time, fix, self.odom.copy()
        first_time, first_fix, first_odom = self._first_fix
        moved = fix - first_fix
        distance = float(np.hypot(*moved))
        if distance < max(ALIGNMENT_SIGMAS * math.sqrt(variance), 2.0):
            return
        reckoned = self.odom[:2] - first_odom[:2]
        if self.speed_variance < 1.0:
            if np.hypot(*reckoned) < distance / 2:  # the fixes wandered while the car stood
                self._first_fix = None
                return
            course = math.atan2(reckoned[1], reckoned[0])
        else:  # with no wheel speed, suppose that it drove forwards through an even turn
            course = (self.odom[2] + first_odom[2]) / 2
            self._restart(SPEED, distance / (time - first_time), 9.0)
        yaw = wrap_angle(self.odom[2] + math.atan2(moved[1], moved[0]) - course)
        east, north = fix - planar_rotation(yaw) @ antenna
        self._restart(EAST, east, variance)
        self._restart(NORTH, north, variance)
        self._restart(YAW, yaw, 2 * variance / distance**2)
        self.located, self._first_fix, self._last_accepted = True, None, time

    def _restart(self, index: int, value: float, variance: float) -> None:
        self.covariance[index, :] = self.covariance[:, index] = 0.0
        self.state[index], self.covariance[index, index] = value, variance


@kernel
def _predict(
    state: Floats, covariance: Floats, odom: Floats, dt: float, yaw_rate: float, measured: float
) -> None:
    acceleration = measured - state[ACCELERATION_BIAS]
    distance, turn = (state[SPEED] + acceleration * dt / 2) * dt, yaw_rate * dt
    cos, sin = math.cos(state[YAW] + turn / 2), math.sin(state[YAW] + turn / 2)
    for pose in (state, odom):
        pose[0] += distance * math.cos(pose[2] + turn / 2)
        pose[1] += distance * math.sin(pose[2] + turn / 2)
        pose[2] += turn
    state[SPEED] += acceleration * dt

    jacobian = np.eye(7)
    jacobian[EAST, YAW], jacobian[EAST, SPEED] = -distance * sin, dt * cos
    jacobian[NORTH, YAW], jacobian[NORTH, SPEED] = distance * cos, dt * sin
    jacobian[YAW, GYRO_BIAS] = jacobian[SPEED, ACCELERATION_BIAS] = -dt
    covariance[:] = jacobian @ covariance @ jacobian.T + np.diag(_DRIFT * dt)


@kernel
def _correct(state: Floats, covariance: Floats, slope: Floats, error: float, noise: float) -> None:
    """The Kalman update for one measurement whose derivative by the state is `slope`."""
    shared = covariance @ slope
    total = shared @ slope + noise
    state += shared * (error / total)
    covariance -= np.outer(shared, shared) / total
