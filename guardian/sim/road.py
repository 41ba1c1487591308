"""The road network of a scenario: the route that the car takes and the exits that it passes."""

import math

import numpy as np
from scipy.spatial import KDTree

from guardian.sim.path import Path, Pose
from guardian.sim.scenario import Exit, Junction, RoadPlan
from guardian.sim.town import Town
from guardian_core.geodesy import Place
from guardian_core.numeric import Floats

ORIGIN = Place(47.0, 8.0)  # of every road that is not a real one
SHOULDER = 0.5  # m of surface outside the edge line
SIDE_ROAD_LENGTH = 140.0  # m; also past both ends of the route, so that no road is seen to stop
CORNER_RADIUS = 7.5  # m, of the edge line round a right-angle turn
FORK_RADIUS = 25.0  # m
FORK_ANGLE = math.radians(35)


class Road:
    def __init__(self, plan: RoadPlan) -> None:
        self.plan = plan
        self.half_width = plan.lanes * plan.lane_width
        self.edge = self.half_width + SHOULDER
        """m from the centre line to the end of the surface"""
        self.lane_offset = plan.lane_width / 2 - self.half_width
        """m left of the centre line, of the car's own lane"""
        self.junctions: list[float] = []
        """m along the route at which each begins"""
        self.stretches: list[tuple[Path, bool]] = []
        """Every piece of centre line, and whether its lanes are painted."""

        town = plan.town and Town(plan.town)
        self.origin = town.origin if town else ORIGIN
        self.route = town.route if town else self._pave_pieces()
        """The centre line."""
        self.stretches += town.stretches() if town else []

        self.segments = np.vstack([_segments(path, painted) for path, painted in self.stretches])
        """(N, 6) of every centre line: both ends, distance along, and 1 where lanes are painted."""
        self._nearest = KDTree(self.segments[:, :2])

    def lane_pose(self, along: float, left: float = 0.0) -> Pose:
        return self.route.pose(along, self.lane_offset + left)

    def beyond_edge(self, points: Floats) -> Floats:
        """How far each of `points` (N, 2) lies off the surface, in m; negative on it."""
        return self._nearest.query(points)[0] - self.edge

    def _pave_pieces(self) -> Path:
        origin = Pose(0.0, 0.0, 0.0)
        self._pave(Path.arc(origin.ahead(-SIDE_ROAD_LENGTH), SIDE_ROAD_LENGTH))
        route: list[Path] = []
        for piece in self.plan.pieces:
            start = route[-1].end if route else origin
            if piece.junction:
                self.junctions.append(sum(path.length for path in route))
                route.append(self._pave_junction(start, piece.junction))
            elif piece.bend and piece.bend.angle_deg:
                angle, radius = math.radians(piece.bend.angle_deg), piece.bend.radius
                route.append(self._pave(_turn(start, radius, angle)))
            else:
                route.append(self._pave(Path.arc(start, piece.straight or 1.0)))
        self._pave(Path.arc(route[-1].end, SIDE_ROAD_LENGTH))
        return Path.joined(route)

    def _pave(self, path: Path, painted: bool = True) -> Path:
        self.stretches.append((path, painted))
        return path

    def _pave_junction(self, mouth: Pose, junction: Junction) -> Path:
        """Lays every exit, and returns the way through to the one that the route takes."""
        fork = junction.kind == "fork"
        radius = FORK_RADIUS if fork else CORNER_RADIUS + self.half_width
        angle = FORK_ANGLE if fork else math.pi / 2
        ways: dict[Exit, Path] = {
            "left": _turn(mouth, radius, angle),
            "straight": Path.arc(mouth, 2 * radius),
            "right": _turn(mouth, radius, -angle),
        }
        for name in junction.exits:
            self._pave(ways[name], painted=False)
            if name != junction.take:
                self._pave(Path.arc(ways[name].end, SIDE_ROAD_LENGTH))
        if not fork:
            self._pave(Path.arc(ways["left"].end.ahead(-2 * radius), 2 * radius), painted=False)
        return ways[junction.take]


def _turn(start: Pose, radius: float, angle: float) -> Path:
    return Path.arc(start, radius * abs(angle), math.copysign(1 / radius, angle))


def _segments(path: Path, painted: bool) -> Floats:
    first, second = path.samples[:-1], path.samples[1:]
    paint = np.full(len(first), float(painted))
    return np.column_stack([first[:, 1:3], second[:, 1:3], first[:, 0], paint])
