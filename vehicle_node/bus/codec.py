"""One CAN message's quantities, to and from its bytes."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from guardian_core import messages as msg
from guardian_core.numeric import clamp
from vehicle_node.bus.checksums import CHECKSUMS
from vehicle_node.bus.layout import Layout, Quantity

Decoded = tuple[Mapping[str, float], int]
"""The quantities, and the counter."""


class Frame(NamedTuple):
    bus: int
    id: int
    extended: bool
    data: bytes

    @classmethod
    def of(cls, it: msg.CanFrame) -> "Frame":
        return cls(it.bus, it.id, it.extended, it.data.tobytes())

    @property
    def address(self) -> tuple[int, int, bool]:
        return self[:3]


class Codec:
    def __init__(self, layout: Layout, name: str, quantities: Mapping[Any, Quantity]) -> None:
        self.name, self.framing = name, layout.messages[name]
        self._definition = definition = layout.definition(name)
        self.address = self.framing.bus, definition.frame_id, definition.is_extended_frame
        self._quantities = [(q, it, it.names) for q, it in quantities.items() if it.message == name]
        self._checksum = CHECKSUMS[self.framing.checksum] if self.framing.checksum else None
        self._signals = {signal.name: signal for signal in definition.signals}
        self._blank = dict.fromkeys(self._signals, 0) | {
            signal: self._raw(signal, value) for signal, value in self.framing.constants.items()
        }
        counter = self.framing.counter
        self.counter_modulus = 2 ** self._signals[counter].length if counter else 1
        self._last_frame: Frame | None = None
        self._last: Decoded | None = None

    def decode(self, frame: Frame) -> Decoded | None:
        """None if the frame is corrupt."""
        if frame != self._last_frame:  # switches and states repeat themselves nearly always
            self._last_frame, self._last = frame, self._decode(frame)
        return self._last

    def _decode(self, frame: Frame) -> Decoded | None:
        data = frame.data
        if self._checksum:
            if len(data) != self._definition.length or not data.endswith(
                self._checksum(frame.id, data)
            ):
                return None
        elif len(data) < self._definition.length:  # some logs drop trailing zeros
            data = data.ljust(self._definition.length, b"\0")
        signals: dict[str, Any] = self._definition.decode_simple(data, decode_choices=False)
        values = {}
        for name, quantity, parts in self._quantities:
            value = signals[parts[0]] + (signals[parts[1]] if quantity.plus else 0)
            listed = quantity.values
            values[name] = (
                listed.get(int(value), quantity.otherwise) if listed else value * quantity.scale
            )
        return values, int(signals.get(self.framing.counter or "", 0))

    def encode(self, values: Mapping[str, float], counter: int) -> Frame:
        raw = dict(self._blank)
        for name, quantity, parts in self._quantities:
            value = values[name]
            remainder = (
                _listed_signal(quantity, value) if quantity.values else value / quantity.scale
            )
            for part in parts:
                raw[part] = self._raw(part, remainder)
                remainder -= raw[part] * self._signals[part].scale + self._signals[part].offset
        if self.framing.counter:
            raw[self.framing.counter] = counter % self.counter_modulus
        data = self._definition.encode(raw, scaling=False, strict=False)
        if self._checksum:
            tail = self._checksum(self._definition.frame_id, data)
            data = data[: -len(tail)] + tail
        return Frame(*self.address, data)

    def _raw(self, name: str, value: float) -> int:
        """Saturates: a value that wrapped round would steer the other way."""
        signal = self._signals[name]
        span = 1 << signal.length
        lowest = -span // 2 if signal.is_signed else 0
        return round(clamp((value - signal.offset) / signal.scale, lowest, lowest + span - 1))


def _listed_signal(quantity: Quantity, value: float) -> float:
    """The signal value that stands for `value`; only zero is ever rounded to zero."""
    listed = dict(quantity.values or {})
    listed[min(set(range(len(listed) + 1)) - set(listed))] = quantity.otherwise
    return min(listed, key=lambda raw: (bool(listed[raw]) != bool(value), abs(listed[raw] - value)))


def codecs(layout: Layout, quantities: Mapping[Any, Quantity]) -> list[Codec]:
    """One for each message that carries any of `quantities`."""
    names = dict.fromkeys(quantity.message for quantity in quantities.values())
    return [Codec(layout, name, quantities) for name in names]
