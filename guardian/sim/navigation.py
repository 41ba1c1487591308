"""The simulated IMU and GNSS receiver."""

import numpy as np
import pymap3d

from guardian.sim.habits import Wander
from guardian.sim.plant import DIVE, LEAN, Plant
from guardian_core import messages as msg
from guardian_core.geodesy import Place
from guardian_core.motion import fix_message, imu_message
from guardian_core.numeric import GRAVITY
from guardian_core.rig import Sensor

HEIGHT = 450.0  # m
IMU_NOISE = np.repeat([0.002, 0.03], 3)  # rad/s and m/s^2 in each sample
IMU_BIAS = np.repeat([0.002, 0.05], 3)
FIX_NOISE, FIX_DRIFT, FIX_DRIFT_TIME = 0.3, 1.0, 30.0  # m, m and s


class SimulatedImu:
    def __init__(self, sensor: Sensor, rng: np.random.Generator) -> None:
        self._rng, self._axes = rng, sensor.to_base()[:3, :3]
        self._bias = rng.normal(0, IMU_BIAS)

    def read(self, header: msg.Header, plant: Plant) -> msg.Imu:
        # A tilted accelerometer also reads a little of gravity.
        forward, left = plant.accelerations
        forward, left = forward * (1 + GRAVITY * DIVE), left * (1 + GRAVITY * LEAN)
        truth = np.array([(0.0, 0.0, plant.yaw_rate), (forward, left, GRAVITY)]) @ self._axes
        rates, force = truth + (self._bias + IMU_NOISE * self._rng.standard_normal(6)).reshape(2, 3)
        return imu_message(header, rates, force)


class SimulatedGnss:
    def __init__(self, sensor: Sensor, origin: Place, rng: np.random.Generator) -> None:
        self._sensor, self._origin, self._rng = sensor, (*origin, HEIGHT), rng
        self._drifts = [Wander(FIX_DRIFT, FIX_DRIFT_TIME, rng) for _ in range(3)]

    def read(self, header: msg.Header, plant: Plant) -> msg.NavSatFix:
        mount = self._sensor.mount
        east, north, _ = plant.pose.ahead(mount.x, mount.y)
        error = self._rng.normal([it.step(1 / self._sensor.rate) for it in self._drifts], FIX_NOISE)
        position = pymap3d.enu2geodetic(*(error + np.array([east, north, mount.z])), *self._origin)
        return fix_message(header, position, (FIX_NOISE**2 + FIX_DRIFT**2) * np.eye(2))
