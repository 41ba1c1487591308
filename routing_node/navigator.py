"""Follows the car along its route, and finds another after a wrong turn or a closure."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from guardian_core.geodesy import Place
from guardian_core.numeric import Bools, Ints
from routing_node.roads.matching import Matcher
from routing_node.roads.route import Route
from routing_node.roads.router import Router
from routing_node.roads.snapping import Spot

ASTRAY = 12.0  # m driven off the route; a car that cuts a corner is matched badly for less
JUNCTION_APPROACH, JUNCTION_EXIT = 30.0, 18.0  # m from its middle
MOUTH, GENTLE = 14.0, 2.0  # m and m/s^2; the car keeps its exit unless it could stop there so
CLOSURE_REACH = 15.0  # m from a report to the road that it closes


class Navigator:
    def __init__(self, router: Router) -> None:
        self._router, self._graph, self._matcher = router, router.graph, Matcher(router)
        self._stretches = set(zip(*self._graph.ends.T.tolist(), strict=True))
        self._goal: Sequence[Spot] = ()
        self._closed: list[int] = []
        self._place: Place | None = None
        self._spot: Spot | None = None
        self._outdated, self._astray, self._leg = False, 0.0, 0
        self.route: Route | None = None
        self.along = 0.0
        self.problem = ""

    @property
    def speed_limit(self) -> float:
        return self._graph.limits.item(self._spot.edge) if self._spot else math.inf

    @property
    def at_junction(self) -> bool:
        return self._junction_within(-JUNCTION_EXIT, JUNCTION_APPROACH)

    def head_for(self, goal: Place) -> None:
        self._goal, self._outdated = self._router.snapper.snap(goal), True

    def avoid(self, places: Sequence[Place]) -> None:
        """These closures replace all earlier ones."""
        router = self._router
        router.set_speeds(self._closed, self._graph.speeds[self._closed])
        places = [it for it in places if it.on_earth]
        on_roads = (it for it in places if router.snapper.near(it)[0].distance < CLOSURE_REACH)
        self._closed = [edge for place in on_roads for edge in router.close(place)]
        self._outdated = True

    def move_to(self, place: Place, heading: float, speed: float = 0.0) -> None:
        travelled = (self._place or place).distance(place)
        self._place, self._spot = place, self._matcher.update(place, heading, travelled)
        if self.route:
            self._follow(self.route, travelled)
        committed = self._junction_within(-MOUTH, MOUTH + speed**2 / (2 * GENTLE))
        if self._spot is None:
            self.problem = "the car is on no road of the map"
        elif self._goal and ((self._outdated and not committed) or self._astray > ASTRAY):
            self._plan(self._spot)
        elif not self._goal:
            self.problem = ""

    def next_step(self) -> tuple[str, str, float, float]:
        """The next turn, its road, and the metres to it and to the goal."""
        if not self.route:
            return "", "", math.inf, math.inf
        ahead = (it for it in self.route.manoeuvres if it.along >= self.along)
        step = next(ahead, self.route.manoeuvres[-1])
        to_step, to_goal = (max(it - self.along, 0.0) for it in (step.along, self.route.distance))
        return step.turn, step.road, to_step, to_goal

    def two_way(self, edges: Ints) -> Bools:
        ends = self._graph.ends[edges].tolist()
        return np.array([(end, start) in self._stretches for start, end in ends])

    def _junction_within(self, least: float, most: float) -> bool:
        junctions = self.route.manoeuvres[:-1] if self.route else ()
        return any(least < it.along - self.along < most for it in junctions)

    def _follow(self, route: Route, travelled: float) -> None:
        ahead = route.edges[self._leg :].tolist()
        if self._spot and self._spot.edge in ahead:
            self._leg, self._astray = self._leg + ahead.index(self._spot.edge), 0.0
            left = self._graph.lengths[self._spot.edge] - self._spot.along
            self.along = float(route.edge_ends[self._leg] - left)
        else:
            self.along, self._astray = self.along + travelled, self._astray + travelled

    def _plan(self, spot: Spot) -> None:
        route = self._router.route([spot], self._goal)
        self.problem = "" if route else "no open road leads to the goal"
        self.route = route or self._up_to_the_closure(spot)
        self._outdated, self._astray, self._leg, self.along = False, 0.0, 0, 0.0

    def _up_to_the_closure(self, spot: Spot) -> Route | None:
        """As much of the old route as is open, so that the car does not drive on into it."""
        ahead = self.route.edges[self._leg :].tolist() if self.route else []
        for edge, following in pairwise(ahead):
            if following in self._closed:
                end = max(self._graph.lengths[edge] - MOUTH, spot.along * (edge == spot.edge) + 0.1)
                return self._router.route([spot], [Spot(edge, end)])
        return self.route if self._closed else None
