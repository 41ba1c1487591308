"""What the stack would do alone: follow the lane, slow for bends and keep a gap.

Speed follows the intelligent driver model (Treiber, Hennecke and Helbing, 2000).
"""

import math

import numpy as np
from pydantic import Field

from guardian_core.numeric import Floats, clamp
from guardian_core.settings import Settings
from shared_control_node.risk import VX, Outline, along_arc, gaps_ahead
from shared_control_node.situation import Command, Situation

ACCELERATION, DECELERATION = 1.5, 3.0  # m/s^2, comfortable
CROSSING_SPEED = 5.0  # m/s, where the road offers a choice
STANDING_GAP = 2.0  # m
HABIT = 0.15  # the weight that a manoeuvre already begun needs, to be kept to


class AutonomyParameters(Settings):
    speed: float = Field(13.0, ge=1, le=22)
    """m/s on an open road."""
    time_gap: float = Field(1.8, ge=0.8, le=4)
    """s behind the vehicle in front."""
    cornering: float = Field(2.2, ge=0.5, le=3)
    """m/s^2 sideways."""


class Autonomy:
    def __init__(self, parameters: AutonomyParameters, outline: Outline) -> None:
        self._parameters, self._outline = parameters, outline
        self._curvature = 0.0

    def plan(self, situation: Situation) -> Command:
        """Without a trusted lane, or without tracks, it holds its last curve and stops."""
        if situation.modes:
            likely = [mode for mode in situation.modes if mode.weight >= HABIT] or situation.modes
            self._curvature = min(likely, key=lambda mode: abs(mode.mean - self._curvature)).mean
        if not situation.modes or situation.tracks is None:
            return Command(self._curvature, -DECELERATION)
        bend_speed = math.sqrt(self._parameters.cornering / max(abs(self._curvature), 1e-6))
        wanted = min(self._parameters.speed, bend_speed)
        if len(situation.modes) > 1:
            wanted = min(wanted, CROSSING_SPEED)
        pressure = (situation.speed / wanted) ** 4 + self._crowding(
            situation.tracks, situation.speed
        )
        return Command(
            self._curvature, clamp(ACCELERATION * (1 - pressure), -DECELERATION, math.inf)
        )

    def _crowding(self, tracks: Floats, speed: float) -> float:
        arc = along_arc(tracks, self._curvature, self._outline)
        gaps = np.maximum(gaps_ahead(arc, self._outline), 0.1)
        # Further off than it could stop in comfort, one arc is no guide to where the lane goes.
        near = gaps < 10.0 + speed * self._parameters.time_gap + speed**2 / (2 * DECELERATION)
        leaders, gaps = arc[near], gaps[near]
        closing = (speed - np.maximum(leaders[:, VX], 0)) / (
            2 * math.sqrt(ACCELERATION * DECELERATION)
        )
        wanted = STANDING_GAP + speed * np.maximum(self._parameters.time_gap + closing, 0)
        return float(np.max((wanted / gaps) ** 2, initial=0.0))
