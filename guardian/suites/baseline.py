"""The usual recipe, to compare with: a time-to-collision brake and a lane keeper.

It hears the same tracks, lines and kerbs as the guardian, and commands the same car.
"""

import math

import numpy as np

from guardian_core.car import Car
from guardian_core.modes import Mode
from guardian_core.pursuit import preview_distance, pursuit_curvature
from shared_control_node import forecast as fc
from shared_control_node.controller import Choice, Controller, ControlParameters
from shared_control_node.guard import Changes, Verdict
from shared_control_node.node import SharedControlNode
from shared_control_node.situation import Situation

BRAKING_TTC = 1.9  # s; this and CROSSING_TIME left the fewest crashes of three settings tried
STANDING_GAP = 1.0  # m
HOLDING_TTC = 3.0  # s; once it is braking, it goes on until there is this much time
CROSSING_TIME = 1.1  # s to a line or kerb
LEAST_STEERING = 0.8  # s


class Baseline(Controller):
    def __init__(self, parameters: ControlParameters, car: Car) -> None:
        super().__init__(parameters, car)
        self._car, self._braking, self._steer_until = car, False, -math.inf

    def decide(self, mode: Mode, situation: Situation) -> Choice:
        threshold = HOLDING_TTC if self._braking else BRAKING_TTC
        self._braking = self._time_to_collision(situation) < threshold
        changes = Changes(
            self._keep_lane(situation), -self._car.authority.braking if self._braking else None
        )
        clearance = self._clearance(situation, situation.driver.curvature)
        verdict = Verdict(changes if mode is Mode.PARALLEL else Changes())
        return Choice(situation.driver, "baseline", True, verdict, clearance)

    def _time_to_collision(self, situation: Situation) -> float:
        """To whatever will be in the car's path by the time that it gets there."""
        if situation.tracks is None:
            return math.inf
        body, it = (
            self._car.body,
            fc.on_road(situation.tracks, situation.ego.curvature, 0.0, situation.ego.speed),
        )
        gaps = it[:, fc.X] - it[:, fc.LENGTH] / 2 - body.front
        closing = np.maximum(situation.ego.speed - it[:, fc.VX], 0.01)
        times = np.maximum(gaps - STANDING_GAP, 0.0) / closing
        beside = np.abs(it[:, fc.Y] + it[:, fc.VY] * times) - (it[:, fc.WIDTH] + body.width) / 2
        ahead = (gaps > -0.5) & (beside < 0.1) & (it[:, fc.VX] > -3)
        return float(times[ahead].min(initial=math.inf))

    def _keep_lane(self, situation: Situation) -> float | None:
        road, speed, half_width = situation.road, situation.ego.speed, self._car.body.width / 2
        if not road or situation.signal or speed < 5:
            return None
        travel = speed * CROSSING_TIME
        left = travel * (road.heading + (situation.driver.curvature - road.curvature) * travel / 2)
        if any(it.side * (left - it.offset) + half_width > 0 for it in road.limits):
            self._steer_until = situation.time + LEAST_STEERING
        if situation.time > self._steer_until:
            return None
        ahead, nearest = preview_distance(speed), min(road.limits, key=lambda it: abs(it.offset))
        middle = nearest.offset - nearest.side * (2.25 if nearest.is_edge else 1.75)
        return pursuit_curvature(
            ahead, middle + ahead * (road.curvature * ahead / 2 - road.heading)
        )


class BaselineNode(SharedControlNode):
    controller_type = Baseline


BASELINE = {"shared_control": BaselineNode}
