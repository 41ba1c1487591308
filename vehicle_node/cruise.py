"""The driver's setting of adaptive cruise, which holds only while the guardian is fully engaged."""

import math
from collections.abc import Set

from guardian_core.node import Reply
from guardian_core.numeric import KMH, clamp
from vehicle_node.machine import State
from vehicle_node.rules import Input

SLOWEST, FASTEST, STEP = 20 * KMH, 130 * KMH, 5 * KMH


class Cruise:
    def __init__(self) -> None:
        self.speed = math.nan
        """m/s, or NaN while it is off."""
        self._obstacle = "it is starting"

    @property
    def on(self) -> bool:
        return not math.isnan(self.speed)

    def watch(self, state: State, inputs: Set[Input], braked: bool = False) -> bool:
        """Whether it has just dropped out."""
        was_on = self.on
        causes = [it.value for it in (Input.BRAKE, Input.REVERSE) if it in inputs]
        causes += ["it needs parallel mode, with no fault"] * (state is not State.PARALLEL)
        causes += ["the guardian has had to brake"] * braked
        self._obstacle = "; ".join(causes)
        if causes:
            self.speed = math.nan
        return was_on and not self.on

    def set(self, speed: float) -> Reply:
        if self._obstacle or math.isnan(speed):
            return Reply(False, f"cruise refused: {self._obstacle or 'it is off'}")
        self.speed = clamp(speed, SLOWEST, FASTEST)
        return Reply(True, f"cruise at {self.speed / KMH:.0f} km/h")
