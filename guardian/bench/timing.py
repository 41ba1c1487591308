"""How everything is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    name: str
    ours_ms: float
    peer: str
    peer_ms: float | None
    note: str = ""


def median_ms(*contenders: Callable[[], object], rounds: int = 7, calls: int = 20) -> list[float]:
    """Each one's median time for a call. They take turns, so that a busy spell hits all alike."""
    samples: list[list[float]] = [[] for _ in contenders]
    for _ in range(rounds):
        for contender, times in zip(contenders, samples, strict=True):
            contender()  # compiles it, or warms the caches that the last one emptied
            for _ in range(calls):
                started = time.perf_counter()
                contender()
                times.append(1000 * (time.perf_counter() - started))
    return [round(statistics.median(times), 4) for times in samples]


def missing(name: str, ours: Callable[[], object], peer: str) -> Timing:
    return Timing(name, median_ms(ours)[0], f"{peer} (not installed: see the [bench] extra)", None)
