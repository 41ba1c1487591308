"""An extended Kalman filter for the car's motion over the ground.

The IMU drives the prediction; wheel speed, GNSS and map matching correct it. A late measurement is
compared with where the car was at its stamp. The pose in `odom` is integrated beside the filter
from its speed and yaw rate, so corrections of position never make it jump.
"""

import math
from collections import deque

import numpy as np

from guardian_core.frames import planar_rotation, wrap_angle
from guardian_core.numeric import Floats, kernel

(
    EAST, NORTH, YAW, SPEED, GYRO_BIAS, ACCELERATION_BIAS, WHEEL_SCALE, FIX_DELAY,
    FIX_ERROR_EAST, FIX_ERROR_NORTH,
) = range(SIZE := 10)  # fmt: skip
# The last two are the slow part of the receiver's error, in its own stated sigmas.
_INITIAL_SIGMAS = (0.0, 0.0, 0.0, 20.0, 0.005, 1.0, 0.02, 0.3, 1.0, 1.0)
# Growth of each state's sigma in one second. The acceleration's bias takes up the road's slope.
_DRIFT = np.array([0.03, 0.03, 0.002, 0.15, 5e-5, 0.1, 1e-4, 1e-4, 0.0, 0.0]) ** 2
TURN_ERROR = 0.04  # of the yaw rate, in one second: the gyro's scale, and the tyres' slip
SIDE_SLIP = 0.08  # of speed times yaw rate, likewise

WHEEL_SIGMA = 0.05  # m/s
WHEEL_GATE = 5.0  # sigmas; beyond it the wheels are slipping, or a reading is a spike
WHEEL_PATIENCE = 0.5  # s, after which they are believed all the same
FIX_WHITE_SHARE = 0.35  # of a fix's sigma that changes from one to the next
FIX_ERROR_TIME = 40.0  # s over which the rest does
POSITION_GATE = 13.8  # chi-squared with two degrees of freedom, at 99.9%
LOST_AFTER = 5.0  # s of rejected fixes, after which the filter is likelier wrong than the receiver
ALIGNMENT_SIGMAS = 4.0  # how far the fixes must move before their direction gives a heading
ODOM_DRIFT = np.array([0.01, 0.01, 1e-5])  # variance of x, y and yaw added per metre
_SLOW_SHARE = math.sqrt(1 - FIX_WHITE_SHARE**2)


class EgoFilter:
    def __init__(self) -> None:
        self.time = math.nan
        self.state = np.zeros(SIZE)
        self.state[WHEEL_SCALE] = 1.0
        self.covariance = np.diag(np.square(_INITIAL_SIGMAS))
        self.odom = np.zeros(3)
        """x, y and yaw."""
        self.travelled = 0.0
        self.yaw_rate = 0.0
        self.located = False
        """Whether east, north and yaw mean anything yet."""
        self._trail: deque[tuple[float, ...]] = deque(maxlen=150)
        self._first_fix: tuple[float, Floats, Floats] | None = None
        self._fix_accepted = self._wheels_accepted = -math.inf

    @property
    def speed(self) -> float:
        return float(self.state[SPEED])

    @property
    def speed_variance(self) -> float:
        return float(self.covariance[SPEED, SPEED])

    def predict(self, time: float, gyro: float, acceleration: float) -> None:
        """Advances to `time` with the measured yaw rate and forward acceleration."""
        dt = 0.0 if math.isnan(self.time) else time - self.time
        before, self.time, self.yaw_rate = self.yaw_rate, time, gyro - float(self.state[GYRO_BIAS])
        _predict(
            self.state, self.covariance, self.odom, dt, (before + self.yaw_rate) / 2, acceleration
        )
        self.travelled += abs(self.speed) * dt
        self._trail.append((time, *self.odom.tolist(), self.speed))

    def observe_speed(self, measured: float) -> None:
        slopes = np.zeros((1, SIZE))
        slopes[0, SPEED], slopes[0, WHEEL_SCALE] = self.state[WHEEL_SCALE], self.speed
        error = np.array([measured - self.speed * self.state[WHEEL_SCALE]])
        if self.time - self._wheels_accepted > WHEEL_PATIENCE:
            self.covariance[SPEED, SPEED] += error[0] ** 2
        if _correct(
            self.state, self.covariance, slopes, error, np.array([[WHEEL_SIGMA**2]]), WHEEL_GATE**2
        ):
            self._wheels_accepted = self.time

    def observe_fix(self, time: float, fix: Floats, sigma: float, antenna: Floats) -> None:
        """`fix` is east and north of the antenna, which sits at `antenna` (2,) in base_link."""
        if not self.located:
            self._align(time, fix, sigma, antenna)
            return
        expected, slopes, noise = self.expected_fix(time, sigma, antenna)
        if _correct(self.state, self.covariance, slopes, fix - expected, noise, POSITION_GATE):
            self._fix_accepted = time
        self.located = time - self._fix_accepted < LOST_AFTER

    def observe_pose(self, time: float, pose: Floats, covariance: Floats) -> None:
        """East, north and yaw from map matching, which has done its own checking."""
        place, yaw, _, slopes = self._point_then(time, np.zeros(2))
        slopes = np.vstack([slopes, np.eye(1, SIZE, YAW)])
        error = np.append(pose[:2] - place, wrap_angle(pose[2] - yaw))
        if not (
            self.located and _correct(self.state, self.covariance, slopes, error, covariance, 100.0)
        ):
            for index in (EAST, NORTH, YAW):
                self._restart(
                    index, self.state[index] + error[index], 1.0 if index != YAW else 0.01
                )
        self.located, self._fix_accepted = True, time

    def expected_fix(
        self, time: float, sigma: float, antenna: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """Where a fix with this stamp should fall, its slopes by the state, and its own noise."""
        place, yaw, speed, slopes = self._point_then(time - self.state[FIX_DELAY], antenna)
        slopes[:, FIX_DELAY] = -speed * math.cos(yaw), -speed * math.sin(yaw)
        slopes[0, FIX_ERROR_EAST] = slopes[1, FIX_ERROR_NORTH] = _SLOW_SHARE * sigma
        expected = place + _SLOW_SHARE * sigma * self.state[FIX_ERROR_EAST:]
        return expected, slopes, (FIX_WHITE_SHARE * sigma) ** 2 * np.eye(2)

    def _point_then(self, time: float, point: Floats) -> tuple[Floats, float, float, Floats]:
        """A point on the car at an earlier time: its place, yaw, speed and the place's slopes."""
        stamp, x, y, yaw, speed = next(
            (it for it in reversed(self._trail) if it[0] <= time), self._trail[0]
        )
        in_odom = (x, y) + planar_rotation(yaw) @ (point + np.array([speed * (time - stamp), 0.0]))
        turn = self.state[YAW] - self.odom[2]
        arm = planar_rotation(turn) @ (in_odom - self.odom[:2])
        slopes = np.eye(2, SIZE)
        slopes[:, YAW] = -arm[1], arm[0]
        return self.state[:2] + arm, yaw + turn + self.yaw_rate * (time - stamp), speed, slopes

    def _align(self, time: float, fix: Floats, sigma: float, antenna: Floats) -> None:
        """Finds the heading by comparing how the fixes moved with how `odom` did."""
        if self._first_fix is None:
            self._first_fix = time, fix, self.odom.copy()
        first_time, first_fix, first_odom = self._first_fix
        moved = fix - first_fix
        distance = float(np.hypot(*moved))
        if distance < max(ALIGNMENT_SIGMAS * sigma, 2.0):
            return
        reckoned = self.odom[:2] - first_odom[:2]
        if time - self._wheels_accepted < 1.0:
            if np.hypot(*reckoned) < distance / 2:  # the fixes wandered while the car stood
                self._first_fix = None
                return
            course = math.atan2(reckoned[1], reckoned[0])
        else:  # with no wheel speed, suppose that it drove forwards through an even turn
            course = (self.odom[2] + first_odom[2]) / 2
            self._restart(SPEED, distance / (time - first_time), 4.0)
        yaw = wrap_angle(self.odom[2] + math.atan2(moved[1], moved[0]) - course)
        self._restart(YAW, yaw, (sigma / distance) ** 2 + 0.05**2)
        # Starting vaguely lets the fix itself tie the position to the receiver's errors.
        for index, value in enumerate(fix):
            self._restart(index, value, 100.0**2)
        self.located, self._first_fix, self._fix_accepted = True, None, time
        self.observe_fix(time, fix, sigma, antenna)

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
    kept = math.exp(-dt / FIX_ERROR_TIME)
    state[FIX_ERROR_EAST:] *= kept

    jacobian = np.eye(SIZE)
    jacobian[EAST, YAW], jacobian[EAST, SPEED] = -distance * sin, dt * cos
    jacobian[NORTH, YAW], jacobian[NORTH, SPEED] = distance * cos, dt * sin
    jacobian[YAW, GYRO_BIAS] = jacobian[SPEED, ACCELERATION_BIAS] = -dt
    jacobian[FIX_ERROR_EAST, FIX_ERROR_EAST] = jacobian[FIX_ERROR_NORTH, FIX_ERROR_NORTH] = kept
    noise = _DRIFT * dt
    noise[YAW] += (TURN_ERROR * yaw_rate) ** 2 * dt
    noise[:2] += (SIDE_SLIP * state[SPEED] * yaw_rate) ** 2 * dt
    noise[FIX_ERROR_EAST:] = 1 - kept**2
    covariance[:] = jacobian @ covariance @ jacobian.T + np.diag(noise)


@kernel
def _correct(
    state: Floats, covariance: Floats, slopes: Floats, error: Floats, noise: Floats, gate: float
) -> bool:
    """The Kalman update, unless the squared Mahalanobis distance of `error` is beyond `gate`."""
    shared = covariance @ slopes.T
    precision = np.linalg.inv(slopes @ shared + noise)
    if not error @ precision @ error <= gate:
        return False
    gain = shared @ precision
    state += gain @ error
    covariance -= gain @ shared.T
    covariance[:] = (covariance + covariance.T) / 2
    return True
