"""What cannot be seen, each followed by a hidden Markov model that steps every PERIOD."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from guardian_core.probability import ForwardFilter

PERIOD = 0.1  # s


class Signs(NamedTuple):
    """What the car reports about the road. NaN is unknown."""

    wipers: float = math.nan
    temperature: float = math.nan
    wheel_slip: float = math.nan


class RoadCondition:
    """Dry, wet or icy."""

    GRIPS = np.array([9.0, 6.0, 2.3])  # m/s^2
    _USUAL = np.array([0.8, 0.15, 0.05])
    _CHANGE = PERIOD / 120  # the chance in a step that the road is no longer the same
    # Signs last for minutes, so one step of them is only slight evidence.
    _WIPERS = np.array([[1.0, 0.995, 1.0], [0.8, 1.0, 0.85]])  # off and on
    _THAW, _FREEZING = np.array([1.0, 1.0, 0.5]), 3.0  # degrees Celsius
    _SLIP_AT_LIMIT, _SLIP_SIGMA, _WHEEL_NOISE = 0.1, 0.012, 0.1  # the last in m/s
    _PULLING = 0.4  # m/s^2; the wheels show nothing until they are driven
    _OUTLIERS = 2.0  # the density of a slip that is a bump or a turn

    def __init__(self) -> None:
        transitions = (1 - self._CHANGE) * np.eye(3) + self._CHANGE * self._USUAL
        self._filter = ForwardFilter(self._USUAL, transitions)
        self._update()

    def step(self, signs: Signs, speed: float, acceleration: float) -> None:
        likelihoods = np.ones(3)
        if math.isfinite(signs.wipers):
            likelihoods *= self._WIPERS[int(signs.wipers)]
        if signs.temperature > self._FREEZING:
            likelihoods *= self._THAW
        if acceleration > self._PULLING and speed > 1 and math.isfinite(signs.wheel_slip):
            expected = self._SLIP_AT_LIMIT * acceleration / self.GRIPS
            sigma = self._SLIP_SIGMA + self._WHEEL_NOISE / speed
            fit = np.exp(-(((signs.wheel_slip - expected) / sigma) ** 2) / 2) / sigma
            likelihoods *= fit + self._OUTLIERS
        self._filter.step(likelihoods)
        self._update()

    def _update(self) -> None:
        _, self.wet, self.icy = self._filter.belief.tolist()
        self.grip = float(self._filter.belief @ self.GRIPS)


class Conduct(IntEnum):
    """What the driver is seen to do in one step."""

    ACTIVE = 0
    """Signalling, or moving the wheel or the brake."""
    STEADY = 1
    AMISS = 2
    """Steering outside the learned bounds, or heading for a hazard, and doing nothing about it."""


class Attention:
    _EMISSIONS = np.array([[0.25, 0.02], [0.72, 0.70], [0.03, 0.28]])  # attending and lapsing

    def __init__(self) -> None:
        self._filter = ForwardFilter([0.95, 0.05], [[0.995, 0.005], [0.02, 0.98]])

    def step(self, conduct: Conduct) -> None:
        self._filter.step(self._EMISSIONS[conduct])

    @property
    def lapsing(self) -> float:
        return float(self._filter.belief[1])


class SensorHealth:
    """Sound or failing, from whether each step brought a usable result."""

    _EMISSIONS = np.array([[0.03, 0.5], [0.97, 0.5]])  # not usable, and usable

    def __init__(self) -> None:
        self._filter = ForwardFilter([0.9, 0.1], [[0.998, 0.002], [0.01, 0.99]])

    def step(self, usable: bool) -> None:
        self._filter.step(self._EMISSIONS[int(usable)])

    @property
    def sound(self) -> float:
        return float(self._filter.belief[0])


class Beliefs:
    def __init__(self) -> None:
        self.road, self.attention = RoadCondition(), Attention()
        self.camera, self.lidar = SensorHealth(), SensorHealth()
