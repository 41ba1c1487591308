"""The controller's decisions, checked, and what to ask of the car in each state.

It keeps the last valid path and any emergency stop under way, so that the car can be brought to
rest even when nothing else is left running.
"""

import math

from guardian_core import messages as msg
from guardian_core.dangers import Danger
from guardian_core.modes import Sense
from guardian_core.numeric import all_finite, clamp
from guardian_core.stamps import seconds
from guardian_core.watchdog import Watchdog
from vehicle_node.machine import State
from vehicle_node.rules import Fault
from vehicle_node.signals import Demand

DECISION_PERIOD = 0.05  # s: the controller is never silent for longer
OLDEST = 0.5  # s from a decision's measurement to its arrival
EMERGENCY = -2.5  # m/s^2; braking this hard is a stop that must not be abandoned halfway
AT_REST = 0.1  # m/s
HOLD_TIME = 2.0  # s at rest after a finished stop, for the driver to find the brake
GENTLEST_STOP, HARDEST_STOP = 3.0, 6.0  # m/s^2


class Orders:
    def __init__(self, run_token: str) -> None:
        self._run_token = run_token
        self._watchdog = Watchdog(DECISION_PERIOD)
        self._latest: msg.Decision | None = None
        self._path_curvature = self._path_left = 0.0
        self._stopping: float | None = None
        self._emergency: float | None = None
        self._moving_at = -math.inf

    def accept(self, decision: msg.Decision, now: float, steady: float) -> None:
        output = decision.output
        wanted = (
            output.curvature if decision.steer else 0,
            output.acceleration if decision.control_speed else 0,
        )
        fresh = abs(now - seconds(decision.header.stamp)) < OLDEST
        usable = all_finite(*wanted) and all(it.kind in list(Danger) for it in decision.warnings)
        if decision.run_token != self._run_token or not fresh or not usable:
            return
        self._watchdog.feed(steady)
        self._latest = decision
        if decision.path_length > 0 and all_finite(decision.autonomy.curvature):
            self._path_curvature, self._path_left = (
                decision.autonomy.curvature,
                decision.path_length,
            )

    def faults(self, steady: float) -> set[Fault]:
        decision = self._current(steady)
        if decision is None:
            return {Fault.CONTROLLER}
        faults = {Fault[sense.name] for sense in Sense if sense.value in decision.lost}
        return faults if decision.path_length > 0 else faults | {Fault.LANE}

    def clearance(self, steady: float) -> float:
        decision = self._current(steady)
        return decision.clearance if decision else math.inf

    def warns(self, steady: float) -> bool:
        decision = self._current(steady)
        return bool(decision and (decision.warn or decision.warnings or decision.intervening))

    def braking_hard(self, steady: float) -> bool:
        """For a danger, and not in the course of cruising."""
        decision = self._current(steady)
        return bool(decision and decision.intervening and self._emergency is not None)

    def danger(self, steady: float) -> str:
        """The most urgent. A mere notice never stands in for the sound of an intervention."""
        decision = self._current(steady)
        if not (decision and decision.warnings):
            return ""
        danger = Danger(decision.warnings[0].kind)
        return "" if danger.is_notice and (decision.warn or decision.intervening) else danger.value

    def mid_stop(self, steady: float) -> bool:
        return self._emergency is not None and steady - self._moving_at < HOLD_TIME

    def demand(self, state: State, steady: float, speed: float, dt: float) -> Demand:
        self._path_left -= speed * dt
        if speed > AT_REST:
            self._moving_at = steady
        if state is State.FINISHING_STOP:
            return Demand(None, self._emergency)
        decided = self._decided(state, steady)
        if state is State.STOPPING:
            if self._stopping is None:
                needed = speed**2 / (2 * max(self._path_left, 0.1))
                self._stopping = -clamp(needed, GENTLEST_STOP, HARDEST_STOP)
            self._stopping = min(self._stopping, decided.acceleration or 0.0)
            return Demand(self._path_curvature, self._stopping)
        hard = decided.acceleration is not None and decided.acceleration <= EMERGENCY
        self._stopping, self._emergency = None, decided.acceleration if hard else None
        if state is State.COMPUTER and hard:
            self._stopping = decided.acceleration
        return Demand(None, decided.acceleration) if state is State.BRAKES_ONLY else decided

    def _decided(self, state: State, steady: float) -> Demand:
        """A decision counts only in the mode that it was made for."""
        decision = self._current(steady)
        if decision is None or decision.mode != state.mode.value:
            return Demand()
        return Demand(
            decision.output.curvature if decision.steer else None,
            decision.output.acceleration if decision.control_speed else None,
        )

    def _current(self, steady: float) -> msg.Decision | None:
        return self._latest if self._watchdog.alive(steady) else None
