"""The camera nodes that run apart from control: detection, signs and the surround view."""

from collections.abc import Iterator
from pathlib import Path

from guardian.plan import FRONT_IMAGES, OTHER_IMAGES, Plan
from guardian.spec import NodeSpec
from perception_node.objects.detector import DetectorCard
from perception_node.objects.detector_node import DetectorNode
from perception_node.objects.sign_node import SignNode
from perception_node.surround.node import SurroundNode

NODE_NAMES = {"detector", "signs", "surround"}


def nodes(plan: Plan) -> Iterator[NodeSpec]:
    vision, rig = plan.config.vision, plan.config.rig
    stamp_delay = rig.camera.stamp_delay if rig and rig.camera else 0.0
    if vision.detector and plan.has(*FRONT_IMAGES):
        folder, latency = Path(vision.detector), vision.detector_period
        DetectorCard.load(folder)  # refuses a wrong folder before the run begins
        yield NodeSpec(
            "detector", DetectorNode, "detector", vision, [folder, stamp_delay], latency=latency
        )
    if vision.signs and plan.has(*FRONT_IMAGES):
        kerb_side = plan.config.kerb_side
        yield NodeSpec("signs", SignNode, "extras", vision, [kerb_side, stamp_delay], latency=0.003)
    if rig and rig.other_cameras and plan.has(*OTHER_IMAGES):
        arguments = plan.config.vehicle.car.body, rig.other_cameras
        yield NodeSpec("surround", SurroundNode, "extras", arguments=arguments)
