"""Keeps us off the bus while anybody else sends the commands."""

import math

QUIET_TIME = 0.5  # s without a stranger's command before sending our own


class Quiet:
    """Two senders of one command would take turns at the wheel. Times are on the steady clock."""

    def __init__(self) -> None:
        self._since, self._stranger_at = math.inf, -math.inf

    def listening(self, time: float) -> None:
        """The bus has been listened to since the first call."""
        self._since = min(self._since, time)

    def stranger_spoke(self, time: float) -> None:
        self._stranger_at = time

    def interrupted(self, time: float) -> bool:
        return time - self._stranger_at <= QUIET_TIME

    def may_transmit(self, time: float) -> bool:
        return time - self._since > QUIET_TIME and not self.interrupted(time)
