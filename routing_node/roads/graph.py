"""The road graph, as arrays.

An *edge* is one direction of a road between two junctions. Routes are found among *states*, which
are joined by the turns that are allowed. Each edge is a state, and one that is entered as part of a
restricted sequence of turns is a further one.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from guardian_core.geodesy import earth_centred
from guardian_core.numeric import Floats, Ints, running_length
from routing_node.roads.osm import Extract
from routing_node.roads.turns import Stretch, allowed_turns

RIGHT_ANGLE_TIME = 4.0  # s lost in turning at a junction; it grows with the angle's square


@dataclass(frozen=True)
class RoadGraph:
    places: Floats
    """(P, 2) latitudes and longitudes of every edge's points, one edge after another."""
    along: Floats
    """(P,) m from the start of its edge."""
    firsts: Ints
    """(E + 1,) each edge's first point."""
    speeds: Floats
    limits: Floats
    """Infinite where the map gives none."""
    ways: Ints
    ends: Ints
    """(E, 2) OpenStreetMap's nodes at the start and the end."""
    names: NDArray[np.str_]
    name_of: Ints
    edge_of: Ints
    """(S,) for each state."""
    turns: Ints
    """(T, 2) from state and to state, sorted by the first."""
    angles: Floats
    """(T,) rad to the left; NaN where the road only carries on."""
    districts: Ints
    """(S,) States of one district can all reach each other. 0 is the largest."""

    @cached_property
    def lengths(self) -> Floats:
        return self.along[self.firsts[1:] - 1]

    @property
    def turn_times(self) -> Floats:
        return RIGHT_ANGLE_TIME * np.nan_to_num(self.angles / (np.pi / 2)) ** 2


class _Edge(NamedTuple):
    stretch: Stretch
    speed: float
    posted: bool
    name: str
    nodes: list[int]


def build_graph(extract: Extract) -> RoadGraph:
    edges = _edges(extract)
    firsts = np.cumsum([0, *(len(it.nodes) for it in edges)])
    places = np.array([extract.places[node] for it in edges for node in it.nodes])
    run = running_length(earth_centred(places))
    stretches = [it.stretch for it in edges]
    edge_of, turns = map(np.array, allowed_turns(stretches, extract.restrictions, extract.barriers))
    turns = turns.reshape(-1, 2).astype(int)
    ends = np.array([(it.start, it.end) for it in stretches])

    leaving, entering = (bearings(places, first) for first in (firsts[1:] - 2, firsts[:-1]))
    before, after = edge_of[turns].T
    angles = np.angle(np.exp(1j * (entering[after] - leaving[before])))
    pieces = {it.piece: it for it in stretches}.values()
    roads_at = Counter(node for it in pieces for node in (it.start, it.end))
    at_junction = np.array([roads_at[node] != 2 for node in ends[:, 1].tolist()])
    names, name_of = np.unique([it.name[:80] for it in edges], return_inverse=True)
    return RoadGraph(
        places=places,
        along=run - np.repeat(run[firsts[:-1]], np.diff(firsts)),
        firsts=firsts,
        limits=np.array([it.speed if it.posted else np.inf for it in edges]),
        speeds=np.array([it.speed for it in edges]),
        ways=np.array([it.way for it in stretches]),
        ends=ends,
        names=names,
        name_of=name_of,
        edge_of=edge_of,
        turns=turns,
        angles=np.where(at_junction[before], angles, np.nan),
        districts=_districts(len(edge_of), turns),
    )


def bearings(places: Floats, points: Ints) -> Floats:
    """rad anticlockwise from east, from each of `points` to the next."""
    north, east = (places[points + 1] - places[points]).T
    return np.arctan2(north, east * np.cos(np.radians(places[points, 0])))


def _edges(extract: Extract) -> list[_Edge]:
    uses = Counter(node for way in extract.ways for node in way.nodes)
    edges: list[_Edge] = []
    for way in extract.ways:
        inner = (
            i
            for i, node in enumerate(way.nodes[1:-1], 1)
            if uses[node] > 1 or node in extract.barriers
        )
        for first, last in pairwise([0, *inner, len(way.nodes) - 1]):
            nodes, piece = way.nodes[first : last + 1], len(edges)
            for speed, ordered in zip(way.speeds, (nodes, nodes[::-1]), strict=True):
                if speed:
                    stretch = Stretch(way.id, piece, ordered[0], ordered[-1])
                    edges.append(_Edge(stretch, speed, way.posted, way.name, ordered))
    return edges


def _districts(states: int, turns: Ints) -> Ints:
    links = csr_array((np.ones(len(turns)), tuple(turns.T)), shape=(states, states))
    _, labels = connected_components(links, connection="strong")
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]
