"""Trees, buildings, bushes and poles beside the road."""

from itertools import product

import numpy as np

from guardian.sim.path import Pose
from guardian.sim.raycast import BOX_COLUMNS
from guardian.sim.road import Road
from guardian_core.numeric import Floats

CLEARANCE = 3.0  # m of verge that is kept free, so that a car which leaves the road can return

Colour = tuple[float, float, float]


def box(
    pose: Pose, size: tuple[float, float], span: tuple[float, float], colour: Colour, grain: float
) -> list[float]:
    """A row for `raycast`, from length and width, and the heights of bottom and top."""
    return [*pose, *size, *span, *colour, grain]


def plant_scenery(road: Road, rng: np.random.Generator) -> Floats:
    spacing = rng.uniform(7, 25)
    mix = rng.dirichlet([2.0, 0.7, 1.0, 0.7])
    boxes: list[list[float]] = []
    # Along every road alike, or the trees would show which way the route goes.
    for path, _ in road.stretches:
        for side, along in product(
            (-1, 1), np.arange(rng.uniform(0, spacing), path.length, spacing)
        ):
            left = side * (road.edge + CLEARANCE + rng.exponential(7))
            pose = path.pose(along + rng.uniform(0, spacing), left)
            boxes += (_tree, _building, _bush, _pole)[rng.choice(4, p=mix)](pose, rng)
    rows = np.array(boxes).reshape(-1, BOX_COLUMNS)
    radii = np.hypot(rows[:, 3], rows[:, 4]) / 2
    gantries = [box for along in road.plan.gantries for box in _gantry(road, along)]
    return np.vstack([rows[road.beyond_edge(rows[:, :2]) - radii > CLEARANCE], *gantries])


def _gantry(road: Road, along: float) -> list[list[float]]:
    steel, half_span = (0.5, 0.5, 0.5), road.edge + 1.5
    legs = [
        box(road.route.pose(along, side * half_span), (0.4, 0.4), (0, 5), steel, 0.1)
        for side in (-1, 1)
    ]
    return [*legs, box(road.route.pose(along), (0.6, 2 * half_span), (4.5, 6.5), steel, 0.1)]


def _foliage(rng: np.random.Generator) -> Colour:
    shade = rng.uniform(0.5, 1.4)
    return 0.12 * shade, rng.uniform(0.25, 0.4) * shade, rng.uniform(0.12, 0.3) * shade


def _tree(pose: Pose, rng: np.random.Generator) -> list[list[float]]:
    height, width, colour = rng.uniform(6, 12), rng.uniform(2.5, 5), _foliage(rng)
    return [
        box(pose, (0.4, 0.4), (0, 3), (0.14, 0.2, 0.27), 0.4),
        box(pose, (width, width), (3, 0.7 * height), colour, 0.9),
        box(pose.ahead(0, turn=0.8), (0.6 * width, 0.6 * width), (3, height), colour, 0.9),
    ]


def _building(pose: Pose, rng: np.random.Generator) -> list[list[float]]:
    blue, green, red = rng.uniform(0.35, 0.8) + rng.uniform(-0.1, 0.1, 3)
    size, height = (rng.uniform(6, 14), rng.uniform(5, 9)), rng.uniform(3, 9)
    return [box(pose, size, (0, height), (blue, green, red), 0.2)]


def _bush(pose: Pose, rng: np.random.Generator) -> list[list[float]]:
    size = rng.uniform(1, 6), rng.uniform(0.8, 2)
    return [box(pose, size, (0, rng.uniform(0.7, 2)), _foliage(rng), 0.9)]


def _pole(pose: Pose, rng: np.random.Generator) -> list[list[float]]:
    grey = rng.uniform(0.3, 0.8)
    return [box(pose, (0.2, 0.2), (0, rng.uniform(1, 8)), (grey, grey, grey), 0.1)]
