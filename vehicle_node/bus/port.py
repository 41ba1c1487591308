"""The python-can buses that a node was handed."""

from collections.abc import Iterable, Iterator, Sequence

import can

from vehicle_node.bus.codec import Frame

MOST_FRAMES = 400  # from one bus in one tick; a flood must not hold up the commands


class Port:
    """Never blocks and never raises: `failed` says whether the last exchange went wrong."""

    def __init__(self, buses: Sequence[can.BusABC]) -> None:
        self.buses = buses
        self.failed = False

    def receive(self) -> Iterator[Frame]:
        for number, bus in enumerate(self.buses):
            try:
                for _ in range(MOST_FRAMES):
                    if (it := bus.recv(timeout=0)) is None:
                        break
                    if it.is_rx and not (it.is_error_frame or it.is_remote_frame):
                        yield Frame(number, it.arbitration_id, it.is_extended_id, bytes(it.data))
            except (can.CanError, OSError, ValueError):  # ValueError: a garbled serial line
                self.failed = True

    def send(self, frames: Iterable[Frame]) -> list[Frame]:
        """The frames that went out."""
        sent = []
        self.failed = False
        for frame in frames:
            message = can.Message(
                arbitration_id=frame.id, is_extended_id=frame.extended, data=frame.data
            )
            try:
                self.buses[frame.bus].send(message, timeout=0.002)
                sent.append(frame)
            except (can.CanError, OSError):
                self.failed = True
        return sent
