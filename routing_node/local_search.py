"""Iterated local search for a tour: kick it, mend it near the kick, and keep it if it is no worse.

Two moves mend: swapping neighbouring stretches, which keeps every direction, and reversing one.
"""

from typing import NamedTuple

import numpy as np

from guardian_core.numeric import Floats, Ints, kernel

NEIGHBOURS = 7
KICKS_PER_STOP, MOST_KICKS = 60, 25_000  # without a better tour, after which it stops
MOST_WORK = 3e7  # kicks times stops
LONGEST_KICK = 30  # stops in each stretch that a kick moves
WARMTH = 0.25  # of a mean leg, by which a tour may typically be worse and still be kept
GAIN = 1e-9  # of a mean leg; any less is rounding


class _Tour(NamedTuple):
    order: Ints
    places: Ints
    """Of each stop, in the order."""
    uphill: Floats
    """How much more the tour up to each place costs when driven backwards."""


def iterated_search(costs: Floats, start: Ints) -> Ints:
    apart = costs + np.diag(np.full(len(costs), np.inf))
    nearest = np.ascontiguousarray(np.argsort(apart, axis=1)[:, : min(NEIGHBOURS, len(costs) - 1)])
    leg = max(float(np.abs(np.take_along_axis(costs, nearest[:, :2], 1)).mean()), 1e-9)
    return _search(costs, nearest, start, leg, np.random.default_rng(0))


@kernel
def _search(
    costs: Floats, nearest: Ints, start: Ints, leg: float, rng: np.random.Generator
) -> Ints:
    count = len(start)
    tour = _Tour(start.copy(), np.empty(count, np.int64), np.zeros(count + 1))
    pending = np.empty(7 * count + 8, np.int64)
    pending[:count] = start
    _index(costs, tour)
    _mend(costs, nearest, tour, pending, count, GAIN * leg)
    best, kept, excess, stale = tour.order.copy(), tour.order.copy(), 0.0, 0
    longest = min(LONGEST_KICK, (count - 1) // 3)
    for _ in range(int(MOST_WORK / count)):
        at = int(rng.random() * count)
        first = 1 + int(rng.random() * longest)
        second = first + 1 + int(rng.random() * longest)
        third = second + 1 + int(rng.random() * longest)
        change = _kick(costs, tour, at, (first, second, third), pending)
        change -= _mend(costs, nearest, tour, pending, 8, GAIN * leg)
        stale += 1
        if change < WARMTH * leg * rng.exponential():
            kept[:], excess = tour.order, excess + change
            if excess < -1e3 * GAIN * leg:
                best[:], excess, stale = kept, 0.0, 0
        else:
            tour.order[:] = kept
            _index(costs, tour)
        if stale > min(KICKS_PER_STOP * count, MOST_KICKS):
            break
    return best


@kernel
def _index(costs: Floats, tour: _Tour) -> None:
    order, previous = tour.order, tour.order[0]
    tour.places[previous] = 0
    for place in range(1, len(order) + 1):
        stop = order[place] if place < len(order) else order[0]
        tour.uphill[place] = tour.uphill[place - 1] + costs[stop, previous] - costs[previous, stop]
        tour.places[stop], previous = place if place < len(order) else 0, stop


@kernel
def _after(tour: _Tour, place: int, steps: int) -> int:
    place += steps
    return tour.order[place - len(tour.order) if place >= len(tour.order) else place]


@kernel
def _steps(tour: _Tour, place: int, stop: int) -> int:
    steps = tour.places[stop] - place
    return steps + len(tour.order) if steps < 0 else steps


@kernel
def _reverse(tour: _Tour, place: int, first: int, last: int) -> None:
    """The stops from `first` to `last` steps after a place."""
    order, count = tour.order, len(tour.order)
    for step in range((last - first + 1) // 2):
        i, j = (place + first + step) % count, (place + last - step) % count
        order[i], order[j] = order[j], order[i]


@kernel
def _kick(costs: Floats, tour: _Tour, at: int, cuts: tuple[int, int, int], ends: Ints) -> float:
    """A double bridge: three stretches in the opposite order, which no one move undoes."""
    for i, cut in enumerate((0, cuts[0], cuts[1], cuts[2])):
        ends[2 * i], ends[2 * i + 1] = _after(tour, at, cut), _after(tour, at, cut + 1)
    change = 0.0
    for i in range(4):
        change += costs[ends[2 * i], ends[(2 * i + 5) % 8]] - costs[ends[2 * i], ends[2 * i + 1]]
    for first, last in ((1, cuts[0]), (cuts[0] + 1, cuts[1]), (cuts[1] + 1, cuts[2]), (1, cuts[2])):
        _reverse(tour, at, first, last)
    _index(costs, tour)
    return change


@kernel
def _mend(
    costs: Floats, nearest: Ints, tour: _Tour, pending: Ints, waiting: int, least: float
) -> float:
    """Improves round the first `waiting` stops of `pending` until nothing helps; gives the gain."""
    gained = 0.0
    while waiting:
        waiting -= 1
        at = tour.places[pending[waiting]]
        gain, first, second = _best_move(costs, nearest, tour, at, least)
        if not gain:
            continue
        waiting = min(waiting, len(pending) - 6)
        for cut in (0, first, second):
            pending[waiting], pending[waiting + 1] = (
                _after(tour, at, cut),
                _after(tour, at, cut + 1),
            )
            waiting += 2
        if first < second:
            _reverse(tour, at, 1, first)
            _reverse(tour, at, first + 1, second)
        _reverse(tour, at, 1, second)
        _index(costs, tour)
        gained += gain
    return gained


@kernel
def _best_move(
    costs: Floats, nearest: Ints, tour: _Tour, at: int, least: float
) -> tuple[float, int, int]:
    """The gain, and where the two stretches after `at` end. If those are equal, it is a reversal."""
    count, a, after_a = len(tour.order), tour.order[at], _after(tour, at, 1)
    for b in nearest[a]:
        saved = costs[a, after_a] - costs[a, b]
        if saved <= 0:
            break
        to_b = _steps(tour, at, b)
        after_b, before_b = _after(tour, at, to_b + 1), _after(tour, at, to_b - 1)
        low, high = tour.places[after_a], tour.places[b]
        uphill = tour.uphill[high] - tour.uphill[low] + tour.uphill[count] * (high < low)
        gain = saved + costs[b, after_b] - costs[after_a, after_b] - uphill
        if gain > least:
            return gain, to_b, to_b
        for d in nearest[before_b]:
            partial = saved + costs[before_b, b] - costs[before_b, d]
            if partial <= 0:
                break
            to_c = (_steps(tour, at, d) or count) - 1
            c = _after(tour, at, to_c)
            if to_c >= to_b and partial + costs[c, d] - costs[c, after_a] > least:
                return partial + costs[c, d] - costs[c, after_a], to_b - 1, to_c
    return 0.0, 0, 0
