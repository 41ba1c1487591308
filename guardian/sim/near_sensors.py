"""Simulated planar scanners and ultrasound. They see boxes, and never the ground."""

import math
from dataclasses import fields

import numpy as np

from guardian.sim.raycast import Fan
from guardian.sim.world import World
from guardian_core import messages as msg
from guardian_core.numeric import Floats
from guardian_core.rig import Ranger

RANGE_NOISE = 0.015  # m
NEAREST = 0.05  # m
# Humble's Range has no such field.
_VARIANCE = [RANGE_NOISE**2 for it in fields(msg.Range) if it.name == "variance"]


class SimulatedRanger:
    def __init__(self, sensor: Ranger, world: World, rng: np.random.Generator) -> None:
        self._sensor, self._world, self._rng = sensor, world, rng
        self._mount, self._half = sensor.to_base(), math.radians(sensor.fov_deg) / 2
        azimuths = np.linspace(-self._half, self._half, sensor.beams)
        self._fan = Fan(azimuths, np.zeros((sensor.beams, 1), np.float32))

    def scan(self, header: msg.Header, body_to_world: Floats) -> msg.LaserScan:
        ranges, it, half = self._ranges(body_to_world), self._sensor, self._half
        angles, times = (-half, half, 2 * half / (it.beams - 1)), (0.0, 1 / it.rate)
        return msg.LaserScan(header, *angles, *times, NEAREST, it.reach, ranges, ranges[:0])

    def echo(self, header: msg.Header, body_to_world: Floats) -> msg.Range:
        """Of the nearest thing in its cone, whatever that is made of and however it is turned."""
        nearest, reach = float(self._ranges(body_to_world).min()), self._sensor.reach
        cone = msg.Range.ULTRASOUND, 2 * self._half, NEAREST, reach
        return msg.Range(header, *cone, min(nearest, reach), *_VARIANCE)

    def _ranges(self, body_to_world: Floats) -> Floats:
        pose = body_to_world @ self._mount
        runs = self._fan.cast(pose, self._world.look_from(pose[0, 3], pose[1, 3]))[0][:, 0]
        return runs + self._rng.normal(0, RANGE_NOISE, len(runs)).astype(np.float32)
