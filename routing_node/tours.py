"""The order in which to visit stops: a closed tour from stop 0. Costs may be asymmetric."""

from typing import Literal, NamedTuple

import numpy as np

from guardian_core.errors import InputError
from guardian_core.numeric import Floats, Ints, kernel
from routing_node.local_search import iterated_search

Method = Literal["auto", "exact", "search", "brute-force", "nearest-neighbour"]
MOST_STOPS = {
    "auto": 2000,
    "search": 2000,
    "nearest-neighbour": 2000,
    "exact": 18,
    "brute-force": 12,
}
FEW = 12  # stops, up to which the exact method is as quick as the search


class Tour(NamedTuple):
    order: list[int]
    cost: float


def check_size(count: int, method: Method) -> None:
    if count > MOST_STOPS[method]:
        remedy = "use the default method" if count <= MOST_STOPS["auto"] else "split them up"
        raise InputError(
            f"{count} stops are more than {method} takes, {MOST_STOPS[method]}; {remedy}"
        )


def best_tour(costs: Floats, method: Method = "auto", enough: float = -np.inf) -> Tour:
    """`costs[i, j]` is from i to j: not negative, and infinite where there is no way.

    The search ends early with a tour that costs no more than `enough`.
    """
    count = len(costs)
    check_size(count, method)
    costs = np.where(np.eye(count, dtype=bool), 0.0, costs)
    usable = np.isfinite(costs)
    finite = np.where(usable, costs, count * costs.max(where=usable, initial=0.0) + 1)
    if method == "brute-force":
        order = _brute_force(finite)
    elif method == "nearest-neighbour" or count < 3:
        order = _nearest_neighbour(finite)
    elif method == "exact" or count <= (FEW if method == "auto" else 7):
        order = _held_karp(finite)
    else:
        order = iterated_search(finite, _nearest_neighbour(finite), float(enough))
    closed = order.take(np.arange(count + 1) + order.argmin(), mode="wrap")
    legs = costs[closed[:-1], closed[1:]]
    if not np.isfinite(legs).all():
        stuck = int(np.argmax(legs))
        raise InputError(
            f"no way leads from stop {closed[stuck]} to stop {closed[stuck + 1]}, counting from 0, "
            "and no tour was found without that leg; move or remove one of them"
        )
    return Tour(closed[:-1].tolist(), float(legs.sum()))


@kernel
def _nearest_neighbour(costs: Floats) -> Ints:
    order = np.arange(len(costs))
    for i in range(1, len(order)):
        nearest = i
        for j in range(i + 1, len(order)):
            if costs[order[i - 1], order[j]] < costs[order[i - 1], order[nearest]]:
                nearest = j
        order[i], order[nearest] = order[nearest], order[i]
    return order


@kernel
def _brute_force(costs: Floats) -> Ints:
    """Every order, by Heap's algorithm."""
    count = len(costs)
    order, swaps = np.arange(count), np.zeros(count, np.int64)
    best, least, level = order.copy(), np.inf, 1
    while True:
        cost = costs[order[-1], 0]
        for i in range(1, count):
            cost += costs[order[i - 1], order[i]]
        if cost < least:
            best, least = order.copy(), cost
        level = 1
        while level < count - 1 and swaps[level] >= level:
            swaps[level], level = 0, level + 1
        if level >= count - 1:
            return best
        other = 1 + swaps[level] * (level % 2)
        order[other], order[level + 1] = order[level + 1], order[other]
        swaps[level] += 1


@kernel
def _held_karp(costs: Floats) -> Ints:
    """For each set of the other stops and the last of them, the cheapest way there from stop 0."""
    others = len(costs) - 1
    cheapest = np.full((1 << others, others), np.inf)
    before = np.zeros((1 << others, others), np.int8)
    for last in range(others):
        cheapest[1 << last, last] = costs[0, last + 1]
    for visited in range(1, 1 << others):
        for last in range(others):
            for onward in range(others if visited >> last & 1 else 0):
                cost, then = (
                    cheapest[visited, last] + costs[last + 1, onward + 1],
                    visited | 1 << onward,
                )
                if then != visited and cost < cheapest[then, onward]:
                    cheapest[then, onward], before[then, onward] = cost, last
    order, visited = np.zeros(others + 1, np.int64), (1 << others) - 1
    last = int(np.argmin(cheapest[visited] + costs[1:, 0]))
    for place in range(others, 0, -1):
        order[place] = last + 1
        visited, last = visited & ~(1 << last), int(before[visited, last])
    return order
