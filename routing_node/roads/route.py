"""One route."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from guardian_core.geodesy import Place
from guardian_core.numeric import Floats, Ints, kernel
from routing_node.roads.graph import RoadGraph
from routing_node.roads.snapping import Spot

STRAIGHT, U_TURN = math.radians(25), math.radians(160)


class Manoeuvre(NamedTuple):
    along: float
    """m from the start of the route."""
    turn: str
    """left, right, straight, u-turn or arrive."""
    road: str


@dataclass(frozen=True)
class Route:
    graph: RoadGraph
    start: Spot
    end: Spot
    edges: Ints
    angles: Floats
    """Of the turn after each edge but the last, as in `RoadGraph`."""
    cost: int
    duration: float
    distance: float

    @cached_property
    def line(self) -> Floats:
        """(N, 3): latitude, longitude and metres from the start."""
        roads, ends = self.graph, (self.start.along, self.end.along)
        return _trace(roads.places, roads.along, roads.firsts, self.edges, *ends)

    def place_at(self, along: float) -> Place:
        latitudes, longitudes, alongs = self.line.T
        return Place(*(float(np.interp(along, alongs, it)) for it in (latitudes, longitudes)))

    def spot_at(self, along: float) -> Spot:
        step = min(int(np.searchsorted(self.edge_ends, along)), len(self.edges) - 1)
        edge = int(self.edges[step])
        length = self.graph.along[self.graph.firsts[edge + 1] - 1]
        return Spot(edge, float(np.clip(along - self.edge_ends[step] + length, 0.0, length)))

    @cached_property
    def edge_ends(self) -> Floats:
        return np.cumsum(self.graph.lengths[self.edges]) - self.start.along

    @cached_property
    def manoeuvres(self) -> list[Manoeuvre]:
        """One for each junction, and the arrival."""
        names = self.graph.names[self.graph.name_of[self.edges]].tolist()
        junctions = zip(self.edge_ends.tolist(), self.angles.tolist(), names[1:], strict=False)
        turns = [
            Manoeuvre(along, _word(angle), name)
            for along, angle, name in junctions
            if math.isfinite(angle)
        ]
        return [*turns, Manoeuvre(self.distance, "arrive", names[-1])]


def _word(angle: float) -> str:
    if abs(angle) > U_TURN:
        return "u-turn"
    return "straight" if abs(angle) < STRAIGHT else "left" if angle > 0 else "right"


@kernel
def _trace(
    places: Floats, along: Floats, firsts: Ints, edges: Ints, start: float, end: float
) -> Floats:
    room = 2
    for edge in edges:
        room += firsts[edge + 1] - firsts[edge] - 1
    line, count, before = np.empty((room, 3)), 0, -start
    for number, edge in enumerate(edges):
        last = firsts[edge + 1] - 1
        low, high = start if number == 0 else 0.0, end if number == len(edges) - 1 else along[last]
        for i in range(firsts[edge], last):
            if along[i + 1] < low or along[i] > high:
                continue
            for at in (max(along[i], low), min(along[i + 1], high)):
                if count == 0 or before + at > line[count - 1, 2] + 1e-6:
                    share = (at - along[i]) / max(along[i + 1] - along[i], 1e-9)
                    for axis in range(2):
                        run = places[i + 1, axis] - places[i, axis]
                        line[count, axis] = places[i, axis] + share * run
                    line[count, 2] = before + at
                    count += 1
        before += along[last]
    return line[:count]
