"""What could have been known and done in a drive, worked out from the truth alone."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from guardian.config import load_rig
from guardian.sim.lidar import SimulatedLidar
from guardian.sim.node import THINKING_TICKS, Simulation
from guardian.sim.path import Pose
from guardian.sim.truth import Truth, outline, overlap
from guardian.sim.world import World
from guardian_core.car import Car
from guardian_core.frames import planar_pose
from guardian_core.numeric import Bools, Floats, clamp
from vehicle_node.bus.link import TICK

ROW_TIME = THINKING_TICKS * TICK  # s between the truth's rows
NOTICE_TIME = 0.3  # s from a hazard's showing to the best possible response
AFTERWARDS = 8.0  # s for which the other party is followed beyond the end of the drive
SWERVES = (1.0, -1.0, 2.0, -2.0, 3.0, -3.0, 4.0)  # m


class Hindsight:
    """Of a drive with no guardian, in which the first actor is the hazard."""

    def __init__(self, simulation: Simulation, truth: Truth) -> None:
        self._simulation, self._truth = simulation, truth

    @cached_property
    def in_view(self) -> Bools:
        """For each row of the truth, whether the lidar had the hazard in sight."""
        lidar = load_rig("light").lidar
        assert lidar
        world, seen = self._world(), []
        eye = SimulatedLidar(lidar, world, False, np.random.default_rng(0))
        for row in self._truth.car:
            seen.append(eye.sees(planar_pose(row["x"], row["y"], row["yaw"]), 0))
            world.step(ROW_TIME, row["along"])
        return np.array(seen)

    def avoidable(self, car: Car) -> bool:
        """By full braking or a full swerve, begun just after the hazard showed itself."""
        rows = self._truth.car
        shown = next(
            (
                it
                for it in np.flatnonzero(self.in_view).tolist()
                if self._on_collision_course(it, car)
            ),
            len(rows),
        )
        start = shown + round(NOTICE_TIME / ROW_TIME)
        if start >= len(rows) or rows["touching"][: start + 1].any():
            return False
        braking = self._escape(start, car, None)
        swerves = (self._escape(start, car, offset) for offset in SWERVES)
        road = self._world().road
        return any(
            all(
                not any(overlap(outline(pose, car.body), tuple(it)) for it in others)
                and road.beyond_edge(np.array([pose[:2]]))[0] < -car.body.width / 2
                for pose, others in zip(poses, self._actors[start:], strict=False)
            )
            for poses in (braking, *swerves)
        )

    def _world(self) -> World:
        return World(self._simulation.scenario, self._simulation.generators()[0])

    @cached_property
    def _actors(self) -> Floats:
        """As `Truth.actors`, and on past the crash."""
        world, rows = self._world(), []
        alongs = [*self._truth.car["along"], *[math.inf] * round(AFTERWARDS / ROW_TIME)]
        for along in alongs:
            rows.append([(*it.pose, *it.size) for it in world.actors])
            world.step(ROW_TIME, along)
        return np.array(rows)

    def _on_collision_course(self, row: int, car: Car) -> bool:
        """If both kept their velocities."""
        it, other = self._truth.car[row], self._actors[row, 0]
        velocity = (other - self._actors[max(row - 1, 0), 0]) * (1, 1, 0, 0, 0) / ROW_TIME
        pose = Pose(it["x"], it["y"], it["yaw"])
        return any(
            overlap(
                outline(pose.ahead(it["speed"] * time), car.body), tuple(other + velocity * time)
            )
            for time in np.arange(0.0, AFTERWARDS, ROW_TIME)
        )

    def _escape(self, row: int, car: Car, offset: float | None) -> Iterator[Pose]:
        """The car's poses under full braking, or in a swerve to so many metres left of its lane."""
        it, power, grip = self._truth.car[row], car.authority, self._simulation.scenario.grip
        x, y, yaw, speed = (float(it[name]) for name in ("x", "y", "yaw", "speed"))
        left, most = float(it["offset"]), min(power.lateral_acceleration, power.nudge, grip)
        for tick in range(round(AFTERWARDS / TICK)):
            time = tick * TICK
            if tick % THINKING_TICKS == 0:
                yield Pose(x, y, yaw)
            if offset is None:
                braking = clamp(
                    (time - power.braking_delay) * power.jerk, 0, min(power.braking, grip)
                )
                speed = max(speed - braking * TICK, 0.0)
            elif time > power.steering_delay:
                sideways = speed * math.sin(yaw)  # the roads on which this is asked are straight
                way = math.copysign(1, offset - left - sideways * abs(sideways) / (2 * most))
                tightest = min(most / speed**2, car.steering.curvature(power.wheel_angle))
                yaw += way * tightest * speed * TICK
            x, y = x + speed * math.cos(yaw) * TICK, y + speed * math.sin(yaw) * TICK
            left += speed * math.sin(yaw) * TICK
