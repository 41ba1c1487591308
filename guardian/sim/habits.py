"""How an attentive person drives: where they steer and how fast they go."""

import math

import numpy as np

from guardian.sim.path import Pose
from guardian.sim.road import Road
from guardian_core.pursuit import preview_distance, pursuit_curvature

CORNERING = 2.4  # m/s^2 sideways that feels comfortable
SLOWING = 1.5  # m/s^2 when slowing for something seen in good time
JUNCTION_SPEED = 5.0  # m/s
JUNCTION_APPROACH = 12.0  # m before its mouth at which that speed is reached


def follow_lane(road: Road, pose: Pose, along: float, speed: float, left: float = 0.0) -> float:
    """The curvature that takes the car from `pose`, `along` the route, to the lane ahead."""
    target = road.lane_pose(along + preview_distance(speed), left)
    dx, dy = target.x - pose.x, target.y - pose.y
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    return pursuit_curvature(cos * dx + sin * dy, cos * dy - sin * dx)


class SpeedProfile:
    """The speed that feels right at each place on the route."""

    def __init__(self, road: Road, cruise: float) -> None:
        self._along = road.route.samples[:, 0].copy()
        squared = np.minimum(CORNERING / (np.abs(road.route.curvatures()) + 1e-9), cruise**2)
        for mouth in road.junctions:
            near = np.abs(self._along - mouth) < JUNCTION_APPROACH
            squared[near] = np.minimum(squared[near], JUNCTION_SPEED**2)
        slack = 2 * SLOWING * self._along
        self._speeds = np.sqrt(np.minimum.accumulate((squared + slack)[::-1])[::-1] - slack)

    def at(self, along: float) -> float:
        return float(np.interp(along, self._along, self._speeds))


class Wander:
    """Slow random error: an Ornstein-Uhlenbeck process."""

    def __init__(self, sigma: float, time_constant: float, rng: np.random.Generator) -> None:
        self._sigma, self._time_constant, self._rng = sigma, time_constant, rng
        self._value = sigma * rng.standard_normal()

    def step(self, dt: float) -> float:
        kept = math.exp(-dt / self._time_constant)
        fresh = self._sigma * math.sqrt(1 - kept**2) * self._rng.standard_normal()
        self._value = kept * self._value + fresh
        return self._value
