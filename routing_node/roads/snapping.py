"""Finds the roads near a place."""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import pymap3d
from scipy.spatial import KDTree

from guardian_core.errors import InputError
from guardian_core.geodesy import Place, earth_centred
from guardian_core.numeric import Floats, Ints, kernel
from routing_node.roads.graph import RoadGraph, bearings

SAMPLING = 20.0  # m along each road, between the points that are searched
SEARCHED = 24  # of those points at first
FARTHEST = 500.0  # m
SMALLEST_DISTRICT = 200  # states; a car park or a stub with no way out is no place to start or end
SMALLEST_NETWORK = 30  # states; a map of a few streets has no main network to keep to
WRONG_WAY = 40.0  # m of distance that are as bad as facing across a road
TIE = 0.05  # m

_DISTANCE = attrgetter("distance")


class Spot(NamedTuple):
    """A place on an edge."""

    edge: int
    along: float
    distance: float = 0.0
    """m from the place that was asked for."""
    bearing: float = 0.0


class Snapper:
    def __init__(self, graph: RoadGraph) -> None:
        self._graph = graph
        sizes = np.bincount(graph.districts)
        smallest = min(SMALLEST_DISTRICT, sizes[0]) if sizes[0] >= SMALLEST_NETWORK else 0
        usable = np.bincount(graph.edge_of, sizes[graph.districts] >= smallest) > 0
        self._edge_of = np.repeat(np.arange(len(usable)), np.diff(graph.firsts))
        lengths = np.diff(graph.along)
        segments = np.flatnonzero(
            (self._edge_of[1:] == self._edge_of[:-1]) & usable[self._edge_of[1:]]
        )
        counts = (lengths[segments] // SAMPLING).astype(int) + 1
        self._segments = np.repeat(segments, counts)
        numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        shares = ((numbers + 0.5) / np.repeat(counts, counts))[:, None]
        self._points = points = earth_centred(graph.places)
        samples = points[self._segments] * (1 - shares) + points[self._segments + 1] * shares
        self._tree = KDTree(samples, balanced_tree=False, compact_nodes=False)
        self._bearings = bearings(graph.places, np.arange(len(points) - 1))

    def near(self, place: Place) -> list[Spot]:
        """The nearest spot on each edge round about, nearest first."""
        if not place.on_earth:
            raise InputError(f"{place} is not on Earth; give latitude,longitude in degrees")
        point = np.array(pymap3d.geodetic2ecef(*place, 0.0))
        roads, count = (self._points, self._edge_of, self._graph.along, self._bearings), SEARCHED
        while True:
            distances, samples = self._tree.query(point, count)
            segments = self._segments[samples[: len(self._segments)]]
            rows = np.empty((count, 4))
            found = rows[: _feet(point, segments, *roads, rows)].tolist()
            spots = sorted((Spot(int(edge), *rest) for edge, *rest in found), key=_DISTANCE)
            # A road that passes as near as the best has a searched point no farther than this.
            if distances[-1] > math.hypot(spots[0].distance + TIE, SAMPLING / 2):
                return spots
            count *= 4

    def snap(self, place: Place, heading: float | None = None) -> list[Spot]:
        """The best spot and any as good, such as the same one in the other direction."""
        spots = self.near(place)
        if spots[0].distance > FARTHEST:
            raise InputError(
                f"{place} is {spots[0].distance / 1000:.1f} km from the nearest usable road; "
                "check that it is latitude,longitude and inside the map"
            )
        costs = [
            it.distance
            + (0.0 if heading is None else WRONG_WAY * (1 - math.cos(it.bearing - heading)))
            for it in spots
        ]
        best = min(costs) + TIE
        return [it for it, cost in zip(spots, costs, strict=True) if cost < best]


@kernel
def _feet(
    point: Floats,
    segments: Ints,
    points: Floats,
    edge_of: Ints,
    along: Floats,
    bearings: Floats,
    rows: Floats,
) -> int:
    """Fills a row of `Spot` for each edge among the segments, and counts them."""
    count = 0
    for i in segments:
        length, ahead, apart = 1e-12, 0.0, 0.0
        for axis in range(3):
            run, seen = points[i + 1, axis] - points[i, axis], point[axis] - points[i, axis]
            length, ahead, apart = length + run * run, ahead + run * seen, apart + seen * seen
        share = min(max(ahead / length, 0.0), 1.0)
        distance = math.sqrt(max(apart - share * (2 * ahead - share * length), 0.0))
        row = 0
        while row < count and rows[row, 0] != edge_of[i]:
            row += 1
        if row == count or distance < rows[row, 2]:
            rows[row, 0], rows[row, 2], rows[row, 3] = edge_of[i], distance, bearings[i]
            rows[row, 1] = min(along[i] + share * (along[i + 1] - along[i]), along[i + 1])
        count = max(count, row + 1)
    return count
