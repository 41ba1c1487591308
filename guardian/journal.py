"""Notes each call that a live process makes to its nodes."""

from typing import Any

import numpy as np

from guardian_core import messages as msg
from guardian_core.stamps import NANOSECONDS

PERIOD = 0.2  # s between pages
NO_STAMP = -1


def stamp_of(message: Any) -> int:
    """Tells one message on a topic from another."""
    header = getattr(message, "header", None)
    return header.stamp.sec * NANOSECONDS + header.stamp.nanosec if header else NO_STAMP


class Journal:
    def __init__(self) -> None:
        self._calls: list[str] = []
        self.entries: list[tuple[int, float, float, int]] = []
        """The call's number, both clocks and the message's stamp."""

    def number(self, *call: str) -> int:
        self._calls.append(" ".join(call))
        return len(self._calls) - 1

    def page(self) -> msg.Journal:
        """Everything since the last."""
        columns = list(zip(*self.entries, strict=True)) or [()] * 4
        self.entries.clear()
        types = np.uint16, np.float64, np.float64, np.int64
        return msg.Journal(self._calls, *map(np.array, columns, types))
