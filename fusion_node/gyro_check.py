"""Catches a gyro with the wrong sign or units, by comparing it with the course that GNSS shows."""

import math

import numpy as np

from guardian_core.frames import wrap_angle
from guardian_core.numeric import Floats

LEG = 20.0  # m; long enough for its direction to mean something
LONGEST_LEG = 6.0  # s
EVIDENCE = 1.5  # rad^2 of turning before it judges
PLAUSIBLE = (0.2, 4.0)  # wide, since a late receiver blurs the comparison


class GyroCheck:
    def __init__(self) -> None:
        self._start: tuple[float, Floats, float] | None = None
        self._last_leg: tuple[float, float] | None = None
        self._agreement = self._turning = 0.0

    @property
    def problem(self) -> str:
        ratio = self._agreement / self._turning if self._turning > EVIDENCE else 1.0
        if PLAUSIBLE[0] < ratio < PLAUSIBLE[1]:
            return ""
        fault = "turns the wrong way" if ratio < 0 else "is in other units than rad/s"
        return f"by the GNSS course, the gyro {fault}; check its mounting and sensors.gyro_scale"

    def add(self, time: float, fix: Floats, gyro_yaw: float) -> None:
        """`gyro_yaw` is the unwrapped integral of the gyro."""
        since, start, yaw_then = self._start = self._start or (time, fix, gyro_yaw)
        if not 0 <= time - since < LONGEST_LEG:
            self._start = self._last_leg = None
        elif np.hypot(*(fix - start)) > LEG:
            course, heading = (
                math.atan2(fix[1] - start[1], fix[0] - start[0]),
                (gyro_yaw + yaw_then) / 2,
            )
            if (
                self._last_leg
                and 0.15 < abs(turned := wrap_angle(course - self._last_leg[0])) < 1.2
            ):
                self._agreement += turned * (heading - self._last_leg[1])
                self._turning += turned**2
            self._start, self._last_leg = (time, fix, gyro_yaw), (course, heading)
