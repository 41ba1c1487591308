"""The node that finds obstacles."""

import numpy as np
from pydantic import Field

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.clouds import cloud_message, cloud_points
from guardian_core.node import Node, Output, on
from guardian_core.numeric import Floats
from guardian_core.settings import Settings
from perception_node.lidar.boxes import fit_boxes
from perception_node.lidar.clusters import connect, occupied_cells
from perception_node.lidar.ground import heights_above_ground


class ObstacleParameters(Settings):
    lowest: float = Field(0.3, ge=0.1, le=1)
    """m above the ground; anything lower is a kerb or grass."""
    headroom: float = Field(2.3, ge=1.5, le=6)
    """m above the ground; the car passes under anything higher."""
    fewest_points: int = Field(3, ge=1, le=100)


def find_obstacles(points: Floats, parameters: ObstacleParameters) -> Floats:
    """A row of `boxes.Box` for each obstacle among finite `points` (N, 3) in base_link."""
    heights = heights_above_ground(points)
    cells, grid = occupied_cells(points, heights, parameters.lowest, parameters.headroom)
    order, starts = connect(cells, grid)
    return fit_boxes(cells, order, starts, parameters.fewest_points)


class ObstacleNode(Node[ObstacleParameters]):
    """Turns each lidar scan into boxes round what stands on the ground."""

    obstacles = Output(topics.OBSTACLES)

    def warm_up(self) -> None:
        cloud = cloud_message(msg.Header(msg.Time(0, 0), ""), np.ones((2, 3)))
        find_obstacles(cloud_points(cloud), self.parameters)

    @on(topics.POINTS)
    def handle_cloud(self, cloud: msg.PointCloud2) -> None:
        boxes = find_obstacles(cloud_points(cloud), self.parameters).tolist()
        obstacles = [
            msg.Obstacle(x, y, yaw, length, width, height, int(points), bool(structure))
            for x, y, yaw, length, width, height, points, structure in boxes
        ]
        self.obstacles.publish(msg.ObstacleArray(cloud.header, obstacles))
