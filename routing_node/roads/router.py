"""Routes between spots, under closures and travel times that may change."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Literal

import numpy as np

from guardian_core.errors import InputError
from guardian_core.geodesy import Place
from guardian_core.numeric import Floats, Ints, kernel
from routing_node.roads.engines import IMPASSABLE, Dijkstra, Ends, Engine
from routing_node.roads.graph import RoadGraph
from routing_node.roads.route import Route
from routing_node.roads.snapping import Snapper, Spot

Aim = Literal["fastest", "shortest"]
UNITS = {"fastest": 1000, "shortest": 100}  # whole costs in a second, and in a metre
CRAWL = 0.1  # m/s on the slowest open road, which keeps costs within 32 bits

Spots = Sequence[Spot]
"""Any one of them will do."""


class Router:
    def __init__(
        self,
        graph: RoadGraph,
        aim: Aim = "fastest",
        engine: Callable[[RoadGraph, Ints], Engine] = Dijkstra,
    ) -> None:
        self.graph, self.snapper, self.unit = graph, Snapper(graph), UNITS[aim]
        self._fastest = aim == "fastest"
        self._lengths, self._turn_times = graph.lengths, graph.turn_times
        self._speeds = graph.speeds.copy()
        self._turn_costs = np.round(self._turn_times * self.unit * self._fastest).astype(int)
        self._first_turns = np.searchsorted(graph.turns[:, 0], np.arange(len(graph.edge_of) + 1))
        self._copies: dict[int, list[int]] = {}
        for state in range(len(graph.speeds), len(graph.edge_of)):
            self._copies.setdefault(int(graph.edge_of[state]), []).append(state)
        self._known_exits = lru_cache(4096)(self._exits)  # a fleet's tables repeat their starts
        self._engine = engine(graph, self._weights(np.arange(len(graph.turns))))

    def between(self, start: Place, goal: Place, heading: float | None = None) -> Route:
        route = self.route(self.snapper.snap(start, heading), self.snapper.snap(goal))
        if route is None:
            raise InputError(
                f"no road leads from {start} to {goal}; "
                "they may be on different islands, or cut off by a closure"
            )
        return route

    def route(self, starts: Spots, ends: Spots) -> Route | None:
        exits: dict[int, tuple[int, Spot]] = {}
        for start in starts:
            for state, cost in self._exits(start):
                if state not in exits or cost < exits[state][0]:
                    exits[state] = cost, start
        sources, entries = [(state, it[0]) for state, it in exits.items()], self._entries(ends)
        found = self._engine.path(sources, entries) if sources and entries else None
        direct = min(self._direct(starts, ends), default=None)
        if direct and (found is None or direct[0] <= found[0]):
            return self._measured(*direct, [direct[1].edge])
        if found is None:
            return None
        cost, states = found
        start, last = exits[states[0]][1], self.graph.edge_of.item(states[-1])
        end = next(it for it in ends if it.edge == last)
        return self._measured(cost, start, end, [start.edge, *states])

    def table(self, starts: Sequence[Spots], ends: Sequence[Spots]) -> Floats:
        """The least seconds or metres from each start to each end; infinite with no way."""
        exits = [
            (row, *way_off)
            for row, spots in enumerate(starts)
            for it in spots
            for way_off in self._known_exits(it)
        ]
        entries = [self._entries(it) for it in ends]
        reachable = [column for column, it in enumerate(entries) if it]
        costs = np.full((len(starts), len(ends)), np.inf)
        if exits and reachable:
            rows, states, extras = np.array(exits).T
            unique, index = np.unique(states, return_inverse=True)
            found = self._engine.costs(unique.tolist(), [it for it in entries if it])
            np.minimum.at(costs, (rows[:, None], reachable), found[index] + extras[:, None])
        columns: dict[int, list[int]] = {}
        for column, spot in ((column, spot) for column, it in enumerate(ends) for spot in it):
            columns.setdefault(spot.edge, []).append(column)
        for row, spots in enumerate(starts):
            for column in (column for it in spots for column in columns.get(it.edge, ())):
                direct = (it[0] for it in self._direct(spots, ends[column]))
                costs[row, column] = min(costs[row, column], min(direct, default=np.inf))
        return costs / self.unit

    def onward(self, edge: int) -> list[int]:
        turns = self.graph.turns[self._first_turns[edge] : self._first_turns[edge + 1]]
        return self.graph.edge_of[turns[:, 1]].tolist()

    def set_speeds(self, edges: Sequence[int], speeds: Floats | float) -> None:
        """m/s. Zero closes a road."""
        self._speeds[list(edges)] = np.where(np.greater(speeds, 0), np.maximum(speeds, CRAWL), 0.0)
        turns = np.flatnonzero(np.isin(self.graph.edge_of[self.graph.turns[:, 0]], edges))
        self._known_exits.cache_clear()
        self._engine.change(turns, self._weights(turns))

    def close(self, place: Place) -> list[int]:
        """Closes the road there in both directions, and gives its edges."""
        edges = [it.edge for it in self.snapper.snap(place)]
        self.set_speeds(edges, 0.0)
        return edges

    def _weights(self, turns: Ints) -> Ints:
        edges = self.graph.edge_of[self.graph.turns[turns, 0]]
        speeds = self._speeds[edges]
        rates = self.unit / (np.maximum(speeds, CRAWL) if self._fastest else 1.0)
        costs = np.maximum(np.round(self._lengths[edges] * rates), 1) + self._turn_costs[turns]
        return np.where(speeds > 0, np.minimum(costs, IMPASSABLE), IMPASSABLE).astype(int)

    def _cost(self, edge: int, metres: float) -> int:
        """Whoever is on a road when it closes may still drive off it."""
        speed = self._speeds.item(edge) or self.graph.speeds.item(edge)
        return round(metres * self.unit / (speed if self._fastest else 1.0))

    def _exits(self, start: Spot) -> Ends:
        """The states that follow a spot's edge."""
        edge, turns = start.edge, self.graph.turns
        rest = self._cost(edge, max(self._lengths.item(edge) - start.along, 0.0))
        return [
            (turns.item(it, 1), rest + self._turn_costs.item(it))
            for it in range(self._first_turns.item(edge), self._first_turns.item(edge + 1))
        ]

    def _entries(self, ends: Spots) -> Ends:
        return [
            (state, self._cost(it.edge, it.along))
            for it in ends
            if self._speeds.item(it.edge)
            for state in (it.edge, *self._copies.get(it.edge, ()))
        ]

    def _direct(self, starts: Spots, ends: Spots) -> list[tuple[int, Spot, Spot]]:
        return [
            (self._cost(start.edge, end.along - start.along), start, end)
            for start in starts
            for end in ends
            if start.edge == end.edge and end.along >= start.along and self._speeds.item(end.edge)
        ]

    def _measured(self, cost: int, start: Spot, end: Spot, states: list[int]) -> Route:
        graph, edges, angles = self.graph, np.array(states), np.empty(len(states) - 1)
        roads = graph.edge_of, self._lengths, self._speeds, graph.speeds
        turns = self._first_turns, graph.turns, self._turn_times, graph.angles
        duration, distance = _measure(edges, angles, start.along, end.along, *roads, *turns)
        return Route(graph, start, end, edges, angles, cost, duration, distance)


@kernel
def _measure(
    path: Ints,
    path_angles: Floats,
    start: float,
    end: float,
    edge_of: Ints,
    lengths: Floats,
    speeds: Floats,
    usual_speeds: Floats,
    first_turns: Ints,
    turns: Ints,
    turn_times: Floats,
    angles: Floats,
) -> tuple[float, float]:
    """Seconds and metres. It turns the path's states into edges, and fills in its angles."""
    duration, distance = 0.0, 0.0
    for i in range(len(path)):
        state, edge = path[i], edge_of[path[i]]
        metres = (lengths[edge] if i < len(path) - 1 else end) - (start if i == 0 else 0.0)
        path[i], distance = edge, distance + metres
        duration += metres / (speeds[edge] or usual_speeds[edge])
        if i < len(path) - 1:
            turn = first_turns[state]
            while turns[turn, 1] != path[i + 1]:
                turn += 1
            path_angles[i], duration = angles[turn], duration + turn_times[turn]
    return duration, distance
