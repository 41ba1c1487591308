"""The node that finds obstacles, free space and kerbs."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import Field

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.clouds import cloud_message, cloud_points
from guardian_core.node import Node, Output, on
from guardian_core.numeric import Floats
from guardian_core.odometry import RecentMotion
from guardian_core.settings import Settings
from guardian_core.stamps import seconds
from perception_node.lidar.boxes import fit_boxes
from perception_node.lidar.clusters import connect, occupied_cells
from perception_node.lidar.free_space import SECTORS, free_ranges
from perception_node.lidar.ground import heights_above_ground
from perception_node.road.curves import LEFT, RIGHT, BoundaryFinder, Search
from perception_node.road.kerbs import kerb_points

KERBS = Search(farthest=11.0, fewest_points=7, shortest=6.0)


class ObstacleParameters(Settings):
    lowest: float = Field(0.3, ge=0.1, le=1)
    """m above the ground; anything lower is a kerb or grass."""
    headroom: float = Field(2.3, ge=1.5, le=6)
    """m above the ground; the car passes under anything higher."""
    fewest_points: int = Field(3, ge=1, le=100)
    """Of an obstacle."""


class Scene(NamedTuple):
    boxes: Floats
    """A row of `boxes.Box` for each obstacle."""
    heights: Floats
    cells: Floats


def find_obstacles(points: Floats, parameters: ObstacleParameters) -> Scene:
    """Among finite `points` (N, 3) in base_link."""
    heights = heights_above_ground(points)
    cells, grid = occupied_cells(points, heights, parameters.lowest, parameters.headroom)
    order, starts = connect(cells, grid)
    return Scene(fit_boxes(cells, order, starts, parameters.fewest_points), heights, cells)


class ObstacleNode(Node[ObstacleParameters]):
    """Turns each lidar scan into boxes round what stands on the ground."""

    obstacles = Output(topics.OBSTACLES)
    free_space = Output(topics.FREE_SPACE)
    road_edges = Output(topics.ROAD_EDGES)

    def __init__(self, parameters: ObstacleParameters) -> None:
        super().__init__(parameters)
        self._motion = RecentMotion()
        self._kerbs = BoundaryFinder(KERBS)

    def warm_up(self) -> None:
        cloud = cloud_message(msg.Header(msg.Time(0, 0), ""), np.ones((2, 3)))
        points = cloud_points(cloud)
        scene = find_obstacles(points, self.parameters)
        free_ranges(points, scene.cells)
        self._find_kerbs(cloud.header, points, scene)

    @on(topics.ODOMETRY)
    def handle_odometry(self, odometry: msg.Odometry) -> None:
        self._motion.add(odometry)

    @on(topics.POINTS)
    def handle_cloud(self, cloud: msg.PointCloud2) -> None:
        points = cloud_points(cloud)
        scene = find_obstacles(points, self.parameters)
        ranges = free_ranges(points, scene.cells)
        self.obstacles.publish(
            msg.ObstacleArray(cloud.header, scene.boxes.astype(float).ravel(), ranges)
        )
        self.road_edges.publish(self._find_kerbs(cloud.header, points, scene))
        if self.free_space.wanted:
            step = math.tau / SECTORS
            angles = -math.pi + step / 2, math.pi - step / 2, step
            self.free_space.publish(
                msg.LaserScan(cloud.header, *angles, 0.0, 0.0, 0.1, 1000.0, ranges, ranges[:0])
            )

    def _find_kerbs(self, header: msg.Header, points: Floats, scene: Scene) -> msg.Boundaries:
        left, right = kerb_points(points, scene.heights)
        motion = self._motion.at(seconds(header.stamp))
        return self._kerbs.update(header, {LEFT: left, RIGHT: right}, motion)
