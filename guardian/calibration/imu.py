"""The IMU's alignment and delay.

The car turns about its vertical axis, which shows roll and pitch; so does gravity, as far as the
road's slope is known. Speeding up and turning push along known axes, which shows yaw.
"""

import numpy as np

from guardian.calibration.drive import Drive
from guardian.calibration.fitting import Estimate, Unknowns, fit
from guardian.calibration.motion import (
    DELAY_DOUBT,
    SPRINGS,
    CarMotion,
    Signal,
    angle_priors,
    rotation,
)
from guardian_core.errors import InputError
from guardian_core.numeric import GRAVITY, Floats
from guardian_core.rig import Sensor

WINDOW, SMOOTHING = 0.5, 0.2  # s
GYRO_BIAS = Estimate(0.0, 0.005)  # rad/s
ACCELEROMETER_BIAS = 0.05  # m/s^2
CROSS_TALK = 0.3  # degrees: each accelerometer feels a little of the others' axes
CAMBER = 0.02  # roads drain to one side
UNKNOWN_GRADE = 0.02
HEIGHT_ERROR = 2.0  # m between two fixes


def align_imu(drive: Drive, imu: Sensor) -> dict[str, Estimate]:
    """The mount's angles, and `stamp_delay` against the wheels."""
    up = (drive.imu[:, 4:].mean(axis=0) @ imu.mount.matrix()[:3, :3].T)[2]
    if not 0.7 < up / GRAVITY < 1.3:
        raise InputError(
            f"the IMU reads {up:.1f} m/s^2 upwards; give its rough mounting in the rig file, "
            "and check sensors.accelerometer_scale"
        )
    motion = CarMotion(drive, imu.mount, imu.stamp_delay, smoothing=SMOOTHING)
    channels = [Signal(drive.imu[:, 0], column, SMOOTHING) for column in drive.imu[:, 1:].T]
    starts, ends = motion.windows(WINDOW)
    speed, forward = motion.speed.mean(starts, ends), motion.speed.slope(starts, ends)
    before, after = motion.accelerations(starts), motion.accelerations(ends)
    surge, swerve = ((late - early) / WINDOW for early, late in zip(before, after, strict=True))
    grade = _mean_grade(drive, starts, ends, WINDOW * speed.sum())

    def misfits(it: Unknowns) -> list[Floats | float]:
        window = starts + it["stamp_delay"], ends + it["stamp_delay"]
        read = np.array([channel.mean(*window) for channel in channels])
        (roll_rate, pitch_rate, yaw_rate), force = rotation(it) @ read[:3], rotation(it) @ read[3:]
        left, pitch_rate = speed * yaw_rate, pitch_rate - it["pitch_bias"]
        pitch_rate -= it["bank"] * left * yaw_rate
        # What the accelerometer reads forwards beyond the car's own doing is the road's slope.
        uphill = force[0] - it["forward_gain"] * forward - it["forward_bias"]
        uphill = (uphill + it["x"] * yaw_rate**2 - it["slip"] * left**2) / GRAVITY
        return [
            roll_rate - it["roll_bias"] - it["lean"] * swerve,
            pitch_rate + it["dive"] * surge,
            np.diff(uphill) + WINDOW * (pitch_rate[1:] + pitch_rate[:-1]) / 2,
            force[1] - it["left_gain"] * left - it["left_bias"] - it["x"] * swerve / speed,
            float((uphill - grade.value) @ speed / (speed.sum() or 1) / grade.sigma),
        ]

    priors = angle_priors(imu.mount) | SPRINGS
    priors |= {
        "stamp_delay": Estimate(imu.stamp_delay, DELAY_DOUBT),
        "x": Estimate(imu.mount.x, 0.3),
        "roll_bias": GYRO_BIAS,
        "pitch_bias": GYRO_BIAS,
        "bank": SPRINGS["lean"],
        "forward_gain": Estimate(1.0, 0.05),
        "left_gain": Estimate(1.0, 0.1),
        "forward_bias": Estimate(0.0, ACCELEROMETER_BIAS),
        "left_bias": Estimate(0.0, ACCELEROMETER_BIAS).widened(GRAVITY * CAMBER),
    }
    found = fit(misfits, priors)
    return found | {"yaw_deg": found["yaw_deg"].widened(CROSS_TALK)}


def _mean_grade(drive: Drive, starts: Floats, ends: Floats, distance: float) -> Estimate:
    times, heights = drive.fixes[:, 0], drive.fixes[:, 3]
    if not (distance and heights.any() and times[0] < starts[0] + 2 and times[-1] > ends[-1] - 2):
        return Estimate(0.0, UNKNOWN_GRADE)
    climb = np.sum(np.interp(ends, times, heights) - np.interp(starts, times, heights))
    return Estimate(climb / distance, HEIGHT_ERROR / distance)
