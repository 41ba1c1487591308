"""Fills the caches of the controller's and the tracker's kernels."""

from fusion_node.tracking_node import TrackingNode
from guardian_core.car import Car
from guardian_core.modes import Mode
from guardian_core.node import NoParameters
from shared_control_node.controller import ControlParameters
from shared_control_node.node import SharedControlNode

if __name__ == "__main__":
    SharedControlNode(ControlParameters(), Car(), Mode.PARALLEL, "").warm_up()
    TrackingNode(NoParameters(), Car().body, has_lidar=True).warm_up()
