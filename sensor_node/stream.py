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
from guardian_core.stamps import seconds, stamp_at

SILENCE = 1.5  # s; even a 1 Hz receiver speaks more often
RESTART = 1.0  # s; a stamp further back than this is a new recording, and not a late message
_LEVEL = msg.DiagnosticStatus


class SensorParameters(Settings):
    max_delay: float = Field(0.5, gt=0, le=10)
    """s from stamp to arrival. Beyond it a measurement is dropped as stale."""


class SensorNode(Node[SensorParameters]):
    def __init__(self, parameters: SensorParameters) -> None:
        super().__init__(parameters)
        self._mounts = Mounts()
        self._last_stamp = self._last_arrival = -math.inf
        self._delay = 0.0
        self._passed = 0
        self._problem = ""
        self._previous: NDArray[Any] = np.empty(0)

    @on(topics.TF_STATIC)
    def handle_mountings(self, message: msg.TFMessage) -> None:
        self._mounts.add(message)

    @contextmanager
    def checking(self) -> Iterator[None]:
        """Drops a message whose handling raises `InputError`, and reports why."""
        self._last_arrival = self.now
        try:
            yield
            self._passed += 1
        except InputError as error:
            self._problem = str(error)

    def checked_stamp(self, header: msg.Header) -> msg.Time:
        stamp = header.stamp if header.stamp.sec or header.stamp.nanosec else stamp_at(self.now)
        time = seconds(stamp)
        self._delay = self.now - time
        if abs(self._delay) > self.parameters.max_delay:
            raise InputError("stamps are stale or on another clock; synchronise the sensor's clock")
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

    def mounting(self, frame: str) -> Floats:
        to_base = self._mounts.to_base(frame)
        if to_base is None:
            raise InputError(
                f"nothing links frame {frame!r} to {BASE_LINK}; add it to the rig file"
            )
        return to_base

    def health(self) -> Health:
        passed, problem = self._passed, self._problem
        self._passed, self._problem = 0, ""
        values = {"rate_hz": passed, "delay_ms": 1000 * self._delay}  # reported once a second
        if self.now - self._last_arrival > SILENCE:
            return Health(_LEVEL.STALE, "no messages", values)
        if problem:
            return Health(_LEVEL.WARN if passed else _LEVEL.ERROR, problem, values)
        return Health(values=values)
