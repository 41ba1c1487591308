"""How late things run, learnt from the latest rides. A wide guess stands in until there are some."""

from collections import defaultdict, deque
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from guardian_core.numeric import Floats

REMEMBERED, GUESSED = 500, 100  # rides
SLACK = 60.0  # s added to both sides of a ratio, so that a short drive says little
SPREAD = 0.3  # of the guessed ratio's logarithm

_GUESSES = np.exp(SPREAD * ndtri((np.arange(GUESSED) + 0.5) / GUESSED))


class Interval(NamedTuple):
    """Nine in ten fall between its ends."""

    earliest: float
    expected: float
    latest: float


class Delays:
    """Ratios of the time taken to the time planned, for each kind of plan."""

    def __init__(self) -> None:
        self._ratios: dict[Hashable, deque[float]] = defaultdict(lambda: deque(maxlen=REMEMBERED))

    def learn(self, kind: Hashable, planned: float, taken: float) -> None:
        self._ratios[kind].append((taken + SLACK) / (planned + SLACK))

    def interval(self, kind: Hashable, now: float, planned: float) -> Interval:
        ratios = np.sort(_topped_up(np.array(self._ratios[kind]), _GUESSES))
        chosen = ratios[[len(ratios) // 20, len(ratios) // 2, -1 - len(ratios) // 20]]
        return Interval(*(now + np.maximum(chosen * (planned + SLACK) - SLACK, 0.0)).tolist())


class Trips:
    """The time from door to door. Whoever leaves later meets other vehicles than are near now, so
    it comes from the waits that riders have had, and not from the present one."""

    def __init__(self) -> None:
        self._trips: dict[Hashable, deque[tuple[float, float]]] = defaultdict(
            lambda: deque(maxlen=REMEMBERED)
        )

    def learn(self, service: Hashable, wait: float, direct: float, taken: float) -> None:
        self._trips[service].append((wait, (taken + SLACK) / (direct + SLACK)))

    def allowance(self, service: Hashable, direct: float, guess: float, chance: float) -> float:
        """s that are enough with that chance, for a trip that takes `direct` with no detour."""
        waits, ratios = np.reshape(self._trips[service], (-1, 2)).T
        times = _topped_up(waits + ratios * (direct + SLACK), _GUESSES * (guess + SLACK)) - SLACK
        return float(np.quantile(times, chance, method="higher"))


def _topped_up(seen: Floats, guesses: Floats) -> Floats:
    """Each ride that has been seen takes the place of a guess."""
    lacking = max(GUESSED - len(seen), 0)
    return np.append(
        seen, guesses[((np.arange(lacking) + 0.5) * GUESSED / max(lacking, 1)).astype(int)]
    )
