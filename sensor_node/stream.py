"""What every sensor's node does: check stamps, find the mounting and report health."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK, Mounts
from guardian_core.node import Health, Node, on
from guardian_core.numeric import Floats
from guardian_core.settings import Settings
from guardian_core.stamps import OTHER_CLOCK, seconds, stamp_at

SILENCE = 1.5  # s; even a 1 Hz receiver speaks more often
RESTART = 1.0  # s; a stamp further back than this is a bag that has looped, and not a late message
_LEVEL = msg.DiagnosticStatus


class SensorParameters(Settings):
    max_delay: float = Field(0.5, gt=0, le=5)
    """s from stamp to arrival. Beyond it a measurement is dropped as stale."""
    nearest_return: float = Field(0.0, ge=0, le=5)
    """m from a spinning lidar within which its returns are echoes off the car's own roof."""
    gyro_scale: float = 1.0
    """Turns the IMU's rates into rad/s: 0.0174533 for degrees."""
    accelerometer_scale: float = 1.0
    """Turns its accelerations into m/s^2: 9.81 for g."""
    wheel_joints: tuple[str, ...] = ()
    """The undriven wheels in a JointState. Left empty, all joints with "rear" in their name."""
    wheel_radius: float = Field(0.317, gt=0.05, le=1)
    """m"""
    wheel_scale: float = Field(1.0, gt=0)
    """This and the next are filled in from the rig."""
    stamp_delays: dict[str, float] = Field(default_factory=dict)


class Stream:
    """One sensor's messages."""

    def __init__(self, max_delay: float, stamp_delay: float = 0.0) -> None:
        self._max_delay, self._stamp_delay = max_delay, stamp_delay
        self._last_stamp = self._last_arrival = -math.inf
        self._began = math.nan
        self._clock_offset = self._delay = 0.0
        self._previous: NDArray[Any] = np.empty(0)
        self.passed = 0
        self.problem = ""

    def checked_stamp(self, stamp: msg.Time, now: float) -> msg.Time:
        """The stamp on our own clock."""
        is_first, self._last_arrival = (
            not self._last_arrival <= now < self._last_arrival + OTHER_CLOCK,
            now,
        )
        if not (stamp.sec or stamp.nanosec):
            stamp = stamp_at(now)
        if self._stamp_delay:
            stamp = stamp_at(seconds(stamp) - self._stamp_delay)
        if is_first:
            self._began, offset = now, now - seconds(stamp)
            self._clock_offset = offset if abs(offset) > OTHER_CLOCK else 0.0
        if self._clock_offset:  # the quickest arrival is the best guess, allowing for drift
            self._clock_offset = min(self._clock_offset + 1e-5, now - seconds(stamp))
            stamp = stamp_at(seconds(stamp) + self._clock_offset)
        time = seconds(stamp)
        self._delay = now - time
        if abs(self._delay) > self._max_delay:
            raise InputError(
                "stamps are late or early; check the sensor's clock and its driver's load"
            )
        if self._last_stamp - RESTART < time <= self._last_stamp:
            raise InputError("a stamp is repeated or out of order")
        self._last_stamp = time
        return stamp

    def check_not_frozen(self, reading: NDArray[Any]) -> None:
        """A live sensor's noise changes something in every reading, even of a still scene."""
        previous, self._previous = self._previous, reading
        # The sparse comparison settles nearly every image or cloud without reading all of it.
        alike = (
            previous.shape == reading.shape
            and previous[::997].tobytes() == reading[::997].tobytes()
        )
        if alike and np.array_equal(previous, reading):
            raise InputError(
                "readings repeat exactly; check that the sensor is not frozen or blind"
            )

    def health(self, now: float) -> Health:
        """Since the last call, which was a second ago."""
        passed, problem = self.passed, self.problem
        self.passed, self.problem = 0, ""
        # A driver that started within this second is not a slow one.
        heard_for, is_new = self._last_arrival - self._began, now - self._began < 1
        rate = (passed - 1) / heard_for if is_new and passed > 1 and heard_for > 0 else passed
        values = {"rate_hz": rate, "delay_ms": 1000 * self._delay}
        if now - self._last_arrival > SILENCE:
            return Health(_LEVEL.STALE, "its messages stopped", values)
        if problem:
            return Health(_LEVEL.WARN if passed else _LEVEL.ERROR, problem, values)
        if self._clock_offset:
            return Health(
                _LEVEL.WARN, "stamps are on another clock, and were moved to ours", values
            )
        return Health(values=values)


class SensorNode(Node[SensorParameters]):
    """Serves any number of sensors of one kind, which it tells apart by their frames."""

    def __init__(self, parameters: SensorParameters) -> None:
        super().__init__(parameters)
        self.mounts = Mounts()
        self._streams: dict[str, Stream] = {}

    @on(topics.TF_STATIC)
    def handle_mountings(self, message: msg.TFMessage) -> None:
        self.mounts.add(message)
        for stream in self._streams.values():  # a driver may be heard before its mounting is
            stream.problem = ""

    @contextmanager
    def checking(self, header: msg.Header) -> Iterator[Stream]:
        """Drops a message whose handling raises `InputError`, and reports why."""
        frame = header.frame_id.lstrip("/")
        if frame not in self._streams:
            stamp_delay = self.parameters.stamp_delays.get(frame, 0.0)
            self._streams[frame] = Stream(self.parameters.max_delay, stamp_delay)
        stream = self._streams[frame]
        try:
            yield stream
            stream.passed += 1
        except InputError as error:
            stream.problem = str(error)

    def mounting(self, frame: str) -> Floats:
        to_base = self.mounts.to_base(frame)
        if to_base is None:
            raise InputError(
                f"nothing links frame {frame!r} to {BASE_LINK}; add it to the rig file"
            )
        return to_base

    def health(self) -> Health:
        each = {frame: stream.health(self.now) for frame, stream in self._streams.items()}
        if len(each) <= 1:
            return next(iter(each.values()), Health(_LEVEL.STALE, "no messages"))
        troubles = [f"{frame}: {it.message}" for frame, it in each.items() if it.level != _LEVEL.OK]
        values = {
            f"{frame}/{key}": value
            for frame, it in each.items()
            for key, value in it.values.items()
        }
        return Health(max(it.level for it in each.values()), "; ".join(troubles) or "ok", values)
