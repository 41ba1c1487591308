"""A tour on roads. A vehicle cannot turn round at a stop, so each is passed in one direction."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from guardian_core.numeric import Floats, Ints
from routing_node.roads.route import Route
from routing_node.roads.router import Router, Spots
from routing_node.tours import Method, Tour, best_tour, check_size

MOST_PASSES = 3


def plan_round(
    router: Router, stops: Sequence[Spots], method: Method = "auto"
) -> tuple[Tour, list[Route]]:
    """The tour, and the route of each leg.

    Directions and order are improved by turns. The directions do not depend on `method`, so that
    all methods solve the same problem.
    """
    check_size(len(stops), method)
    spots = [[spot] for it in stops for spot in it]
    costs = router.table(spots, spots)
    firsts = np.cumsum([0, *map(len, stops)])
    choices = [np.arange(*it) for it in pairwise(firsts)]
    either_way = np.minimum.reduceat(np.minimum.reduceat(costs, firsts[:-1]), firsts[:-1], axis=1)
    tour, chosen = best_tour(either_way), firsts[:-1].copy()
    for _ in range(MOST_PASSES):
        cost, chosen[tour.order] = _directions(costs, [choices[it] for it in tour.order])
        other = best_tour(costs[np.ix_(chosen, chosen)])
        if other.cost >= cost * (1 - 1e-9):
            tour = Tour(tour.order, cost)
            break
        tour = other
    if method != "auto":
        tour = best_tour(costs[np.ix_(chosen, chosen)], method)
    legs = pairwise(spots[chosen[it]] for it in [*tour.order, 0])
    return tour, [route for leg in legs if (route := router.route(*leg))]


def _directions(costs: Floats, choices: list[Ints]) -> tuple[float, list[int]]:
    """The cheapest closed way through one of each stop's spots, in the order given."""
    rounds = []
    for start in choices[0].tolist():
        ways = [(0.0, [start])]
        for spots in [*choices[1:], np.array([start])]:
            ways = [
                min((cost + costs.item(way[-1], it), [*way, it]) for cost, way in ways)
                for it in spots.tolist()
            ]
        rounds += ways
    cost, way = min(rounds)
    return cost, way[:-1]
