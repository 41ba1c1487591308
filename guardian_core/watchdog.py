"""Notices when something that comes regularly has stopped coming."""

import math
import statistics
from collections import deque

SHORTEST_TIMEOUT = 0.075  # s; leaves time to act within 100 ms
MISSED_PERIODS = 2.3  # forgives one lost message, and leaves time to act within three periods
LONGEST_PERIOD = 1.0  # s


class Watchdog:
    """Runs on the steady clock. Without a stated period it learns one from messages' stamps."""

    def __init__(self, period: float = LONGEST_PERIOD) -> None:
        self._period = period
        self._intervals: deque[float] = deque(maxlen=15)
        self._fed, self._stamp = -math.inf, math.nan

    def feed(self, time: float, stamp: float = math.nan) -> None:
        interval, self._fed, self._stamp = stamp - self._stamp, time, stamp
        if 0 < interval < LONGEST_PERIOD:
            self._intervals.append(interval)
            self._period = statistics.median(self._intervals)

    def alive(self, time: float) -> bool:
        return time - self._fed <= max(SHORTEST_TIMEOUT, MISSED_PERIODS * self._period)

    def stopped(self, time: float) -> bool:
        """Was alive once, and is not now."""
        return self._fed > -math.inf and not self.alive(time)
