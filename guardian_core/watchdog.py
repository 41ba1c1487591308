"""Notices when something that comes regularly has stopped coming."""

import math

SHORTEST_TIMEOUT = 0.075  # s; leaves time to act within 100 ms
MISSED_PERIODS = 2.3  # forgives one lost message, and leaves time to act within three periods
LONGEST_PERIOD = 1.0  # s


class Watchdog:
    """Runs on the steady clock. Without a stated period it learns one from the arrivals."""

    def __init__(self, period: float | None = None) -> None:
        self._learning = period is None
        self._period = period or LONGEST_PERIOD
        self._fed = -math.inf

    def feed(self, time: float) -> None:
        gap, self._fed = time - self._fed, time
        if self._learning and gap < LONGEST_PERIOD:
            # Slow to follow a lengthening gap, so that a failing source cannot teach it patience.
            unknown = self._period == LONGEST_PERIOD
            self._period += (1.0 if unknown else 0.05) * (min(gap, 3 * self._period) - self._period)
            self._period = max(self._period, 1e-3)

    def alive(self, time: float) -> bool:
        return time - self._fed <= max(SHORTEST_TIMEOUT, MISSED_PERIODS * self._period)

    def stopped(self, time: float) -> bool:
        """Was alive once, and is not now."""
        return self._fed > -math.inf and not self.alive(time)
