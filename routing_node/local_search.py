"""Iterated local search for a tour: kick it, mend it near the kick, and keep it unless much worse.

Two moves mend: swapping neighbouring stretches, which keeps every direction, and reversing one.
A tour is two rows: the stops in order, and each stop's place in that order.
"""

import math
from typing import NamedTuple

import numpy as np

from guardian_core.numeric import Floats, Ints, kernel

NEIGHBOURS = 8
KICKS_PER_PAIR, MOST_KICKS = 1, 24_000  # the kicks grow with the square of the stops
LONGEST_KICK = 30  # stops in each stretch that a kick moves
LONGEST_REVERSAL = 30  # stops, where costs are asymmetric and each leg must be priced again
WARMTH = 0.7  # short legs, by which a kept tour may typically be worse; it cools to nothing
GAIN = 1e-7  # of a short leg; any less is rounding


class _Problem(NamedTuple):
    costs: Floats
    nearest: Ints
    symmetric: bool
    leg: float


def iterated_search(costs: Floats, start: Ints, enough: float) -> Ints:
    count = len(costs)
    apart = np.where(np.eye(count, dtype=bool), np.inf, costs)
    nearest = np.ascontiguousarray(np.argsort(apart, axis=1)[:, : min(NEIGHBOURS, count - 1)])
    leg = max(float(costs[np.arange(count), nearest[:, :2].T].mean()), 1e-9)
    problem = _Problem(costs, nearest, bool((costs == costs.T).all()), leg)
    kicks = min(KICKS_PER_PAIR * count**2, MOST_KICKS)
    dice = np.random.default_rng(0).random((kicks, 5))
    tour = np.array([start, np.argsort(start)])
    best, pending = tour.copy(), np.concatenate([start] * 7)
    _search(problem, tour, tour.copy(), best, pending, dice, enough)
    return best[0]


@kernel
def _search(
    problem: _Problem,
    tour: Ints,
    kept: Ints,
    best: Ints,
    pending: Ints,
    dice: Floats,
    enough: float,
) -> None:
    count = tour.shape[1]
    longest = min(LONGEST_KICK, (count - 1) // 3)
    cost, change, waiting = 0.0, 0.0, count
    for place in range(count):
        cost += problem.costs[tour[0, place], _stop(tour, place + 1)]
    least = cost
    for kick in range(len(dice)):
        change -= _mend(problem, tour, pending, waiting)
        warmth = WARMTH * problem.leg * (1 - kick / len(dice))
        if change <= -warmth * math.log(1 - dice[kick, 4]):
            _copy(tour, kept)
            cost += change
            if cost < least - GAIN * problem.leg:
                _copy(tour, best)
                least = cost
            if least <= enough:
                return
        else:
            _copy(kept, tour)
        first = 1 + int(dice[kick, 1] * longest)
        second = first + 1 + int(dice[kick, 2] * longest)
        third = second + 1 + int(dice[kick, 3] * longest)
        at = int(dice[kick, 0] * count)
        change, waiting = _kick(problem.costs, tour, at, (0, first, second, third), pending), 8


@kernel
def _copy(tour: Ints, to: Ints) -> None:
    for row in range(2):
        for i in range(tour.shape[1]):  # a slice takes seconds longer to compile
            to[row, i] = tour[row, i]


@kernel
def _wrapped(tour: Ints, place: int) -> int:
    return place - tour.shape[1] if place >= tour.shape[1] else place


@kernel
def _stop(tour: Ints, place: int) -> int:
    return tour[0, _wrapped(tour, place)]


@kernel
def _steps(tour: Ints, place: int, stop: int) -> int:
    return _wrapped(tour, tour[1, stop] - place + tour.shape[1])


@kernel
def _reverse(tour: Ints, first: int, last: int) -> None:
    for step in range((last - first + 1) // 2):
        i, j = _wrapped(tour, first + step), _wrapped(tour, last - step)
        tour[0, i], tour[0, j] = tour[0, j], tour[0, i]
        tour[1, tour[0, i]], tour[1, tour[0, j]] = i, j


@kernel
def _kick(costs: Floats, tour: Ints, at: int, cuts: tuple[int, int, int, int], ends: Ints) -> float:
    """A double bridge: three stretches in the opposite order, which no one move undoes."""
    for i in range(8):
        ends[i] = _stop(tour, at + cuts[i // 2] + i % 2)
    change = 0.0
    for i in range(4):
        change += costs[ends[2 * i], ends[(2 * i + 5) % 8]] - costs[ends[2 * i], ends[2 * i + 1]]
        _reverse(tour, at + cuts[i % 3] + 1, at + cuts[min(i + 1, 3)])
    return change


@kernel
def _mend(problem: _Problem, tour: Ints, pending: Ints, waiting: int) -> float:
    """Improves round the first `waiting` stops of `pending` until nothing helps; gives the gain."""
    gained, count = 0.0, tour.shape[1]
    while waiting:
        waiting -= 1
        at = tour[1, pending[waiting]]
        gain, first, second = _first_gain(problem, tour, at)
        if not gain:
            continue
        gained, waiting = gained + gain, min(waiting, len(pending) - 6)
        for cut in (at, at + first, at + second):
            pending[waiting], pending[waiting + 1] = _stop(tour, cut), _stop(tour, cut + 1)
            waiting += 2
        if first < second:
            # Swapping any two of the three stretches gives the same tour: spare the longest.
            while count - second < max(first, second - first):
                at, first, second = _wrapped(tour, at + first), second - first, count - first
            _reverse(tour, at + 1, at + first)
            _reverse(tour, at + first + 1, at + second)
        elif problem.symmetric and 2 * second > count:
            at, second = _wrapped(tour, at + second), count - second
        _reverse(tour, at + 1, at + second)
    return gained


@kernel
def _first_gain(problem: _Problem, tour: Ints, at: int) -> tuple[float, int, int]:
    """The gain, and where the two stretches after `at` end; at one place for a reversal."""
    costs, nearest, least = problem.costs, problem.nearest, GAIN * problem.leg
    a, after_a = tour[0, at], _stop(tour, at + 1)
    for i in range(nearest.shape[1]):
        b = nearest[a, i]
        saved = costs[a, after_a] - costs[a, b]
        if saved <= 0:
            break
        to_b = _steps(tour, at, b)
        after_b, before_b = _stop(tour, at + to_b + 1), _stop(tour, at + to_b - 1)
        gain = saved + costs[b, after_b] - costs[after_a, after_b]
        if gain > least and (problem.symmetric or to_b <= LONGEST_REVERSAL):
            for place in range(at + 1, at + (0 if problem.symmetric else to_b)):
                here, onward = _stop(tour, place), _stop(tour, place + 1)
                gain += costs[here, onward] - costs[onward, here]
            if gain > least:
                return gain, to_b, to_b
        for j in range(nearest.shape[1]):
            d = nearest[before_b, j]
            partial = saved + costs[before_b, b] - costs[before_b, d]
            if partial <= 0:
                break
            to_c = _steps(tour, _wrapped(tour, at + 1), d)
            c = _stop(tour, at + to_c)
            if to_c >= to_b and partial + costs[c, d] - costs[c, after_a] > least:
                return partial + costs[c, d] - costs[c, after_a], to_b - 1, to_c
    return 0.0, 0, 0
