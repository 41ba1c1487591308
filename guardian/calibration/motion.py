"""The car's motion by its gyro and wheels, which every other sensor is compared with."""

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from guardian.calibration.drive import Drive
from guardian.calibration.fitting import Estimate, Unknowns
from guardian_core.frames import planar_pose
from guardian_core.numeric import Bools, Floats
from guardian_core.rig import Mount

STEP = 0.01  # s
SMOOTHING = 0.06  # s; or a sensor's noise would pass for a manoeuvre
MOVING = 2.0  # m/s
ANGLES = ("roll_deg", "pitch_deg", "yaw_deg")
ANGLE_DOUBT, DELAY_DOUBT = 10.0, 0.2  # degrees and s by which a rig file may be wrong
# rad by which any car's body leans or dives, and its rear tyres slip, for each m/s^2.
SPRINGS = {
    "lean": Estimate(0.006, 0.004),
    "dive": Estimate(0.003, 0.002),
    "slip": Estimate(0.004, 0.003),
}


class Signal:
    """Samples, smoothed, as a function of time."""

    def __init__(self, times: Floats, values: Floats, smoothing: float = SMOOTHING) -> None:
        self.times = np.arange(times[0], times[-1] + 1.5 * STEP, STEP)
        even = np.interp(self.times, times, values)
        self.values = gaussian_filter1d(even, smoothing / STEP, mode="nearest")
        self._sums = cumulative_trapezoid(self.values, dx=STEP, initial=0)

    def __call__(self, times: Floats) -> Floats:
        return np.interp(times, self.times, self.values)

    def integral(self, times: Floats) -> Floats:
        return np.interp(times, self.times, self._sums)

    def mean(self, starts: Floats, ends: Floats) -> Floats:
        return (self.integral(ends) - self.integral(starts)) / (ends - starts)

    def slope(self, starts: Floats, ends: Floats) -> Floats:
        return (self(ends) - self(starts)) / (ends - starts)


class CarMotion:
    """On the IMU's clock, less `imu_delay`."""

    def __init__(
        self,
        drive: Drive,
        imu: Mount,
        imu_delay: float,
        wheel_scale: float = 1.0,
        gyro_bias: float = 0.0,
        smoothing: float = SMOOTHING,
    ) -> None:
        times, rates = drive.imu[:, 0] - imu_delay, drive.imu[:, 1:4] @ imu.matrix()[:3, :3].T
        self.pitch_rate = Signal(times, rates[:, 1], smoothing)
        self.yaw_rate = Signal(times, rates[:, 2] - gyro_bias, smoothing)
        self.speed = Signal(drive.speeds[:, 0], drive.speeds[:, 1] * wheel_scale, smoothing)
        self.start = max(times[0], drive.speeds[0, 0]) + DELAY_DOUBT
        self.end = min(times[-1], drive.speeds[-1, 0]) - DELAY_DOUBT
        self._times = self.yaw_rate.times
        velocity = self.speed(self._times) * np.exp(1j * self.yaw_rate.integral(self._times))
        self._places = cumulative_trapezoid(velocity, dx=STEP, initial=0)

    def place(self, times: Floats) -> Floats:
        """By dead reckoning, as complex numbers."""
        return np.interp(times, self._times, self._places)

    def pose(self, time: float) -> Floats:
        at = np.array(time)
        place = complex(self.place(at))
        return planar_pose(place.real, place.imag, float(self.yaw_rate.integral(at)))

    def accelerations(self, times: Floats) -> tuple[Floats, Floats]:
        """Forward and to the left."""
        return self.speed.slope(times - 0.1, times + 0.1), self.speed(times) * self.yaw_rate(times)

    def is_moving(self, times: Floats) -> Bools:
        return (self.start < times) & (times < self.end) & (self.speed(times) > MOVING)

    def windows(self, length: float) -> tuple[Floats, Floats]:
        """The starts and ends of stretches, end to end, in which the car is moving."""
        starts = np.arange(self.start, self.end, length)
        starts = starts[self.is_moving(starts) & self.is_moving(starts + length)]
        return starts, starts + length


def angle_priors(mount: Mount) -> dict[str, Estimate]:
    return {name: Estimate(getattr(mount, name), ANGLE_DOUBT) for name in ANGLES}


def rotation(unknowns: Unknowns) -> Floats:
    return Rotation.from_euler("xyz", [unknowns[it] for it in ANGLES], degrees=True).as_matrix()
