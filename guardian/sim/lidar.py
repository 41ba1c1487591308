"""The ray-cast lidar. A scan is taken in one instant, so it needs no de-skewing."""

import math

import numpy as np

from guardian.sim.actors import BOXES_EACH
from guardian.sim.ground import look_up
from guardian.sim.raycast import Fan, rotate
from guardian.sim.world import World
from guardian_core.frames import planar_pose
from guardian_core.numeric import Floats, kernel
from guardian_core.rig import Lidar

RANGE_NOISE = 0.02  # m
NEAR_DROPOUT, FAR_DROPOUT = 0.01, 0.15  # share of returns lost, up close and at full reach
RAIN_DROPOUT = 0.1
SPRAY = 40  # returns in a scan from the plume of a car close ahead
FEWEST_RETURNS = 3
HILL_LENGTH = 300.0  # m from crest to crest


class SimulatedLidar:
    def __init__(self, lidar: Lidar, world: World, raining: bool, rng: np.random.Generator) -> None:
        self._lidar, self._world, self._rng = lidar, world, rng
        self._mount, self._raining = lidar.to_base(), raining
        self._dropout = NEAR_DROPOUT + RAIN_DROPOUT * raining
        # From -22 to +6 degrees and densest just below the horizon, as automotive lidars are.
        elevations = np.radians(-1 + 2.2 * np.sinh(np.linspace(-2.95, 1.87, lidar.beams)))
        azimuths = np.linspace(-math.pi, math.pi, lidar.columns, endpoint=False)
        self._fan = Fan(
            azimuths, np.tile(np.tan(elevations).astype(np.float32), (lidar.columns, 1))
        )
        # Drawn once and shifted for each scan: drawing afresh costs as much as casting the rays.
        rays = self._fan.slopes.size
        self._chance = np.column_stack([rng.normal(0, RANGE_NOISE, 2 * rays), rng.random(2 * rays)])

    def scan(self, body_to_world: Floats) -> Floats:
        """(N, 3) points in the lidar's frame."""
        pose = body_to_world @ self._mount
        runs, _ = self._fan.cast(pose, self._world.look_from(pose[0, 3], pose[1, 3]))
        ground, road = self._world.ground, self._world.road
        pose[:2, 3] -= ground.corner
        fan = self._fan
        _meet_ground(fan.azimuths, fan.slopes, runs, pose, ground.cells, road.edge, road.plan.kerb)
        chance = self._chance[self._rng.integers(runs.size) :]
        points = _returns(fan.azimuths, fan.slopes, runs, chance, self._lidar.reach, self._dropout)
        pose[:2, 3] += ground.corner
        if self._raining:
            points = np.vstack([points, self._spray(pose)])
        if road.plan.steepest_grade:
            points[:, 2] += _hills(points, pose, road.plan.steepest_grade)
        return points

    def sees(self, body_to_world: Floats, actor: int) -> bool:
        """Whether enough of its rays reach that actor to tell that something is there."""
        pose = body_to_world @ self._mount
        boxes = np.vstack([*(it.boxes() for it in self._world.actors), self._world.scenery])
        runs, hits = self._fan.cast(pose, boxes)
        returns = (hits // 3 // BOXES_EACH == actor) & (runs < self._lidar.reach)
        return bool(np.count_nonzero(returns) >= FEWEST_RETURNS)

    def _spray(self, pose: Floats) -> Floats:
        """Returns from the plume behind each moving car, fewer the further off it is."""
        plumes = [np.empty((0, 3))]
        for actor in self._world.actors:
            if actor.plan.kind == "car" and actor.speed > 5:
                tail = np.linalg.solve(pose, planar_pose(*actor.pose.ahead(-actor.size[0] / 2)))
                count = self._rng.poisson(SPRAY * min(1.0, (10 / math.hypot(*tail[:2, 3])) ** 2))
                drops = self._rng.uniform((-8, -1.1, 0.1), (0, 1.1, 1.4), (count, 3))
                plumes.append(drops @ tail[:3, :3].T + tail[:3, 3])
        return np.vstack(plumes).astype(np.float32)


def _hills(points: Floats, pose: Floats, grade: float) -> Floats:
    """How far waves along the x axis lift each point above the car's own slope."""
    k, here, ahead = math.tau / HILL_LENGTH, pose[0, 3], points @ pose[0, :3]
    return (
        grade
        / k
        * (np.sin(k * (here + ahead)) - math.sin(k * here) - k * math.cos(k * here) * ahead)
    )


@kernel
def _meet_ground(
    azimuths: Floats,
    slopes: Floats,
    runs: Floats,
    pose: Floats,
    cells: Floats,
    edge: float,
    kerb: float,
) -> None:
    """Shortens each run to where its ray meets the raised verge, the kerb's face or the road."""
    x, y, z = pose[0, 3], pose[1, 3], pose[2, 3]
    for column, azimuth in enumerate(azimuths):
        cos, sin = math.cos(azimuth), math.sin(azimuth)
        for row in range(slopes.shape[1]):
            dx, dy, dz = rotate(pose, cos, sin, slopes[column, row])
            if dz >= 0:
                continue
            run, to_road = (kerb - z) / dz, -z / dz
            above = look_up(cells, x + run * dx, y + run * dy, 0) - edge
            if above < 0:
                below = look_up(cells, x + to_road * dx, y + to_road * dy, 0) - edge
                run += (to_road - run) * (above / (above - below) if below > 0 else 1.0)
            runs[column, row] = min(runs[column, row], run)


@kernel
def _returns(
    azimuths: Floats, slopes: Floats, runs: Floats, chance: Floats, reach: float, dropout: float
) -> Floats:
    points = np.empty((runs.size, 3), np.float32)
    count = 0
    for column, azimuth in enumerate(azimuths):
        cos, sin = math.cos(azimuth), math.sin(azimuth)
        for row in range(slopes.shape[1]):
            ray = column * slopes.shape[1] + row
            run = runs[column, row] + chance[ray, 0]
            if run < reach and chance[ray, 1] > dropout + FAR_DROPOUT * (run / reach) ** 2:
                points[count, 0], points[count, 1] = run * cos, run * sin
                points[count, 2] = run * slopes[column, row]
                count += 1
    return points[:count]
