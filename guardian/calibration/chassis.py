"""The wheels' scale from GNSS, and the steering geometry from the gyro."""

import numpy as np

from guardian.calibration.drive import Drive
from guardian.calibration.fitting import Estimate, Unknowns, fit
from guardian.calibration.imu import GYRO_BIAS
from guardian.calibration.motion import DELAY_DOUBT, CarMotion, Signal
from guardian_core.car import Steering
from guardian_core.numeric import Floats
from guardian_core.rig import Mount

LEG = 2.0  # s between the fixes that are compared
WINDOW = 0.25  # s
GYRO_GAIN = Estimate(1.0, 0.01)
HARDEST_CORNERING = 4.0  # m/s^2; tyres are not linear beyond it


def match_fixes(drive: Drive, motion: CarMotion, antenna: Mount) -> dict[str, Estimate]:
    """`wheel_scale` and `gyro_bias`, with which dead reckoning follows the fixes leg by leg."""
    fixes = drive.fixes[np.unique(drive.fixes[:, 0] // LEG, return_index=True)[1]]
    times = fixes[:, 0]
    moving = motion.is_moving(times)
    usable = moving[:-1] & moving[1:] & (np.diff(times) < 2 * LEG)
    legs, middles = np.diff(fixes[:, 1] + 1j * fixes[:, 2])[usable], times[1:][usable] - LEG / 2

    def misfits(it: Unknowns) -> list[Floats]:
        then = times - it["delay"]
        heading = motion.yaw_rate.integral(then)
        ours = np.diff(motion.place(then) + complex(antenna.x, antenna.y) * np.exp(1j * heading))
        drift = np.unwrap(np.angle(ours[usable] / legs)) - it["gyro_bias"] * middles
        drift -= (it["gyro_gain"] - 1) * motion.yaw_rate.integral(middles)
        return [
            it["wheel_scale"] * np.abs(ours[usable]) - np.abs(legs),
            drift - drift.sum() / max(len(drift), 1),
        ]

    priors = {
        "wheel_scale": Estimate(1.0, 1.0),
        "gyro_bias": GYRO_BIAS,
        "gyro_gain": GYRO_GAIN,
        "delay": Estimate(0.0, DELAY_DOUBT),
    }
    return fit(misfits, priors)


def fit_steering(
    drive: Drive, motion: CarMotion, steering: Steering, gyro_doubt: float
) -> dict[str, Estimate]:
    """A gyro's bias looks like a steering offset, so what is left of it is allowed for."""
    angle = Signal(*drive.wheel_angles.T)
    starts, ends = motion.windows(WINDOW)
    gentle = np.abs(motion.accelerations(starts)[1]) < HARDEST_CORNERING
    starts, ends = starts[gentle], ends[gentle]
    speed, yaw_rate = motion.speed.mean(starts, ends), motion.yaw_rate.mean(starts, ends)

    def misfits(it: Unknowns) -> list[Floats]:
        lag = it["lag"] + it["lag_with_speed"] * speed
        turned = angle.mean(starts - lag, ends - lag) - np.radians(it["steering_offset_deg"])
        wheelbase = steering.wheelbase + it["understeer"] * speed**2
        road_wheel = np.arctan((yaw_rate - it["gyro_bias"]) / speed * wheelbase)
        return [turned - it["steering_ratio"] * road_wheel]

    priors = {
        "steering_offset_deg": Estimate(0.0, 20.0),
        "steering_ratio": Estimate(steering.ratio, 10.0),
        "understeer": Estimate(steering.understeer, 0.01),
        "gyro_bias": Estimate(0.0, gyro_doubt),
        "lag": Estimate(0.0, 0.1),
        "lag_with_speed": Estimate(0.005, 0.005),
    }
    return fit(misfits, priors)
