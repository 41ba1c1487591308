"""Follows the car's progress along a path in the map, and says what lies just ahead."""

import math

import numpy as np

from guardian_core import messages as msg
from guardian_core.frames import wrap_angle
from guardian_core.numeric import Floats, clamp, running_length
from guardian_core.pursuit import preview_distance, pursuit_curvature
from shared_control_node.situation import Guidance

SPACING = 1.0  # m
SEARCHED = 30  # points ahead of the last place
FARTHEST = 1e6  # m from the map's origin
OFF_ROUTE = 10.0  # m
EXIT_DISTANCE = 18.0  # m ahead at which the route's heading shows which exit it takes
BEND_LENGTH = 8  # points over which a corner of the path is spread
ANYWHERE = -math.inf, math.inf
SLOWING = 1.5  # m/s^2
LEARNING, LARGEST_SHIFT = 0.12, 6.0  # of the path's misplacement for each metre driven, and m


def is_usable(path: msg.Path) -> bool:
    places = [it.pose.position for it in path.poses]
    return len(places) > 1 and all(math.hypot(it.x, it.y) < FARTHEST for it in places)


class Route:
    def __init__(self, path: msg.Path, shift: complex = 0j) -> None:
        self.shift = shift
        """By which GNSS and the map together misplace the path, as far as the lane has shown."""
        corners = np.array([complex(it.pose.position.x, it.pose.position.y) for it in path.poses])
        along = running_length(corners[:, None])
        self._points = np.interp(np.arange(0.0, along[-1] + 2 * SPACING, SPACING), along, corners)
        self._headings = np.unwrap(np.angle(np.diff(self._points[:-1], append=np.nan))[:-1])
        turned = np.abs(self._headings[BEND_LENGTH:] - self._headings[:-BEND_LENGTH])
        self._curvatures = turned / (BEND_LENGTH * SPACING)
        self._place: int | None = None

    def guidance(
        self,
        pose: Floats,
        speed: float,
        exact: bool,
        lane: tuple[float, float] = ANYWHERE,
    ) -> Guidance | None:
        """For the car's (4, 4) pose in the map. None if it is not on the route.

        `lane` is the least and the most that the lane's middle can be to the left of the car.
        """
        here, yaw = complex(pose[0, 3], pose[1, 3]) + self.shift, math.atan2(pose[1, 0], pose[0, 0])
        first = self._place or 0
        stretch = slice(first, len(self._headings) if self._place is None else first + SEARCHED)
        headings = self._headings[stretch]
        distances = np.abs(self._points[stretch][: len(headings)] - here)
        distances[np.cos(headings - yaw) < 0] = np.inf
        if distances.min(initial=np.inf) > OFF_ROUTE:
            self._place = None
            return None
        place = first + int(distances.argmin())
        if self._place is not None and place > self._place and not exact:
            left = 1j * np.exp(1j * self._headings[place])
            offset = ((self._points[place] - here) / left).real
            misplaced = offset - clamp(offset, *lane)
            self.shift += left * misplaced * min(LEARNING * (place - self._place) * SPACING, 1.0)
            self.shift /= max(abs(self.shift) / LARGEST_SHIFT, 1.0)
        self._place = place

        def ahead(distance: float) -> int:
            return min(place + round(distance / SPACING), len(self._headings) - 1)

        target = ahead(preview_distance(speed))
        overrun = preview_distance(speed) - (target - place) * SPACING
        point = self._points[target] + overrun * np.exp(1j * self._headings[target])
        seen = (point - here) * np.exp(-1j * yaw)
        return Guidance(
            turn=wrap_angle(self._headings[ahead(EXIT_DISTANCE)] - yaw),
            curvature=pursuit_curvature(seen.real, seen.imag),
            exact=exact,
            sharpest=self._curvatures[place : ahead(speed**2 / (2 * SLOWING)) + 1].max(initial=0.0),
            remaining=(len(self._headings) - 1 - place) * SPACING,
        )
