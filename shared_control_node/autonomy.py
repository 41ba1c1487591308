"""What the stack would do alone: follow the lane or the route, slow for bends and keep a gap.

Speed follows the intelligent driver model (Treiber, Hennecke and Helbing, 2000).
"""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from guardian_core import messages as msg
from guardian_core.car import Body
from guardian_core.numeric import Floats, clamp
from guardian_core.pursuit import preview_distance
from guardian_core.settings import Settings
from shared_control_node.beliefs import RoadCondition
from shared_control_node.forecast import VX, on_road
from shared_control_node.road import Road
from shared_control_node.situation import Command, Situation
from shared_control_node.stopping import EASY, GENTLE, Stopping
from shared_control_node.surroundings import gaps_ahead

ACCELERATION, DECELERATION = 1.5, 3.0  # m/s^2, comfortable
CROSSING_SPEED = 5.0  # m/s, where the road offers a choice
JUNCTION_MOUTH = 25.0  # m from its middle, by which that speed is aimed for
STANDING_GAP = 3.0  # m
LANE_MARGIN = 0.3  # m beside the car within which something is followed
HABIT = 0.15  # the weight that a manoeuvre already begun needs, to be kept to
TURNING = 0.2  # rad by which a route must bend to be taking an exit
LEEWAY = 0.3  # m by which the camera may trim the route's own line through a junction
_THROUGH = "the route through a junction"


class AutonomyParameters(Settings):
    speed: float = Field(13.0, ge=1, le=22)
    """m/s on an open road."""
    time_gap: float = Field(1.8, ge=0.8, le=4)
    """s behind the vehicle in front."""
    cornering: float = Field(2.2, ge=0.5, le=3)
    """m/s^2 sideways, on a dry road."""


class Course(NamedTuple):
    command: Command
    following: str
    """Empty when there is nothing to follow, and it holds its last curve and stops."""


class Autonomy:
    def __init__(self, parameters: AutonomyParameters, body: Body) -> None:
        self._parameters, self._body = parameters, body
        self._curvature = 0.0
        self._stopping = Stopping(body.front, ACCELERATION)

    def plan(self, situation: Situation, grip: float, wary: bool = False) -> Course:
        """It is `wary` of a vehicle that has been reported, and slows gently."""
        following, speed, guidance = self._steer(situation), situation.ego.speed, situation.guidance
        if not following or situation.tracks is None:
            return Course(Command(self._curvature, -DECELERATION), following)
        road = situation.road if following != _THROUGH else None
        sharpest = max(abs(self._curvature), guidance.sharpest if guidance else 0.0)
        wanted = min(self._parameters.speed, situation.rules.speed_limit)
        if len(situation.modes or ()) > 1 or following == _THROUGH:
            wanted = min(wanted, CROSSING_SPEED)
        gaps, speeds = self._leaders(situation.tracks, road or Road(self._curvature), speed)
        if guidance:
            room = max(guidance.to_junction - JUNCTION_MOUTH, 0.0)
            wanted = min(wanted, math.sqrt(CROSSING_SPEED**2 + 2 * EASY * room))
            gaps, speeds = np.append(gaps, guidance.remaining + STANDING_GAP), np.append(speeds, 0)
        acceleration = min(
            self._following(speed, min(wanted, self._bend_speed(sharpest, grip)), gaps, speeds),
            self._stopping.most_acceleration(situation.rules, speed, situation.time),
            -GENTLE if wary else math.inf,
        )
        return Course(Command(self._curvature, acceleration), following)

    def cruise(self, situation: Situation, grip: float, wary: bool) -> float | None:
        """Adaptive cruise's acceleration. None if it is off, or the driver's foot asks for more."""
        if situation.cruise_speed is None or situation.tracks is None:
            return None
        speed, driver = situation.ego.speed, situation.driver
        road = situation.road or Road(driver.curvature)
        sharpest = max(abs(road.curvature), abs(driver.curvature))
        wanted = min(situation.cruise_speed, self._bend_speed(sharpest, grip))
        wanted = max(wanted, speed / (1 + GENTLE / ACCELERATION) ** 0.25)  # it slows to that gently
        acceleration = self._following(speed, wanted, *self._leaders(situation.tracks, road, speed))
        acceleration = min(acceleration, -GENTLE) if wary else acceleration
        return (
            None if situation.accelerating and driver.acceleration > acceleration else acceleration
        )

    def _bend_speed(self, curvature: float, grip: float) -> float:
        cornering = self._parameters.cornering * min(grip / RoadCondition.GRIPS[1], 1.0)
        return math.sqrt(cornering / max(curvature, 1e-6))

    def _following(self, speed: float, wanted: float, gaps: Floats, speeds: Floats) -> float:
        pressure = (speed / wanted) ** 4 + self._crowding(gaps, speeds, speed)
        return max(ACCELERATION * (1 - pressure), -DECELERATION)

    def _steer(self, situation: Situation) -> str:
        guidance, modes = situation.guidance, situation.modes
        if guidance and guidance.exact:
            self._curvature = guidance.curvature
            return "the map's corridor"
        mode = self._choose(modes, guidance.turn if guidance else None) if modes else None
        if guidance and guidance.at_junction:
            leeway = 2 * LEEWAY / preview_distance(situation.ego.speed) ** 2
            disagreement = mode.mean - guidance.curvature if mode else 0.0
            self._curvature = guidance.curvature + clamp(disagreement, -leeway, leeway)
            return _THROUGH
        if mode:
            self._curvature = mode.mean
            return "the route" if guidance else "the lane"
        return ""

    def _choose(self, modes: list[msg.SteeringMode], turn: float | None) -> msg.SteeringMode:
        if turn is None:
            likely = [mode for mode in modes if mode.weight >= HABIT] or modes
            return min(likely, key=lambda mode: abs(mode.mean - self._curvature))
        if abs(turn) < TURNING:
            return min(modes, key=lambda mode: abs(mode.mean))
        return max(modes, key=lambda mode: mode.mean * turn)

    def _leaders(self, tracks: Floats, road: Road, speed: float) -> tuple[Floats, Floats]:
        """The gap to whatever is in the way, and its speed."""
        near = on_road(tracks, road.curvature, road.heading, speed)
        gaps = gaps_ahead(near, self._body.front, self._body.width / 2 + LANE_MARGIN)
        return gaps, np.maximum(near[:, VX], 0)

    def _crowding(self, gaps: Floats, speeds: Floats, speed: float) -> float:
        # Further off than it could stop in comfort, one arc is no guide to where the lane goes.
        near = gaps < 10.0 + speed * self._parameters.time_gap + speed**2 / (2 * DECELERATION)
        if not near.any():
            return 0.0
        closing = (speed - speeds[near]) / (2 * math.sqrt(ACCELERATION * DECELERATION))
        wanted = STANDING_GAP + speed * np.maximum(self._parameters.time_gap + closing, 0)
        return float(np.max((wanted / np.maximum(gaps[near], 0.1)) ** 2))
