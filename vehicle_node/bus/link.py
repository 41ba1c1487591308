"""The two ends of a periodic CAN conversation: counters, rates and time-outs."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from vehicle_node.bus.codec import Codec, Frame, codecs
from vehicle_node.bus.layout import Layout, Quantity

TICK = 0.01  # s
MISSED_PERIODS = 8.5  # leaves a tick in which to act before the tenth
BAD_COUNTERS = 5


@dataclass
class _Stream:
    codec: Codec
    heard_at: float = -math.inf
    counter: int | None = None
    bad_counters: int = 0


class Receiver:
    def __init__(self, layout: Layout, quantities: Mapping[Any, Quantity]) -> None:
        self._streams = {codec.address: _Stream(codec) for codec in codecs(layout, quantities)}
        self.values: defaultdict[str, float] = defaultdict(float)
        """The latest of each quantity; zero for one that this car does not have."""

    def read(self, frame: Frame, time: float) -> bool:
        """Whether the frame was one of ours, and sound."""
        stream = self._streams.get(frame.address)
        decoded = stream and stream.codec.decode(frame)
        if not (stream and decoded):
            return False
        values, counter = decoded
        if stream.codec.counter_modulus > 1 and stream.counter is not None:
            step = (counter - stream.counter) % stream.codec.counter_modulus
            change = -1 if step == 1 else 1
            stream.bad_counters = min(max(stream.bad_counters + change, 0), BAD_COUNTERS)
            if step == 0:
                return False
        stream.counter, stream.heard_at = counter, time
        self.values.update(values)
        return True

    def silent(self, time: float) -> str | None:
        """The name of a periodic message that has stopped, or whose counter has gone wrong."""
        for stream in self._streams.values():
            rate = stream.codec.framing.rate
            overdue = rate and time - stream.heard_at > MISSED_PERIODS / rate
            if overdue or stream.bad_counters >= BAD_COUNTERS:
                return stream.codec.name
        return None


class Sender:
    def __init__(self, layout: Layout, quantities: Mapping[Any, Quantity]) -> None:
        self._schedule = [
            (codec, round(1 / (TICK * (codec.framing.rate or 5))))
            for codec in codecs(layout, quantities)
        ]
        self.addresses = {codec.address for codec, _ in self._schedule}
        self._ticks = 0

    def tick(self, values: Mapping[str, float], everything: bool = False) -> list[Frame]:
        """The frames that are due. Call it every TICK."""
        tick, self._ticks = self._ticks, self._ticks + 1
        return [
            codec.encode(values, counter=1 + math.ceil(tick / every))
            for codec, every in self._schedule
            if everything or tick % every == 0
        ]
