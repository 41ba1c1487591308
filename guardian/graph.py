"""The graph of nodes: its one definition, for both runners and every launch file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from fusion_node.driver_node import InferredDriverNode
from fusion_node.ego_node import EgoNode
from fusion_node.map.node import LocaliserNode
from fusion_node.tracking_node import TrackingNode
from guardian import devices, navigation, vision
from guardian.config import Config
from guardian.doctor.node import doctor_spec
from guardian.plan import FRONT_IMAGES, OTHER_IMAGES, WHEELS, Plan
from guardian.recorder import RecorderNode
from guardian.sim.node import SimulatorNode
from guardian.spec import NO_PARAMETERS, NodeSpec
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.topics import Topic
from perception_node.lidar.node import ObstacleNode
from perception_node.parking import ParkingNode
from perception_node.road.node import LaneNode
from perception_node.steering.node import SteeringNode
from sensor_node.camera import CameraNode, OtherCamerasNode
from sensor_node.drivers import NmeaReceiverNode, UsbCameraNode
from sensor_node.lidar import LidarNode
from sensor_node.motion import GnssNode, ImuNode, VelocityNode
from sensor_node.mountings import MountingsNode
from shared_control_node.node import SharedControlNode
from vehicle_node.alarm import AlarmNode
from vehicle_node.driving import DrivingVehicleNode
from vehicle_node.listening import ListeningVehicleNode, RecordedVehicleNode
from viz_node.camera_view import CameraViewNode
from viz_node.node import SceneNode

HOP = 0.001  # s for a message to cross from one process to another


def build_graph(plan: Plan) -> list[NodeSpec]:
    plan = replace(plan, config=plan.config.calibrated())
    specs = [*_simulator(plan), *(_stack(plan) if plan.stack else ())]
    specs = list({spec.name: spec for spec in (*specs, *plan.custom)}.values())
    moved = plan.config.processes
    if unknown := {*moved, *plan.kinds} - NODE_NAMES - {spec.name for spec in plan.custom}:
        raise InputError(
            f"processes: no node {min(unknown)}; choose from {', '.join(sorted(NODE_NAMES))}"
        )
    return [
        replace(it, process=moved.get(it.name, it.process), kind=plan.kinds.get(it.name, it.kind))
        for it in specs
    ]


NODE_NAMES = {
    "simulator", "usb_camera", "nmea_receiver", "mountings", "camera", "other_cameras", "steering",
    "lane", "lidar", "obstacles", "parking", "localiser", "imu", "gnss", "velocity", "ego",
    "tracking", "driver", "shared_control", "vehicle", "alarm", "scene", "camera_view", "recorder",
    "doctor", *navigation.NODE_NAMES, *vision.NODE_NAMES,
}  # fmt: skip


def disabled(plan: Plan) -> dict[str, str]:
    """What this run cannot produce, each with what it lacks."""
    no_odometry = "" if plan.has(topics.RAW_IMU) else "no IMU"
    if not (no_odometry or plan.hears_can or plan.has(*WHEELS, topics.RAW_FIX)):
        no_odometry = "no wheel speed or GNSS"
    no_lidar = (
        "" if plan.has(topics.RAW_POINTS, topics.RAW_SCAN) or plan.hears_radar else "no lidar"
    )
    no_camera = "" if plan.has(*FRONT_IMAGES) else "no camera"
    lacks = {
        "steering belief": no_camera,
        "lane": no_camera,
        "odometry": no_odometry,
        "global position": no_odometry or ("" if plan.has(topics.RAW_FIX) else "no GNSS"),
        "tracks": no_lidar or no_odometry,
        "road edges": "" if plan.has(topics.RAW_POINTS) else "no lidar",
        "decisions": no_odometry or (no_camera and no_lidar and "no camera or lidar"),
    }
    return {output: lack for output, lack in lacks.items() if lack}


def recorded_topics(plan: Plan, specs: Sequence[NodeSpec]) -> list[Topic[Any]]:
    """A replay leaves its inputs in the bag that they came from, all but the mountings."""
    outputs = [topic for spec in specs for topic in spec.kind.outputs().values()]
    inputs = [topic for topic in plan.inputs if plan.real_car or topic.latched]
    inputs += [topics.JOURNAL] * (not plan.bags)
    return list({topic.name: topic for topic in (*outputs, *inputs) if topic.recorded}.values())


def _simulator(plan: Plan) -> Iterator[NodeSpec]:
    if plan.simulation:
        config, buses = plan.config, partial(devices.open_buses, plan.car_buses)
        arguments = plan.simulation, config.vehicle, config.rig, config.mode, plan.folder
        yield NodeSpec("simulator", SimulatorNode, "simulator", NO_PARAMETERS, arguments, buses)


def _stack(plan: Plan) -> Iterator[NodeSpec]:
    config = plan.config
    if plan.real_car:
        yield from _drivers(config)
        yield doctor_spec(plan)
    if licence := plan.licence:
        config = config.model_copy(update={"vehicle": licence.restricted(config.vehicle)})
    if config.rig:
        yield NodeSpec("mountings", MountingsNode, "control", arguments=[config.rig])
    yield from _perception(plan)
    yield from _fusion(plan)
    yield from navigation.nodes(plan, disabled(plan).get("global position"))
    yield from vision.nodes(plan)
    if "decisions" not in disabled(plan):
        arguments = config.vehicle.car, config.mode, plan.run_token
        yield NodeSpec(
            "shared_control", SharedControlNode, "control", config.control, arguments, latency=0.002
        )
    if plan.hears_can:
        yield from _vehicle(plan)
    yield NodeSpec("scene", SceneNode, "extras", arguments=[config.vehicle.car.body])
    if plan.has(*FRONT_IMAGES):
        yield NodeSpec("camera_view", CameraViewNode, "extras")
    yield NodeSpec("recorder", RecorderNode, "recorder", config.recorder, [plan.folder])


def _drivers(config: Config) -> Iterator[NodeSpec]:
    rig, device = config.rig, config.devices.usb_camera
    if device and rig and rig.camera:
        camera = partial(devices.open_camera, device, rig.camera)
        yield NodeSpec(
            "usb_camera", UsbCameraNode, "usb_camera", NO_PARAMETERS, [rig.camera], camera
        )
    if config.devices.nmea_port and rig and rig.gnss:
        port = partial(devices.open_receiver, config.devices)
        yield NodeSpec(
            "nmea_receiver",
            NmeaReceiverNode,
            "nmea_receiver",
            NO_PARAMETERS,
            [rig.gnss.frame],
            port,
        )


def _perception(plan: Plan) -> Iterator[NodeSpec]:
    config, sensors = plan.config, plan.config.sensors
    if plan.has(*FRONT_IMAGES):
        needs_approval = plan.real_car and plan.transmit
        yield NodeSpec("camera", CameraNode, "control", sensors, latency=0.001)
        yield NodeSpec("lane", LaneNode, "control", latency=0.001)
        yield NodeSpec(
            "steering", SteeringNode, "control", config.steering, [needs_approval], latency=0.004
        )
    if plan.has(*OTHER_IMAGES):
        yield NodeSpec("other_cameras", OtherCamerasNode, "extras", sensors)
    if plan.has(topics.RAW_POINTS, topics.RAW_SCAN):
        arguments = config.vehicle.car.body, plan.has(topics.RAW_POINTS)
        yield NodeSpec("lidar", LidarNode, "lidar", sensors, arguments, latency=0.003)
        yield NodeSpec("obstacles", ObstacleNode, "lidar", config.obstacles, latency=0.008)
        if plan.has(topics.RAW_SCAN, topics.RAW_RANGE):
            yield NodeSpec("parking", ParkingNode, "lidar", arguments=[config.vehicle.car.body])


def _fusion(plan: Plan) -> Iterator[NodeSpec]:
    config, lacks = plan.config, disabled(plan)
    if plan.has(topics.RAW_IMU):
        yield NodeSpec("imu", ImuNode, "control", config.sensors)
    if plan.has(topics.RAW_FIX):
        yield NodeSpec("gnss", GnssNode, "control", config.sensors)
    if plan.has(*WHEELS):
        yield NodeSpec("velocity", VelocityNode, "control", config.sensors)
    if "odometry" in lacks:
        return
    map_folder = Path(config.map) if config.map else None
    yield NodeSpec("ego", EgoNode, "control", arguments=[map_folder])
    if map_folder and plan.has(topics.RAW_POINTS):
        yield NodeSpec("localiser", LocaliserNode, "lidar", arguments=[map_folder], latency=0.005)
    if not (plan.hears_can or plan.has(topics.DRIVER_INPUT)):
        yield NodeSpec("driver", InferredDriverNode, "control")
    if "tracks" not in lacks:
        arguments = config.vehicle.car.body, plan.has(topics.RAW_POINTS, topics.RAW_SCAN)
        yield NodeSpec("tracking", TrackingNode, "control", NO_PARAMETERS, arguments, latency=0.003)


def _vehicle(plan: Plan) -> Iterator[NodeSpec]:
    config = plan.config
    arguments, buses = (config.vehicle, config.mode), partial(devices.open_buses, plan.buses)
    if not plan.buses:
        yield NodeSpec("vehicle", RecordedVehicleNode, "vehicle", NO_PARAMETERS, arguments)
    elif not plan.transmit:
        yield NodeSpec("vehicle", ListeningVehicleNode, "vehicle", NO_PARAMETERS, arguments, buses)
    else:
        yield NodeSpec(
            "vehicle",
            DrivingVehicleNode,
            "vehicle",
            NO_PARAMETERS,
            (*arguments, plan.run_token, plan.licence),
            buses,
        )
        speaker = partial(devices.open_speaker, config.speaker if plan.real_car else None)
        yield NodeSpec("alarm", AlarmNode, "alarm", open_devices=speaker)
