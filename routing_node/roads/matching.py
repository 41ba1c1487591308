"""Which road the car is on: a hidden Markov model (after Newson and Krumm, 2009), run forwards."""

import math

import numpy as np

from guardian_core.geodesy import Place
from routing_node.roads.router import Router
from routing_node.roads.snapping import Spot

POSITION_SIGMA = 5.0  # m, of the fix and the map together, with the lane's distance from the middle
HEADING_SIGMA = 0.5  # rad; a map's corners are sharper than any that a car takes
DETOUR_SCALE = 5.0  # m by which the way between two spots may differ from the distance driven
JUMP = 1e-6  # the chance of getting somewhere by a way that the map lacks, or forbids
OFF_THE_MAP = 40.0  # m
SLACK = 40.0  # m beyond the distance driven, to which ways are followed


class Matcher:
    def __init__(self, router: Router) -> None:
        self._router, self._lengths = router, router.graph.lengths
        self._belief: dict[Spot, float] = {}

    def update(self, place: Place, heading: float, travelled: float) -> Spot | None:
        """The likeliest spot, after driving so many metres. None away from every road."""
        spots = [it for it in self._router.snapper.near(place) if it.distance < OFF_THE_MAP]
        priors = np.full(len(spots), JUMP)
        for before, chance in self._belief.items():
            starts = self._edges_ahead(before, travelled + SLACK)
            for i, it in enumerate(spots):
                if it.edge in starts:
                    priors[i] += chance * math.exp(
                        -abs(starts[it.edge] + it.along - travelled) / DETOUR_SCALE
                    )
        misfits = [
            (it.distance / POSITION_SIGMA) ** 2
            + 2 * (1 - math.cos(it.bearing - heading)) / HEADING_SIGMA**2
            for it in spots
        ]
        joint = priors * np.exp(-np.array(misfits) / 2)
        self._belief = (
            dict(zip(spots, (joint / joint.sum()).tolist(), strict=True)) if spots else {}
        )
        return max(self._belief, key=self._belief.__getitem__, default=None)

    def _edges_ahead(self, spot: Spot, within: float) -> dict[int, float]:
        """m from the spot to the start of each."""
        starts, frontier = {spot.edge: -spot.along}, [spot.edge]
        for edge in frontier:
            end = starts[edge] + self._lengths[edge]
            for onward in self._router.onward(edge) if end < within else ():
                if end < starts.get(onward, math.inf):
                    starts[onward] = end
                    frontier.append(onward)
        return starts
