"""Guards the steering: keeps the driver's curvature within the bounds of some manoeuvre."""

import math
from typing import NamedTuple

from pydantic import Field

from guardian_core import messages as msg
from guardian_core.boundary import left_of_car
from guardian_core.car import Body
from guardian_core.numeric import clamp
from guardian_core.settings import Settings
from shared_control_node.situation import Situation


class SteeringParameters(Settings):
    widening: float = Field(1.5, ge=1, le=10)
    """How much wider than the 90% bounds the steering may stray before it is corrected."""
    slack: float = Field(0.5, ge=0, le=3)
    """m/s^2 sideways allowed beyond that, which is much when slow and little when fast."""
    patience: float = Field(0.25, ge=0, le=2)
    """s outside the bounds before it acts, and inside them before it lets go."""
    foresight: float = Field(1.3, ge=0.5, le=3)
    """s. Where the lane is seen, it acts only if the driver would be over its line by then."""
    slowest: float = Field(3.0, ge=1, le=20)
    """m/s below which the driver is manoeuvring, and is left alone."""
    fastest: float = Field(22.0, ge=5, le=60)
    """m/s above which it does not steer. The network looks no further ahead when going faster."""


class Correction(NamedTuple):
    curvature: float | None
    """None leaves the driver's alone."""
    lower: float = -math.inf
    upper: float = math.inf


class SteeringGuard:
    def __init__(self, parameters: SteeringParameters, body: Body) -> None:
        self._parameters, self._body = parameters, body
        self._steering = False
        self._unchallenged_at = math.inf

    def can_act(self, situation: Situation) -> bool:
        limits = self._parameters
        return bool(situation.modes) and limits.slowest <= situation.speed <= limits.fastest

    def check(self, situation: Situation) -> Correction:
        wanted = situation.driver.curvature
        mode = situation.nearest_mode(wanted)
        if mode is None or not self.can_act(situation) or situation.signalling:
            self.release()
            return Correction(None)
        lower, upper = self._allowed(mode, situation.speed)
        # It takes hold outside the wide bounds and lets go inside narrower ones, so never dithers.
        inner = (lower + mode.mean) / 2, (upper + mode.mean) / 2
        if self._steering:
            should_change = inner[0] <= wanted <= inner[1]
        else:
            should_change = not lower <= wanted <= upper and self._leaves_lane(
                situation, wanted > upper
            )
        if not should_change or math.isinf(self._unchallenged_at):
            self._unchallenged_at = situation.time
        elif situation.time - self._unchallenged_at >= self._parameters.patience:
            self._steering, self._unchallenged_at = not self._steering, situation.time
        return Correction(clamp(wanted, *inner) if self._steering else None, lower, upper)

    def release(self) -> None:
        self._steering, self._unchallenged_at = False, math.inf

    def _allowed(self, mode: msg.SteeringMode, speed: float) -> tuple[float, float]:
        widening, slack = self._parameters.widening, self._parameters.slack / speed**2
        lower = mode.mean - widening * (mode.mean - mode.lower) - slack
        return lower, mode.mean + widening * (mode.upper - mode.mean) + slack

    def _leaves_lane(self, situation: Situation, leftwards: bool) -> bool:
        """True too where there is no line to tell by, so that the bounds guard an unmarked road."""
        line = situation.lane and (situation.lane.left if leftwards else situation.lane.right)
        if not (line and line.known):
            return True
        x = situation.speed * self._parameters.foresight + self._body.front
        beyond = (situation.driver.curvature * x**2 / 2 - left_of_car(line, x)) * (
            1 if leftwards else -1
        )
        return not beyond + self._body.width / 2 < 0
