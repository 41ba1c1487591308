"""The python-can buses that a node was handed."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import can
from can.interfaces.socketcan import SocketcanBus

from vehicle_node.bus.codec import Frame

PATIENCE = 5  # ticks in a row with a failed send; the kit rides out a few, as on a busy bus
MOST_FRAMES = 400  # from one bus in one tick; a flood must not hold up the commands


class Port:
    """Never blocks and never raises. A bus that cannot be read is noticed by its silence."""

    def __init__(self, buses: Sequence[can.BusABC]) -> None:
        self.buses = buses
        self._failures = 0

    @property
    def failed(self) -> bool:
        return self._failures >= PATIENCE

    def receive(self) -> Iterator[Frame]:
        for number, bus in enumerate(self.buses):
            with suppress(can.CanError, OSError, ValueError):  # ValueError: a garbled serial line
                for _ in range(MOST_FRAMES):
                    if (it := bus.recv(timeout=0)) is None:
                        break
                    # SocketCAN echoes none of our own, and marks those of other programs as sent.
                    theirs = it.is_rx or isinstance(bus, SocketcanBus)
                    if theirs and not (it.is_error_frame or it.is_remote_frame):
                        yield Frame(number, it.arbitration_id, it.is_extended_id, bytes(it.data))

    def send(self, frames: Iterable[Frame]) -> list[Frame]:
        """The frames that went out."""
        sent, failed = [], False
        for frame in frames:
            message = can.Message(
                arbitration_id=frame.id, is_extended_id=frame.extended, data=frame.data
            )
            try:
                self.buses[frame.bus].send(message, timeout=0.002)
                sent.append(frame)
            except (can.CanError, OSError):
                failed = True
        self._failures = self._failures + 1 if failed else 0
        return sent
