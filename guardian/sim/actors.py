"""Other road users. They follow their script and take no notice of the car."""

import math

import numpy as np

from guardian.sim.path import Pose
from guardian.sim.road import Road
from guardian.sim.scenario import ActorKind, ActorPlan
from guardian.sim.scenery import box
from guardian_core.numeric import Bools, Floats, clamp

SIZES: dict[ActorKind, tuple[float, float]] = {
    "car": (4.4, 1.8),
    "cyclist": (1.8, 0.55),
    "pedestrian": (0.4, 0.5),
    "child": (0.3, 0.35),
    "building": (16.0, 16.0),
}
_HEADINGS = {
    "along": 0.0,
    "oncoming": math.pi,
    "leftwards": math.pi / 2,
    "rightwards": -math.pi / 2,
}
BOXES_EACH = 3
PULLING_AWAY = 1.5  # m/s^2
CHILD = 0.66  # of an adult's height
_DARK = (0.09, 0.08, 0.08)


class Actor:
    def __init__(self, plan: ActorPlan, road: Road, rng: np.random.Generator) -> None:
        self.plan = plan
        self.size = SIZES[plan.kind]
        self.along, self.offset, self.speed = plan.at, plan.offset, 0.0
        self.heading = _HEADINGS[plan.heading]
        """rad from the direction of the road"""
        self._road = road
        self._waiting = True
        self._veering = self._since_stopping = 0.0
        blue, green, red = rng.uniform(0.1, 0.9, 3)
        self._colour = (blue, green, red)

    @property
    def pose(self) -> Pose:
        return self._road.lane_pose(self.along, self.offset).ahead(
            0.0, turn=self.heading + self._veering
        )

    def step(self, dt: float, car_along: float) -> None:
        if self._waiting:
            if car_along < self.plan.waits_for:
                return
            self._waiting, self.speed = False, self.plan.speed
        if car_along >= self.plan.acts_at:
            self._act(dt)
        self.along += self.speed * math.cos(self.heading) * dt
        self.offset += self.speed * math.sin(self.heading) * dt

    def _act(self, dt: float) -> None:
        plan = self.plan
        self._since_stopping += dt * bool(self._since_stopping or not self.speed)
        if plan.stands_for is not None and self._since_stopping > plan.stands_for:
            self.speed = min(self.speed + PULLING_AWAY * dt, plan.speed)
        else:
            self.speed = max(self.speed + plan.acceleration * dt, 0.0)
        if plan.moves_to is not None:
            fastest = min(plan.sideways, 0.4 * self.speed)
            sideways = clamp(2 * (plan.moves_to - self.offset), -fastest, fastest)
            self.offset += sideways * dt
            self._veering = math.atan2(sideways * math.cos(self.heading), self.speed)

    def would_pass_through(self, boxes: Floats) -> Bools:
        """Which `boxes` stand in its way across the road."""
        x, y, yaw = self.pose
        seen = (boxes[:, :2] - (x, y)) @ (1, 1j) * np.exp(-1j * yaw)
        room = (np.hypot(boxes[:, 3], boxes[:, 4]) + self.size[1]) / 2
        between = (seen.real > -room - self.size[0] / 2) & (seen.real < abs(self.offset))
        crosses = self.plan.heading in ("leftwards", "rightwards")
        return crosses & between & (np.abs(seen.imag) < room)

    def boxes(self) -> list[list[float]]:
        pose, colour = self.pose, self._colour
        if self.plan.kind == "car":
            return [
                box(pose, (3.4, 1.7), (0.0, 0.3), _DARK, 0.0),
                box(pose, self.size, (0.3, 0.95), colour, 0.05),
                box(pose.ahead(-0.3), (2.4, 1.6), (0.95, 1.45), (0.2, 0.16, 0.13), 0.1),
            ]
        if self.plan.kind == "building":
            return [
                box(pose, self.size, (3 * floor, 3 * floor + 3), colour, 0.2) for floor in range(3)
            ]
        lower = (1.8, 0.15) if self.plan.kind == "cyclist" else (0.3, 0.38)
        hips, neck, top = (
            (CHILD if self.plan.kind == "child" else 1) * it for it in (0.9, 1.52, 1.76)
        )
        return [
            box(pose, lower, (0.0, hips), _DARK, 0.2),
            box(pose, (min(self.size[0], 0.4), self.size[1]), (hips, neck), colour, 0.2),
            box(pose, (0.2, 0.2), (neck, top), (0.45, 0.55, 0.7), 0.0),
        ]
