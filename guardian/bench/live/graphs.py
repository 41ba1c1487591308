"""The graphs that are compared, all on one recording."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np

from guardian.bags.reader import Bag
from guardian.bench.live import stand_ins
from guardian.bench.live.rig import RECORDING, SPEED, FloodNode, RigNode
from guardian.config import load_config, load_rig
from guardian.doctor.node import doctor_spec
from guardian.graph import build_graph
from guardian.importers.kitti import import_kitti
from guardian.plan import Plan, Wiring
from guardian.runs import simulation_plan
from guardian.sim.node import Simulation
from guardian.sim.scenario import Scenario
from guardian.spec import NodeSpec
from guardian_core import topics
from guardian_core.clouds import cloud_points
from guardian_core.images import image_pixels
from guardian_core.node import Node

Variant = Literal["ours", "floor", "usual", "flood", "detector"]
DETECTOR = "GUARDIAN_DETECTOR"  # the variable that names one's folder
SOURCES = ("rig", "simulator")
LEFT_OUT = ("recorder", "scene", "camera_view", "surround")
KEPT = 30  # scans and pictures


def record(kitti: Path, folder: Path) -> None:
    camera = load_rig("full").camera
    assert camera
    import_kitti(kitti, folder / "bag")
    scans, pictures = [], []
    with Bag([folder / "bag"]) as bag:
        for it in bag.records([topics.RAW_POINTS, topics.RAW_COMPRESSED_IMAGE]):
            if it.topic is topics.RAW_POINTS:
                scans.append(np.pad(cloud_points(it.message()), ((0, 0), (0, 1))))
            else:
                pixels = image_pixels(it.message())
                margin = (pixels.shape[1] - len(pixels) * camera.width // camera.height) // 2
                pictures.append(
                    cv2.resize(pixels[:, margin:-margin], (camera.width, camera.height))
                )
            if min(len(scans), len(pictures)) == KEPT:
                break
    np.savez(folder / RECORDING, *scans[:KEPT], pictures=pictures[:KEPT])


def plan_for(variant: Variant, folder: Path, duration: float) -> Plan:
    vision = {"detector": os.environ[DETECTOR]} if variant == "detector" else None
    config, out = load_config(rig="full", vision=vision), folder / variant
    out.mkdir(exist_ok=True)
    os.environ[stand_ins.FOLDER] = str(out)
    road = {"pieces": [{"straight": 2 * SPEED * duration}]}
    driver = {"speed": SPEED}
    scenario = Scenario.model_validate({"duration": duration, "road": road, "driver": driver})
    plan = simulation_plan(config, Simulation(scenario), out / "run")
    wiring: Wiring = {
        **plan.wiring,
        topics.RAW_OTHER_IMAGE: (RigNode.left_images.topic.name, RigNode.right_images.topic.name),
        topics.RAW_WHEEL_JOINTS: (topics.RAW_WHEEL_JOINTS.name,),
    }
    rig = NodeSpec(
        "rig",
        FloodNode if variant == "flood" else RigNode,
        "rig",
        arguments=[config.rig, folder / RECORDING, out],
    )
    plan = replace(plan, wiring=wiring)
    plan = replace(plan, custom=(rig, doctor_spec(plan)))  # a real car has its doctor at work
    names = [it.name for it in build_graph(plan)]
    kinds: dict[str, type[Node[Any]]] = {"simulator": stand_ins.BlindSimulatorNode}
    kinds |= {name: stand_ins.IdleNode for name in names if name in LEFT_OUT}
    if variant == "flood":
        kinds["recorder"] = stand_ins.ComplaintsNode
    if variant == "floor":
        kinds |= {
            it: stand_ins.IdleNode for it in names if it not in (*SOURCES, "vehicle", "alarm")
        }
        kinds["shared_control"], kinds["lidar"] = (
            stand_ins.FloorControlNode,
            stand_ins.FloorLidarNode,
        )
        kinds["other_cameras"] = stand_ins.FloorCamerasNode
        kinds["doctor"] = stand_ins.FloorDoctorNode
    if variant == "usual":
        from guardian.bench.live import usual

        kinds |= {"steering": usual.UsualSteeringNode, "obstacles": usual.UsualObstacleNode}
        apart = {name: name for name in names if name not in LEFT_OUT}
        plan = replace(plan, config=config.model_copy(update={"processes": apart}))
    return replace(plan, kinds=kinds | {"vehicle": stand_ins.TimedVehicleNode})
