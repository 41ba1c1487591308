"""The road as one arc through the car, with the lines and edges that run beside it.

Plans and forecasts are described along and to the left of that arc.
"""

import math
from typing import NamedTuple

from guardian_core import messages as msg

LEFT, RIGHT = 1, -1
FITTED_LENGTH = 20.0  # m over which the arc matches a boundary's cubic
WORST_HEADING = 0.3  # rad; a car any more askew is turning off that road
KERB_ROOM = 2.0  # m from a kerb to the middle of the nearest lane, at least
SAME_ROAD = 0.9  # m by which a kerb may diverge from the lane within FITTED_LENGTH


class Limit(NamedTuple):
    side: int
    offset: float
    """m left of the car."""
    reach: float
    """m ahead to which it was seen."""
    is_edge: bool
    """A kerb, and not paint."""


class Road(NamedTuple):
    curvature: float
    heading: float = 0.0
    """Of the car, rad left of the road's direction."""
    limits: tuple[Limit, ...] = ()

    @property
    def lane_middle(self) -> tuple[float, float]:
        """The least and the most that it can be to the left of the car."""
        lines = [it.offset for it in self.limits if not it.is_edge]
        if len(lines) == 2:
            return sum(lines) / 2, sum(lines) / 2
        kerbs = {it.side: it.offset - it.side * KERB_ROOM for it in self.limits if it.is_edge}
        least, most = kerbs.get(RIGHT, -math.inf), kerbs.get(LEFT, math.inf)
        return (least, most) if least < most else ((least + most) / 2,) * 2


class Sighting(NamedTuple):
    boundaries: msg.Boundaries
    age: float
    is_edge: bool


def road_from(sightings: list[Sighting], speed: float, yaw_rate: float) -> Road | None:
    """Paint gives the road's shape where there is any, and otherwise the kerbs do."""
    arcs = [
        arc
        for it in sightings
        for side, boundary in ((LEFT, it.boundaries.left), (RIGHT, it.boundaries.right))
        if boundary.known
        and abs((arc := _arc(boundary, side, it, speed, yaw_rate)).heading) < WORST_HEADING
    ]
    guides = [it for it in arcs if not it.limits[0].is_edge] or arcs
    if not guides:
        return None
    curvature = sum(it.curvature for it in guides) / len(guides)
    heading = sum(it.heading for it in guides) / len(guides)

    def divergence(it: Road) -> float:
        return abs((it.curvature - curvature) * FITTED_LENGTH / 2 - (it.heading - heading))

    limits = tuple(it.limits[0] for it in arcs if divergence(it) * FITTED_LENGTH < SAME_ROAD)
    return Road(curvature, heading, limits) if limits and math.isfinite(curvature) else None


def _arc(it: msg.Boundary, side: int, seen: Sighting, speed: float, yaw_rate: float) -> Road:
    """As it lies now, from a sighting a moment ago."""
    length = min(it.reach, FITTED_LENGTH)
    curvature = it.curvature + it.curvature_rate * length / 2
    heading = it.curvature_rate * length**2 / 12 - it.heading
    offset = it.offset - speed * heading * seen.age
    heading += (yaw_rate - speed * curvature) * seen.age
    return Road(curvature, heading, (Limit(side, offset, it.reach, seen.is_edge),))
