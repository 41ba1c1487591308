"""Two ways to find the cheapest path among states: the reference, and the fast one."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from guardian_core.numeric import Floats, Ints
from routing_node.roads.graph import RoadGraph

IMPASSABLE = 2**31 - 1

Ends = Sequence[tuple[int, int]]
"""States, each with a cost that is added to any path that starts or ends there."""


class Engine(Protocol):
    def path(self, sources: Ends, targets: Ends) -> tuple[int, list[int]] | None:
        """The least cost, and the states on the way."""

    def costs(self, sources: Sequence[int], targets: Sequence[Ends]) -> Floats:
        """(sources, targets); infinite where there is no path."""

    def change(self, turns: Ints, weights: Ints) -> None: ...


class Dijkstra:
    def __init__(self, graph: RoadGraph, weights: Ints) -> None:
        self._turns, self._states, self._weights = graph.turns, len(graph.edge_of), weights.copy()
        self.change(np.arange(0), weights[:0])

    def change(self, turns: Ints, weights: Ints) -> None:
        self._weights[turns] = weights
        usable = self._weights < IMPASSABLE
        tails, heads = self._turns[usable].T
        shape = self._states, self._states
        self._backwards = csr_array((self._weights[usable].astype(float), (heads, tails)), shape)

    def path(self, sources: Ends, targets: Ends) -> tuple[int, list[int]] | None:
        costs, onward = dijkstra(
            self._backwards, indices=[it for it, _ in targets], return_predecessors=True
        )
        cost, row, state = min(
            (before + costs[row, state] + after, row, state)
            for row, (_, after) in enumerate(targets)
            for state, before in sources
        )
        states = [state]
        while onward[row, states[-1]] >= 0:
            states.append(int(onward[row, states[-1]]))
        return (round(cost), states) if np.isfinite(cost) else None

    def costs(self, sources: Sequence[int], targets: Sequence[Ends]) -> Floats:
        def to(ends: Ends) -> Floats:
            states, extras = np.transpose(ends)
            found = dijkstra(self._backwards, indices=states)[:, sources]
            return (found + extras[:, None]).min(axis=0)

        return np.column_stack([to(ends) for ends in targets])


def contraction_order(graph: RoadGraph) -> Ints:
    from routingkit_cch import compute_order_inertial

    edges = graph.edge_of
    middles = (graph.places[graph.firsts[edges]] + graph.places[graph.firsts[edges + 1] - 1]) / 2
    return np.array(
        compute_order_inertial(len(edges), *graph.turns.T.tolist(), *middles.T.tolist())
    )


class Hierarchy:
    """A customisable contraction hierarchy, whose weights change without a rebuild.

    RoutingKit lets only the thread that made it use it.
    """

    def __init__(self, graph: RoadGraph, weights: Ints, order: Ints) -> None:
        import routingkit_cch as kit  # it has no wheel for Arm, where the car needs only `Dijkstra`

        tails, heads = graph.turns.T.tolist()
        self._kit, self._hierarchy = kit, kit.CCH(order.tolist(), tails, heads, False)
        self._metric = kit.CCHMetric(self._hierarchy, weights.tolist())
        self._updater = kit.CCHMetricPartialUpdater(self._hierarchy)
        self._query = kit.CCHQuery(self._metric)

    def change(self, turns: Ints, weights: Ints) -> None:
        del self._query  # the metric is locked while a query exists
        self._updater.apply(self._metric, dict(zip(turns.tolist(), weights.tolist(), strict=True)))
        self._query = self._kit.CCHQuery(self._metric)

    def path(self, sources: Ends, targets: Ends) -> tuple[int, list[int]] | None:
        result = self._query.run_multi(list(sources), list(targets))
        cost = result.distance
        return None if cost is None or cost >= IMPASSABLE else (cost, result.node_path)

    def costs(self, sources: Sequence[int], targets: Sequence[Ends]) -> Floats:
        query = self._kit.CCHManyToOne(self._metric, list(sources))
        found = np.array([query.distances_to_multi(list(ends)) for ends in targets], float).T
        return np.where(found < IMPASSABLE, found, np.inf)
