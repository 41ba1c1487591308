"""Ways to break a running lockstep graph. Each lasts from `start` for `length` seconds."""

import copy
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from guardian.lockstep import Lockstep
from guardian.recorder import RecorderParameters
from guardian.sim.node import SimulatorNode
from guardian_core import messages as msg
from guardian_core.topics import Topic
from vehicle_node.bus.codec import Frame
from vehicle_node.bus.port import Port
from vehicle_node.driving import DrivingVehicleNode

LATENESS = 1.0  # s


@dataclass(frozen=True)
class Bench:
    """A running simulation, and when to break it."""

    runner: Lockstep
    simulator: SimulatorNode
    start: float
    length: float

    @property
    def broken(self) -> bool:
        return self.start <= self.runner.elapsed < self.start + self.length


def spoil_sensor(topic: Topic[Any], how: str, bench: Bench) -> None:
    runner, earlier = bench.runner, bench.runner.intercept
    last_good: list[Any] = []

    def intercept(published: Topic[Any], message: Any, deliver: Callable[[Any], None]) -> None:
        if published.name != topic.name:
            assert earlier
            earlier(published, message, deliver)
        elif not bench.broken:
            last_good[:] = [message]
            deliver(message)
        elif how == "frozen":
            deliver(replace(last_good[0], header=message.header))
        elif how == "late":
            runner.after(LATENESS, lambda: deliver(message))
        elif how == "NaN":
            deliver(_with_nans(message))

    runner.intercept = intercept


def _with_nans(message: Any) -> Any:
    if isinstance(message, msg.Imu):
        return replace(message, angular_velocity=msg.Vector3(math.nan, math.nan, math.nan))
    if isinstance(message, msg.NavSatFix):
        return replace(message, latitude=math.nan)
    spoiled = copy.copy(message)
    spoiled.data = np.full(len(message.data) // 4, np.nan, np.float32).view(np.uint8)
    return spoiled


def halt_node(name: str, for_good: bool, bench: Bench) -> None:
    until = math.inf if for_good else bench.start + bench.length
    bench.runner.at(bench.start, lambda: bench.runner.halted_until.update({name: until}))


class _TamperedPort(Port):
    def __init__(self, port: Port, bench: Bench, how: str, frame_id: int | None) -> None:
        super().__init__(port.buses)
        self._bench, self._how, self._frame_id = bench, how, frame_id
        self._last_good: dict[int, Frame] = {}

    def send(self, frames: Iterable[Frame]) -> list[Frame]:
        return super().send(spoiled for frame in frames if (spoiled := self._tamper(frame)))

    def _tamper(self, frame: Frame) -> Frame | None:
        if not self._bench.broken or self._frame_id not in (None, frame.id):
            self._last_good[frame.id] = frame
            return frame
        corrupt = frame._replace(
            data=frame.data[:2] + bytes([frame.data[2] ^ 0x40]) + frame.data[3:]
        )
        return {"corrupt": corrupt, "repeated": self._last_good[frame.id], "lost": None}[self._how]


def spoil_frames(how: str, frame_id: int | None, bench: Bench) -> None:
    """Of the car's frames with `frame_id`, or of all."""
    kit = bench.simulator.kit
    kit.port = _TamperedPort(kit.port, bench, how, frame_id)


def switch_bus_off(bench: Bench) -> None:
    bus = cast(DrivingVehicleNode, bench.runner.nodes["vehicle"]).port.buses[0]
    bench.runner.at(bench.start, bus.shutdown)


def send_as_stranger(frame_id: int, bench: Bench) -> None:
    frame = Frame(0, frame_id, False, bytes(8))
    bench.runner.at(bench.start, lambda: bench.simulator.kit.port.send([frame]))


def jump_clock(by: float, bench: Bench) -> None:
    bench.runner.at(bench.start, lambda: setattr(bench.runner, "clock_error", by))


def fill_disk(bench: Bench) -> None:
    recorder, more_than_any_disk = (
        bench.runner.nodes["recorder"],
        RecorderParameters(reserve_mb=1e15),
    )
    bench.runner.at(bench.start, lambda: setattr(recorder, "parameters", more_than_any_disk))
