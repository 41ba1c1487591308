"""How late things run, learnt from the latest rides. At first a wide guess stands in."""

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
        self._sorted: dict[Hashable, Floats] = {}

    def learn(self, kind: Hashable, planned: float, taken: float) -> None:
        self._ratios[kind].append((taken + SLACK) / (planned + SLACK))
        self._sorted.pop(kind, None)

    def allowance(self, kind: Hashable, planned: float, chance: float) -> float:
        """s that are enough with that chance."""
        return _quantile(self._samples(kind), chance) * (planned + SLACK) - SLACK

    def interval(self, kind: Hashable, now: float, planned: float) -> Interval:
        times = (max(self.allowance(kind, planned, chance), 0.0) for chance in (0.05, 0.5, 0.95))
        return Interval(*(now + it for it in times))

    def _samples(self, kind: Hashable) -> Floats:
        if kind not in self._sorted:
            self._sorted[kind] = _topped_up(np.array(self._ratios[kind]), _GUESSES)
        return self._sorted[kind]


class Trips:
    """The time from door to door, with the waits that the latest riders have had."""

    def __init__(self) -> None:
        self._trips: dict[Hashable, deque[tuple[float, float]]] = defaultdict(
            lambda: deque(maxlen=REMEMBERED)
        )

    def learn(self, service: Hashable, wait: float, direct: float, taken: float) -> None:
        self._trips[service].append((wait, (taken + SLACK) / (direct + SLACK)))

    def allowance(self, service: Hashable, direct: float, guess: float, chance: float) -> float:
        """s that are enough with that chance, for a trip that takes `direct` with no detour.

        Half of the risk is kept in hand, since waits may have grown by the time the rider leaves.
        """
        waits, ratios = np.reshape(self._trips[service], (-1, 2)).T
        times = _topped_up(waits + ratios * (direct + SLACK), _GUESSES * (guess + SLACK)) - SLACK
        return _quantile(times, (1 + chance) / 2)


def _topped_up(seen: Floats, guesses: Floats) -> Floats:
    """Sorted. Each ride that has been seen takes the place of a guess."""
    lacking = max(GUESSED - len(seen), 0)
    kept = (np.arange(lacking) + 0.5) * GUESSED / max(lacking, 1)
    return np.sort(np.append(seen, guesses[kept.astype(int)]))


def _quantile(ordered: Floats, chance: float) -> float:
    return ordered.item(int(chance * len(ordered)))
