"""A CAN bus between two processes that needs no privileges: serial-line CAN over linked ptys."""

import os
import select
import threading
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from guardian.config import Bus


@contextmanager
def linked_buses() -> Iterator[tuple[Bus, Bus]]:
    """Two ends. What is sent into one comes out of the other, or is lost if nobody reads it."""
    (first, first_line), (second, second_line) = os.openpty(), os.openpty()
    for line in (first_line, second_line):
        tty.setraw(line)
    for end in (first, second):
        os.set_blocking(end, False)
    stop = threading.Event()
    relay = threading.Thread(
        target=_relay, args=({first: second, second: first}, stop), daemon=True
    )
    relay.start()
    try:
        yield _end(first_line), _end(second_line)
    finally:
        stop.set()
        relay.join()
        for descriptor in (first, first_line, second, second_line):
            os.close(descriptor)


def _end(line: int) -> Bus:
    return Bus.model_validate(
        {"interface": "slcan", "channel": os.ttyname(line), "sleep_after_open": 0, "timeout": 0}
    )


def _relay(opposite: dict[int, int], stop: threading.Event) -> None:
    while not stop.is_set():
        for end in select.select(list(opposite), [], [], 0.1)[0]:
            with suppress(BlockingIOError):
                os.write(opposite[end], os.read(end, 4096))
