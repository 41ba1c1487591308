"""The graph of nodes: its one definition, for both runners and every launch file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any

import can

from fusion_node.driver_node import InferredDriverNode
from fusion_node.ego_node import EgoNode
from fusion_node.tracking_node import TrackingNode
from guardian.config import Bus
from guardian.plan import Plan
from guardian.recorder import RecorderNode
from guardian.sim.node import SimulatorNode
from guardian.speaker import CommandSpeaker
from guardian_core.errors import InputError
from guardian_core.node import Node, NoParameters
from guardian_core.settings import Settings
from guardian_core.topics import Topic
from perception_node.lidar.node import ObstacleNode
from perception_node.steering.node import SteeringNode
from sensor_node.camera import CameraNode
from sensor_node.lidar import LidarNode
from sensor_node.motion import GnssNode, ImuNode, VelocityNode
from sensor_node.mountings import MountingsNode
from shared_control_node.node import SharedControlNode
from vehicle_node.alarm import AlarmNode
from vehicle_node.driving import DrivingVehicleNode
from vehicle_node.listening import ListeningVehicleNode, RecordedVehicleNode
from viz_node.node import SceneNode

_NONE = NoParameters()
HOP = 0.001  # s for a message to cross from one process to another


@dataclass(frozen=True)
class NodeSpec:
    name: str
    kind: type[Node[Any]]
    process: str
    parameters: Settings = _NONE
    arguments: Sequence[Any] = ()
    devices: Callable[[ExitStack], dict[str, Any]] = field(default=lambda _: {})
    """Opens what the node is handed, in the process that runs it."""
    latency: float = 0.0
    """s of computing that the lockstep runner allows for."""

    def build(self, stack: ExitStack, parameters: Settings | None = None) -> Node[Any]:
        node = self.kind(parameters or self.parameters, *self.arguments, **self.devices(stack))
        node.name = self.name
        stack.callback(node.stop)
        return node


def build_graph(plan: Plan) -> list[NodeSpec]:
    specs = [*_simulator(plan), *(_stack(plan) if plan.stack else ())]
    moved = plan.config.processes
    if unknown := set(moved) - NODE_NAMES:
        raise InputError(
            f"processes: no node {min(unknown)}; choose from {', '.join(sorted(NODE_NAMES))}"
        )
    return [replace(spec, process=moved.get(spec.name, spec.process)) for spec in specs]


NODE_NAMES = {
    "simulator", "mountings", "camera", "steering", "lidar", "obstacles", "imu", "gnss", "velocity",
    "ego", "tracking", "driver", "shared_control", "vehicle", "alarm", "scene", "recorder",
}  # fmt: skip


def disabled(plan: Plan) -> dict[str, str]:
    """What this run cannot produce, each with what it lacks."""
    has = plan.sources
    no_odometry = "no IMU" if "imu" not in has else ""
    if not no_odometry and not has & {"can", "velocity", "gnss"}:
        no_odometry = "no wheel speed or GNSS"
    no_lidar = "" if "lidar" in has else "no lidar"
    no_camera = "" if "camera" in has else "no camera"
    lacks = {
        "steering belief": no_camera,
        "odometry": no_odometry,
        "global position": no_odometry or ("" if "gnss" in has else "no GNSS"),
        "tracks": no_lidar or no_odometry,
        "decisions": no_odometry or (no_camera and no_lidar and "no camera or lidar"),
    }
    return {output: lack for output, lack in lacks.items() if lack}


def recorded_topics(plan: Plan, specs: Sequence[NodeSpec]) -> list[Topic[Any]]:
    """A replay leaves its inputs in the bag that they came from."""
    topics = [topic for spec in specs for topic in spec.kind.outputs().values()]
    if plan.real_car:
        topics += [it for spec in specs for it in spec.kind.inputs().values() if it.from_driver]
    topics += [topic for topic in plan.played if topic.latched]
    return list({plan.actual(topic): None for topic in topics if topic.recorded})


def _simulator(plan: Plan) -> Iterator[NodeSpec]:
    if plan.simulation:
        config = plan.config
        arguments = plan.simulation, config.vehicle, config.rig, config.mode, plan.folder
        yield NodeSpec(
            "simulator", SimulatorNode, "simulator", _NONE, arguments, _opener(plan.car_buses)
        )


def _stack(plan: Plan) -> Iterator[NodeSpec]:
    config, has, lacks = plan.config, plan.sources, disabled(plan)
    car, sensors = config.vehicle.car, config.sensors
    if config.rig:
        yield NodeSpec("mountings", MountingsNode, "control", arguments=[config.rig])
    if "camera" in has:
        yield NodeSpec("camera", CameraNode, "control", sensors, latency=0.001)
        must_pass = plan.real_car and plan.transmit
        yield NodeSpec(
            "steering", SteeringNode, "control", config.steering, [must_pass], latency=0.002
        )
    if "lidar" in has:
        yield NodeSpec("lidar", LidarNode, "lidar", sensors, [car.body], latency=0.001)
        yield NodeSpec("obstacles", ObstacleNode, "lidar", config.obstacles, latency=0.003)
    for name, kind in (("imu", ImuNode), ("gnss", GnssNode), ("velocity", VelocityNode)):
        if name in has:
            yield NodeSpec(name, kind, "control", sensors)
    if "odometry" not in lacks:
        yield NodeSpec("ego", EgoNode, "control")
        if not has & {"can", "driver"}:
            yield NodeSpec("driver", InferredDriverNode, "control")
    if "tracks" not in lacks:
        yield NodeSpec("tracking", TrackingNode, "control", latency=0.001)
    if "decisions" not in lacks:
        arguments = car, config.mode, plan.run_token
        yield NodeSpec(
            "shared_control", SharedControlNode, "control", config.control, arguments, latency=0.001
        )
    if "can" in has:
        yield from _vehicle(plan)
    yield NodeSpec("scene", SceneNode, "extras", arguments=[car.body])
    yield NodeSpec("recorder", RecorderNode, "recorder", config.recorder, [plan.folder])


def _vehicle(plan: Plan) -> Iterator[NodeSpec]:
    config = plan.config
    arguments, buses = (config.vehicle, config.mode), _opener(plan.buses)
    if not plan.buses:
        yield NodeSpec("vehicle", RecordedVehicleNode, "vehicle", _NONE, arguments)
    elif not plan.transmit:
        yield NodeSpec("vehicle", ListeningVehicleNode, "vehicle", _NONE, arguments, buses)
    else:
        yield NodeSpec(
            "vehicle", DrivingVehicleNode, "vehicle", _NONE, (*arguments, plan.run_token), buses
        )

        def speaker(stack: ExitStack) -> dict[str, Any]:
            return {
                "speaker": stack.enter_context(CommandSpeaker(config.speaker))
                if plan.real_car
                else None
            }

        yield NodeSpec("alarm", AlarmNode, "alarm", devices=speaker)


def _opener(buses: Sequence[Bus]) -> Callable[[ExitStack], dict[str, Any]]:
    def open_bus(bus: Bus) -> can.BusABC:
        try:
            # ignore_config: the user's own python-can settings must never redirect a simulation.
            return can.Bus(**bus.model_dump(), ignore_config=True)
        except (can.CanError, OSError, ValueError, TypeError) as error:
            raise InputError(
                f"cannot open CAN bus {bus.channel} ({error}); check `buses` and that it is up"
            ) from None

    return lambda stack: {"buses": [stack.enter_context(open_bus(bus)) for bus in buses]}
