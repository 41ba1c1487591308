"""Notices Ctrl-C, and the other requests to stop."""

import signal
import time
from typing import Any

STOP_SIGNALS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP


class Interruption:
    """It takes no lock: a handler may run while its thread holds one, and would wait for ever."""

    def __init__(self) -> None:
        self.came = False
        self._handlers: dict[int, Any] = {}

    def __enter__(self) -> "Interruption":
        self._handlers = {number: signal.signal(number, self._note) for number in STOP_SIGNALS}
        return self

    def __exit__(self, *error: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def wait(self, seconds: float) -> bool:
        """Whether one has come by then."""
        if not self.came:
            time.sleep(seconds)
        return self.came

    def _note(self, *_: object) -> None:
        self.came = True
