"""The roads that one kind of vehicle serves: those that lead to the town centre and back."""

import math

import numpy as np

from guardian_core.errors import InputError
from guardian_core.geodesy import Place
from guardian_core.numeric import Floats
from routing_node.roads.route import Route
from routing_node.roads.router import Router, Spots


class Area:
    def __init__(self, router: Router, centre: Place | None = None) -> None:
        """With no centre given, it is the middle of the largest network of roads."""
        self.router, graph = router, router.graph
        if centre is None:
            places = self._junctions(0)
            off_centre = Place(*np.median(places, axis=0)).offsets(places)
            centre = Place(*places[np.argmin(np.hypot(*off_centre.T))].tolist())
        self.centre = centre
        self._district = min(graph.districts[it.edge] for it in router.snapper.snap(centre))
        self.junctions = self._junctions(self._district)
        if (graph.districts == self._district).sum() < 2:
            raise InputError(f"no road leads from {centre} and back; give a larger map")
        self._directions = np.sort(self._direction(self.junctions))

    def spots(self, place: Place, heading: float | None = None) -> Spots:
        districts = self.router.graph.districts
        spots = self.router.snapper.snap(place, heading)
        if served := [it for it in spots if districts[it.edge] == self._district]:
            return served
        raise InputError(f"no road joins {place} to the town centre; choose a place that is served")

    def route(self, starts: Spots, ends: Spots) -> Route:
        route = self.router.route(starts, ends)
        assert route, "every spot of a district leads to every other"
        return route

    def sector(self, place: Place, sectors: int) -> int:
        """Sectors are wedges round the centre, each with as many junctions."""
        rank = np.searchsorted(self._directions, self._direction(np.array(place)))
        return int(rank * sectors // (len(self._directions) + 1))

    def random_places(self, count: int, rng: np.random.Generator) -> list[Place]:
        return [Place(*it) for it in rng.choice(self.junctions, count).tolist()]

    def _junctions(self, district: int) -> Floats:
        graph = self.router.graph
        return graph.places[graph.firsts[graph.edge_of[graph.districts == district]]]

    def _direction(self, places: Floats) -> Floats:
        north, east = (places - self.centre).T
        return np.arctan2(north, east * math.cos(math.radians(self.centre.latitude)))
