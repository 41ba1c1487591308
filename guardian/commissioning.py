"""`guardian commission`: the operator's side. It needs the CAN bus, and no ROS."""

import math
import os
import select
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress

from guardian import devices
from guardian.config import Config
from vehicle_node.bus.link import TICK
from vehicle_node.commissioning.record import AXES, Axis, Commissioning, Response, mapping_of
from vehicle_node.commissioning.steps import Sample, measure
from vehicle_node.commissioning.tester import Tester
from vehicle_node.description import Vehicle

WORD_LASTS = 2.0  # s; steps never begin longer than this after the operator asked for them
PROMPTS: dict[Axis, str] = {
    "steering": "The wheel will turn 17 degrees each way for 4 s. Hands off it, but ready.",
    "throttle": "The car will gain 3 km/h. Feet off the pedals, but over the brake.",
    "brake": "The car will lose 5 km/h. Feet off the pedals, but over the brake.",
}


class Procedure:
    """Takes the axes in turn. Each begins on the operator's word, and again if it was abandoned."""

    def __init__(self, tester: Tester, say: Callable[[str], None]) -> None:
        self._tester, self._say = tester, say
        self._word_until = -math.inf
        self._stepping = False
        self.traces: dict[Axis, list[Sample]] = {}
        self._prompt()

    @property
    def next_axis(self) -> Axis | None:
        return next((axis for axis in AXES if axis not in self.traces), None)

    def tick(self, now: float, word: bool) -> None:
        """A word during the steps stops them."""
        tester, axis = self._tester, self.next_axis
        tester.tick(now)
        if axis is None:
            return
        if self._stepping and word:
            tester.release()
            self._end(axis, "the operator stopped it")
        elif self._stepping and not tester.axis:
            self._end(axis, tester.abandoned)
        elif word:
            self._word_until = now + WORD_LASTS
        elif self._word_until > -math.inf:
            if not (obstacle := tester.obstacle()):
                self._stepping, self._word_until = True, -math.inf
                tester.begin(axis)
            elif now > self._word_until:
                self._end(axis, obstacle)

    def record(self, vehicle: Vehicle) -> Commissioning:
        """Only once the car has been released: fitting takes longer than a TICK."""
        responses: dict[Axis, Response] = {
            axis: measure(axis, trace, vehicle) for axis, trace in self.traces.items()
        }
        return Commissioning(mapping=mapping_of(vehicle), responses=responses)

    def _end(self, axis: Axis, abandoned: str) -> None:
        self._stepping, self._word_until = False, -math.inf
        if not abandoned:
            self.traces[axis] = self._tester.trace
        self._say(f"You have the car. {f'Not measured: {abandoned}' if abandoned else 'Measured'}.")
        self._prompt()

    def _prompt(self) -> None:
        if axis := self.next_axis:
            self._say(f"Next, {axis}. Go straight at 10 to 16 km/h. {PROMPTS[axis]} Press Enter.")


def commission(config: Config) -> Commissioning:
    """Until every axis has been measured, or Ctrl-C, or the end of the operator's input."""
    vehicle = config.calibrated().vehicle
    with ExitStack() as stack:
        tester = Tester(vehicle, **devices.open_buses(config.buses, stack))
        stack.callback(tester.release)
        procedure = Procedure(tester, lambda line: print(line, file=sys.stderr, flush=True))
        with suppress(KeyboardInterrupt, EOFError):
            while procedure.next_axis:
                word = _hear_operator(TICK - time.monotonic() % TICK)
                procedure.tick(time.monotonic(), word)
    return procedure.record(vehicle)


def _hear_operator(wait: float) -> bool:
    """All that was typed counts as one word, so that a held key cannot queue up steps."""
    time.sleep(wait)
    if not select.select([sys.stdin], [], [], 0)[0]:
        return False
    if not os.read(sys.stdin.fileno(), 4096):
        raise EOFError
    return True
