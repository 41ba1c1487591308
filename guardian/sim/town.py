"""The streets of a real map round one trip, as stretches of centre line."""

import math
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path as File

import numpy as np
from scipy.spatial import KDTree

from guardian.sim.path import Path
from guardian.sim.scenario import TownPlan
from guardian_core.geodesy import Place
from guardian_core.numeric import Floats, running_length
from routing_node.lane_path import rounded
from routing_node.roads.store import load_router

PAVED_WITHIN = 70.0  # m of the trip
MOUTH = 14.0  # m from a junction's middle at which paint ends
CORNER = 25.0  # m of each arm that a way through is made from
SHARPEST = math.radians(135)


class Town:
    def __init__(self, plan: TownPlan) -> None:
        self.origin = Place(*plan.start)
        router = load_router(File(plan.map), method="dijkstra")
        self._graph, trip = router.graph, router.between(self.origin, Place(*plan.goal))
        line = trip.line
        if closure := plan.closure:
            leg = int(np.searchsorted(trip.edge_ends[:-1], closure.heard_at))
            heard, edge = trip.place_at(closure.heard_at), trip.edges[leg]
            spots = [it for it in router.snapper.near(heard) if it.edge == edge]
            router.close(Place(*closure.place))
            if detour := router.route(spots, router.snapper.snap(Place(*plan.goal))):
                line = np.vstack([line[line[:, 2] < closure.heard_at], detour.line])
        self.route = _path(rounded(self.origin.offsets(line[:, :2]))[:, 1:])
        """The way that a driver would go. Only the referee and the simulated driver know it."""

    def stretches(self) -> Iterator[tuple[Path, bool]]:
        """Each, and whether it is painted."""
        graph, arms = self._graph, dict[int, list[Floats]]()
        points = self.origin.offsets(graph.places)
        distances = KDTree(self.route.samples[:, 1:3]).query(
            points, distance_upper_bound=PAVED_WITHIN
        )[0]
        near = np.flatnonzero(np.logical_or.reduceat(np.isfinite(distances), graph.firsts[:-1]))
        streets = {(graph.ways[edge], *sorted(graph.ends[edge])): edge for edge in near.tolist()}
        lines = {}
        for edge in streets.values():
            lines[edge] = line = rounded(points[graph.firsts[edge] : graph.firsts[edge + 1]])
            for node, arm in zip(graph.ends[edge].tolist(), (line, line[::-1]), strict=True):
                arms.setdefault(node, []).append(arm[np.abs(arm[:, 0] - arm[0, 0]) < CORNER, 1:])
        for edge, line in lines.items():
            before, after = (MOUTH * (len(arms[node]) > 2) for node in graph.ends[edge].tolist())
            painted = (line[:, 0] >= before) & (line[:, 0] <= line[-1, 0] - after)
            yield from [(_path(line[painted, 1:]), True)] if painted.sum() > 1 else []
            for bare in (line[:, 0] <= before + 0.5, line[:, 0] >= line[-1, 0] - after - 0.5):
                yield from [(_path(line[bare, 1:]), False)] if bare.sum() > 2 else []
        for first, second in (pair for it in arms.values() for pair in combinations(it, 2)):
            turn = np.angle(complex(*second[-1] - second[0]) / complex(*first[0] - first[-1]))
            if 0.3 < abs(turn) < SHARPEST:
                way = rounded(np.vstack([first[::-1], second[1:]]))
                yield _path(way[np.abs(way[:, 0] - way[-1, 0] / 2) < MOUTH, 1:]), False


def _path(points: Floats) -> Path:
    along = running_length(points)
    east, north = np.gradient(points, axis=0).T
    return Path(np.column_stack([along, points, np.unwrap(np.arctan2(north, east))]))
