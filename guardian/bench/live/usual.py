"""The usual recipe's two heavy nodes. Each also does our work, to have a message to send."""

from typing import Any

from guardian.bench.lidar_peers import open3d_boxes
from guardian.bench.steering_peers import usual_recipe
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.clouds import cloud_points
from guardian_core.images import image_pixels
from guardian_core.node import on
from perception_node.lidar.node import ObstacleNode
from perception_node.steering.node import SteeringNode


class UsualSteeringNode(SteeringNode):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._usual = usual_recipe()

    @on(topics.FRONT_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._usual(image_pixels(image))
        super().handle_image(image)


class UsualObstacleNode(ObstacleNode):
    @on(topics.POINTS)
    def handle_cloud(self, cloud: msg.PointCloud2) -> None:
        open3d_boxes(cloud_points(cloud))
        super().handle_cloud(cloud)
