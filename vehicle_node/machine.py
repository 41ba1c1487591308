"""Who is in control: one state machine, driven by the tables in `rules`.

Faults and overrides only ever move it towards the driver or towards a stop. Nothing but a request
engages it.
"""

import math
from collections.abc import Set
from enum import Enum

from guardian_core.modes import Mode
from guardian_core.node import Reply
from vehicle_node.alerts import Alert
from vehicle_node.rules import Effect, Fault, Input, SafeState, effect, safe_state

ALERT_TIME = 1.0  # s for which the driver is told of an event


class State(Enum):
    MANUAL = "manual"
    PARALLEL = "parallel"
    BRAKES_ONLY = "brakes_only"
    FINISHING_STOP = "finishing_stop"
    COMPUTER = "computer"
    STOPPING = "stopping"

    @property
    def mode(self) -> Mode:
        return _MODES[self]


_MODES = {
    State.MANUAL: Mode.MANUAL,
    State.PARALLEL: Mode.PARALLEL,
    State.BRAKES_ONLY: Mode.PARALLEL,
    State.FINISHING_STOP: Mode.PARALLEL,
    State.COMPUTER: Mode.COMPUTER,
    State.STOPPING: Mode.COMPUTER,
}
_PREVENT_ENGAGING = {SafeState.HAND_OVER, SafeState.STOP, SafeState.RELEASE}


class ModeMachine:
    def __init__(self) -> None:
        self.state = State.MANUAL
        self.reason = "not engaged yet"
        self._inputs: Set[Input] = set()
        self._faults: Set[Fault] = {Fault.CAR}
        self._time = 0.0
        self._event, self._event_ends = Alert.NONE, -math.inf

    @property
    def alert(self) -> Alert:
        if self.state is State.STOPPING:
            return Alert.TAKEOVER
        if self.state is State.FINISHING_STOP:
            return Alert.UNPROTECTED
        return self._event if self._time < self._event_ends else Alert.NONE

    def request(self, mode: Mode) -> Reply:
        obstacles = [
            it.value for it in Input if it in self._inputs and effect(it, mode) is Effect.DISENGAGE
        ]
        obstacles += [
            it.value
            for it in Fault
            if it in self._faults and safe_state(it, mode) in _PREVENT_ENGAGING
        ]
        if obstacles:
            self._enter(self.state, Alert.WARNING, f"{mode.value} refused: {'; '.join(obstacles)}")
        else:
            alert = Alert.DISENGAGED if mode is Mode.MANUAL else Alert.ENGAGED
            self._enter(State(mode.value), alert, f"{mode.value} requested")
        return Reply(not obstacles, self.reason)

    def tell(self, alert: Alert, reason: str) -> None:
        """Of something that changes no state. Anything more pressing goes first."""
        if self.alert is Alert.NONE:
            self._enter(self.state, alert, reason)

    def update(self, time: float, inputs: Set[Input], faults: Set[Fault], mid_stop: bool) -> None:
        """`mid_stop` is whether the guardian has begun an emergency stop that is not yet over."""
        known, self._time, self._inputs, self._faults = self._faults, time, inputs, faults
        for it in Input:
            if it in inputs and effect(it, self.state.mode) is Effect.DISENGAGE:
                self._enter(State.MANUAL, Alert.DISENGAGED, it.value)
        for fault in Fault:
            if fault in faults:
                self._respond(fault, fault not in known, mid_stop)
        if self.state is State.FINISHING_STOP and not mid_stop:
            self._enter(State.MANUAL, Alert.UNPROTECTED, self.reason)

    def _respond(self, fault: Fault, is_new: bool, mid_stop: bool) -> None:
        response = safe_state(fault, self.state.mode)
        if response is SafeState.RELEASE:
            alert = Alert.TAKEOVER if self.state.mode is Mode.COMPUTER else Alert.UNPROTECTED
            self._enter(State.MANUAL, alert, fault.value)
        elif self.state in (State.STOPPING, State.FINISHING_STOP):
            return  # the first cause stays the reason
        elif response is SafeState.STOP:
            self._enter(State.STOPPING, Alert.TAKEOVER, fault.value)
        elif response is SafeState.HAND_OVER:
            self._enter(
                State.FINISHING_STOP if mid_stop else State.MANUAL, Alert.UNPROTECTED, fault.value
            )
        elif response is SafeState.BRAKES_ONLY and self.state is State.PARALLEL:
            self._enter(State.BRAKES_ONLY, Alert.UNPROTECTED, fault.value)
        elif response is SafeState.CARRY_ON and is_new:
            self._enter(self.state, Alert.WARNING, fault.value)

    def _enter(self, state: State, alert: Alert, reason: str) -> None:
        self.state, self.reason = state, reason
        self._event, self._event_ends = alert, self._time + ALERT_TIME
