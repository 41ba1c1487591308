"""Whether the driver means what they are doing."""

import math
from collections import deque
from typing import NamedTuple

from pydantic import Field

from guardian_core import messages as msg
from guardian_core.settings import Settings
from shared_control_node.beliefs import PERIOD, Conduct
from shared_control_node.dynamics import CRAWL
from shared_control_node.situation import Situation

WHEEL_MEMORY, MOVED_WHEEL = 1.2, 0.18  # s, and m/s^2 sideways within that time
PEDAL_MEMORY, MOVED_BRAKE = 0.6, 0.6  # s and m/s^2
SETTLING = 0.6  # s after the guardian has steered, in which the wheel moves by itself


class BoundsParameters(Settings):
    doubt_sigmas: float = Field(2.0, ge=0, le=10)
    """Of the model's own uncertainty, added to the bounds that hold 99%."""
    slack: float = Field(0.3, ge=0, le=3)
    """m/s^2 sideways allowed beyond that, which is much when slow and little when fast."""
    fastest: float = Field(22.0, ge=5, le=60)
    """m/s above which bounds alone do not steer. The network looks no further ahead when faster."""


class Bounds(NamedTuple):
    """The curvatures that are plausible, for the manoeuvre that the driver is nearest to."""

    lower: float = -math.inf
    upper: float = math.inf
    mean: float = math.nan

    def narrowed(self) -> "Bounds":
        return Bounds((self.lower + self.mean) / 2, (self.upper + self.mean) / 2, self.mean)

    def side_exceeded(self, curvature: float) -> int:
        return int(curvature > self.upper) - int(curvature < self.lower)


def intervention_bounds(
    mode: msg.SteeringMode, doubt: float, speed: float, health: float, it: BoundsParameters
) -> Bounds:
    spare = (it.doubt_sigmas * doubt + it.slack / max(speed, CRAWL) ** 2) / max(health, 0.01)
    return Bounds(mode.least - spare, mode.most + spare, mode.mean)


class Concern(NamedTuple):
    """What is wrong with a command, that a driver who is attending would not keep to."""

    astray: bool = False
    colliding: bool = False


class ConductWatcher:
    """Turns the driver's commands, every PERIOD, into evidence about their attention."""

    def __init__(self) -> None:
        self._wheel: deque[float] = deque(maxlen=round(WHEEL_MEMORY / PERIOD))
        self._pedals: deque[float] = deque(maxlen=round(PEDAL_MEMORY / PERIOD))
        self._steered_at = -math.inf

    def watch(
        self, situation: Situation, concern: Concern, steering: bool, overruled: bool
    ) -> Conduct:
        self._steered_at = situation.time if steering else self._steered_at
        if situation.time - self._steered_at < SETTLING:
            self._wheel.clear()
        self._wheel.append(situation.driver.curvature)
        self._pedals.append(min(situation.driver.acceleration, 0.0))
        wheel = (max(self._wheel) - min(self._wheel)) * max(situation.ego.speed, CRAWL) ** 2
        brake = max(self._pedals) - self._pedals[-1]
        signalling = situation.signal and not concern.colliding  # or they have not looked
        if signalling or overruled or wheel > MOVED_WHEEL or brake > MOVED_BRAKE:
            return Conduct.ACTIVE
        return Conduct.AMISS if any(concern) else Conduct.STEADY
