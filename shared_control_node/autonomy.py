"""What the stack would do alone: follow the lane or the route, slow for bends and keep a gap.

Speed follows the intelligent driver model (Treiber, Hennecke and Helbing, 2000).
"""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from guardian_core import messages as msg
from guardian_core.car import Body
from guardian_core.numeric import Floats
from guardian_core.settings import Settings
from shared_control_node.beliefs import RoadCondition
from shared_control_node.forecast import VX, on_road
from shared_control_node.road import Road
from shared_control_node.situation import Command, Situation
from shared_control_node.surroundings import gaps_ahead

ACCELERATION, DECELERATION = 1.5, 3.0  # m/s^2, comfortable
CROSSING_SPEED = 5.0  # m/s, where the road offers a choice
STANDING_GAP = 3.0  # m
LANE_MARGIN = 0.3  # m beside the car within which something is followed
HABIT = 0.15  # the weight that a manoeuvre already begun needs, to be kept to
TURNING = 0.2  # rad by which a route must bend to be taking an exit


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

    def plan(self, situation: Situation, grip: float) -> Course:
        following, speed, guidance = self._steer(situation), situation.ego.speed, situation.guidance
        if not following or situation.tracks is None:
            return Course(Command(self._curvature, -DECELERATION), following)
        sharpest = max(abs(self._curvature), guidance.sharpest if guidance else 0.0, 1e-6)
        cornering = self._parameters.cornering * min(grip / RoadCondition.GRIPS[1], 1.0)
        wanted = min(self._parameters.speed, math.sqrt(cornering / sharpest))
        if len(situation.modes or ()) > 1:
            wanted = min(wanted, CROSSING_SPEED)
        gaps, speeds = self._leaders(situation.tracks, situation.road, speed)
        if guidance:
            gaps, speeds = np.append(gaps, guidance.remaining + STANDING_GAP), np.append(speeds, 0)
        pressure = (speed / wanted) ** 4 + self._crowding(gaps, speeds, speed)
        acceleration = max(ACCELERATION * (1 - pressure), -DECELERATION)
        return Course(Command(self._curvature, acceleration), following)

    def _steer(self, situation: Situation) -> str:
        guidance = situation.guidance
        if guidance and guidance.curvature is not None:
            self._curvature = guidance.curvature
            return "the map's corridor"
        if situation.modes:
            self._curvature = self._choose(
                situation.modes, guidance.turn if guidance else None
            ).mean
            return "the route" if guidance else "the lane"
        return ""

    def _choose(self, modes: list[msg.SteeringMode], turn: float | None) -> msg.SteeringMode:
        if turn is None:
            likely = [mode for mode in modes if mode.weight >= HABIT] or modes
            return min(likely, key=lambda mode: abs(mode.mean - self._curvature))
        if abs(turn) < TURNING:
            return min(modes, key=lambda mode: abs(mode.mean))
        return max(modes, key=lambda mode: mode.mean * turn)

    def _leaders(self, tracks: Floats, road: Road | None, speed: float) -> tuple[Floats, Floats]:
        """The gap to whatever is in the way, and its speed."""
        road = road or Road(self._curvature)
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
