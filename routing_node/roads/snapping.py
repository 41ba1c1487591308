"""Finds the roads near a place."""

import math
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from guardian_core.errors import InputError
from guardian_core.geodesy import Place, earth_centred
from guardian_core.numeric import Floats, Ints, kernel
from routing_node.roads.graph import RoadGraph, bearings

SAMPLING = 20.0  # m along each road, between the points that are searched
CELL = 32.0  # m
ROUND_ABOUT, MOST_SPOTS = 40.0, 48  # m beyond the nearest road, and edges, that are still offered
FARTHEST = 500.0  # m
SMALLEST_DISTRICT = 200  # states; a car park or a stub with no way out is no place to start or end
SMALLEST_NETWORK = 30  # states; a map of a few streets has no main network to keep to
WRONG_WAY = 40.0  # m of distance that are as bad as facing across a road
TIE = 0.05  # m

_DISTANCE = attrgetter("distance")
_EQUATORIAL, _POLAR = 6_378_137.0, 6_356_752.314245  # m, WGS 84
_Point = tuple[float, float, float]


class Spot(NamedTuple):
    """A place on an edge."""

    edge: int
    along: float
    distance: float = 0.0
    """m from the place that was asked for."""
    bearing: float = 0.0


class _Index(NamedTuple):
    """The points along the roads, sorted into square cells on a plane that touches the map."""

    axes: Floats
    """(2, 4): from earth-centred metres, with a 1 appended, to a row and a column."""
    rows: int
    columns: int
    cells: Ints
    """For each point, in rising order."""
    segments: Ints
    corners: Floats
    """(P, 6) for each point of the graph: earth-centred x, y and z, edge, along, bearing."""


class Snapper:
    def __init__(self, graph: RoadGraph) -> None:
        sizes = np.bincount(graph.districts)
        smallest = min(SMALLEST_DISTRICT, sizes[0]) if sizes[0] >= SMALLEST_NETWORK else 0
        usable = np.bincount(graph.edge_of, sizes[graph.districts] >= smallest) > 0
        edge_of = np.repeat(np.arange(len(usable)), np.diff(graph.firsts))
        segments = np.flatnonzero((edge_of[1:] == edge_of[:-1]) & usable[edge_of[1:]])
        counts = (np.diff(graph.along)[segments] // SAMPLING).astype(int) + 1
        segments = np.repeat(segments, counts)
        numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        shares = ((numbers + 0.5) / np.repeat(counts, counts))[:, None]
        points = earth_centred(graph.places)
        samples = points[segments] * (1 - shares) + points[segments + 1] * shares
        plane = np.linalg.svd(points[:1])[2][1:] / CELL
        flat = samples @ plane.T
        rows, columns = (flat - flat.min(axis=0)).astype(int).T
        cells = rows * (columns.max() + 1) + columns
        order, headings = np.argsort(cells), bearings(graph.places, np.arange(len(points) - 1))
        self._index = _Index(
            np.column_stack([plane, -flat.min(axis=0)]),
            int(rows.max()) + 1,
            int(columns.max()) + 1,
            cells[order],
            segments[order],
            np.column_stack([points, edge_of, graph.along, np.append(headings, 0.0)]),
        )

    def near(self, place: Place, beyond: float = ROUND_ABOUT) -> list[Spot]:
        """The nearest spot on each edge, nearest first, up to so many metres beyond the first."""
        if not place.on_earth:
            raise InputError(f"{place} is not on Earth; give latitude,longitude in degrees")
        found = np.empty((MOST_SPOTS, 4))
        count = _search(*self._index, float(place[0]), float(place[1]), float(beyond), found)
        spots = [Spot(int(edge), *rest) for edge, *rest in found[:count].tolist()]
        spots.sort(key=_DISTANCE)
        return [it for it in spots if it.distance <= spots[0].distance + beyond]

    def snap(self, place: Place, heading: float | None = None) -> list[Spot]:
        """The best spot and any as good, such as the same one in the other direction."""
        spots = self.near(place, TIE if heading is None else ROUND_ABOUT)
        if spots[0].distance > FARTHEST:
            raise InputError(
                f"{place} is {spots[0].distance / 1000:.1f} km from the nearest usable road; "
                "check that it is latitude,longitude and inside the map"
            )
        if heading is None:
            return spots
        costs = [it.distance + WRONG_WAY * (1 - math.cos(it.bearing - heading)) for it in spots]
        return [it for it, cost in zip(spots, costs, strict=True) if cost < min(costs) + TIE]


@kernel
def _search(
    axes: Floats,
    rows: int,
    columns: int,
    cells: Ints,
    segments: Ints,
    corners: Floats,
    latitude: float,
    longitude: float,
    beyond: float,
    found: Floats,
) -> int:
    """Looks in ever larger squares. Fills `found` with rows like `Spot`, and counts them."""
    point = _earth_centred(math.radians(latitude), math.radians(longitude))
    row, column = axes[0, 3], axes[1, 3]
    for axis in range(3):
        row, column = row + axes[0, axis] * point[axis], column + axes[1, axis] * point[axis]
    reach, nearest, count = CELL + beyond, math.inf, 0
    while True:
        span = reach / CELL
        left, right = max(int(column - span), 0), min(int(column + span), columns - 1)
        for line in range(max(int(row - span), 0), min(int(row + span) + 1, rows)):
            sample = np.searchsorted(cells, line * columns + left)
            while sample < len(cells) and cells[sample] <= line * columns + right:
                along, distance = _foot(corners, segments[sample], point)
                if distance <= nearest + beyond:
                    nearest = min(nearest, distance)
                    count = _keep(found, count, corners, segments[sample], along, distance)
                sample += 1
        needed = nearest + beyond + SAMPLING / 2
        if reach >= needed:
            return count
        reach = min(needed, 4 * reach)


@kernel
def _earth_centred(latitude: float, longitude: float) -> _Point:
    """For one point, pymap3d takes as long as the whole search."""
    across, up = _EQUATORIAL * math.cos(latitude), _POLAR * math.sin(latitude)
    radius = math.hypot(across, up)
    level = _EQUATORIAL * across / radius
    return level * math.cos(longitude), level * math.sin(longitude), _POLAR * up / radius


@kernel
def _foot(corners: Floats, i: int, point: _Point) -> tuple[float, float]:
    """How far along its edge a segment comes nearest to the point, and how near."""
    length, ahead, apart = 1e-12, 0.0, 0.0
    for axis in range(3):
        run, seen = corners[i + 1, axis] - corners[i, axis], point[axis] - corners[i, axis]
        length, ahead, apart = length + run * run, ahead + run * seen, apart + seen * seen
    share, start, end = min(max(ahead / length, 0.0), 1.0), corners[i, 4], corners[i + 1, 4]
    squared = apart - share * (2 * ahead - share * length)
    return min(start + share * (end - start), end), math.sqrt(max(squared, 0.0))


@kernel
def _keep(found: Floats, count: int, corners: Floats, i: int, along: float, distance: float) -> int:
    """In its edge's row, or a new one, or when there is no room in place of the farthest."""
    row, farthest = 0, 0
    while row < count and found[row, 0] != corners[i, 3]:
        farthest = row if found[row, 2] > found[farthest, 2] else farthest
        row += 1
    row = farthest if row == len(found) else row
    if row == count or distance < found[row, 2]:
        found[row, 0], found[row, 1] = corners[i, 3], along
        found[row, 2], found[row, 3] = distance, corners[i, 5]
    return max(count, row + 1)
