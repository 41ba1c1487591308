"""The nodes that the benchmark puts in the graph: a stopwatch, and the floor's idle ones."""

import os
import time
from array import array
from pathlib import Path
from typing import Any

import numpy as np

from guardian.bench.live.rig import SPEED
from guardian.doctor.node import DoctorNode
from guardian.sim.node import SimulatorNode
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.modes import Mode
from guardian_core.motion import planar_twist
from guardian_core.node import Node, Output, every, on
from guardian_core.rig import Rig
from guardian_core.stamps import seconds
from shared_control_node.node import SharedControlNode
from vehicle_node.bus.link import TICK
from vehicle_node.driving import DrivingVehicleNode

TICKS, FOLDER = "ticks.npz", "GUARDIAN_BENCH_FOLDER"  # a file, and the variable that says where
COMPLAINTS = "complaints.txt"
USUAL_OBSTACLES = 200


class TimedVehicleNode(DrivingVehicleNode):
    """Notes when each CAN tick has been sent, and which was the first after each decision."""

    def warm_up(self) -> None:
        self._waiting = list[float]()
        self._ticks, self._sent_for = array("d"), array("d")

    @on(topics.DECISION)
    def handle_decision(self, decision: msg.Decision) -> None:
        super().handle_decision(decision)
        self._waiting.append(seconds(decision.header.stamp))

    @every(TICK)
    def exchange(self) -> None:
        began = time.perf_counter()
        super().exchange()
        sent = self.now + time.perf_counter() - began
        self._ticks.extend((sent, self._machine.state.mode is not Mode.MANUAL))
        while self._waiting:
            self._sent_for.extend((self._waiting.pop(0), sent))

    def stop(self) -> None:
        reason = self._machine.reason
        super().stop()
        ticks, decisions = (np.reshape(it, (-1, 2)) for it in (self._ticks, self._sent_for))
        np.savez(Path(os.environ[FOLDER]) / TICKS, ticks=ticks, decisions=decisions, reason=reason)


class BlindSimulatorNode(SimulatorNode):
    """Leaves the camera and the lidar to the recording."""

    def _mount_sensors(self, rig: Rig, rng: np.random.Generator) -> Any:
        return super()._mount_sensors(rig.model_copy(update={"camera": None, "lidar": None}), rng)


class IdleNode(Node[Any]):
    def __init__(self, parameters: Any, *arguments: Any) -> None:
        super().__init__(parameters)


class ComplaintsNode(IdleNode):
    """Notes on which topics the stack says that it drops messages."""

    def warm_up(self) -> None:
        self._topics = set[str]()

    @on(topics.DIAGNOSTICS)
    def handle_diagnostics(self, report: msg.DiagnosticArray) -> None:
        self._topics |= {it.name for it in report.status if "are dropped" in it.message}

    def stop(self) -> None:
        named = ", ".join(sorted(self._topics)) or "nothing"
        (Path(os.environ[FOLDER]) / COMPLAINTS).write_text(f"(/diagnostics names {named})")


def _ignoring(topic: topics.Topic[Any]) -> Any:
    return on(topic)(lambda node, message: None)


class FloorLidarNode(IdleNode):
    """Takes what the lidar process does, and answers each scan with the same obstacles."""

    obstacles = Output(topics.OBSTACLES)
    handle_scan, handle_odometry = _ignoring(topics.RAW_SCAN), _ignoring(topics.ODOMETRY)

    @on(topics.RAW_POINTS)
    def handle_cloud(self, cloud: msg.PointCloud2) -> None:
        free = np.zeros(360, np.float32)
        self.obstacles.publish(msg.ObstacleArray(cloud.header, np.ones(8 * USUAL_OBSTACLES), free))


class FloorControlNode(SharedControlNode):
    """Takes what the control process does, and gives an empty decision for each frame."""

    odometry = Output(topics.ODOMETRY)
    handle_info, handle_imu = _ignoring(topics.RAW_CAMERA_INFO), _ignoring(topics.RAW_IMU)
    handle_gnss, handle_joints = _ignoring(topics.RAW_FIX), _ignoring(topics.RAW_WHEEL_JOINTS)
    handle_radar = _ignoring(topics.RADAR_TARGETS)

    def handle_odometry(self, odometry: msg.Odometry) -> None:
        """Without odometry, a decision takes no work."""

    @on(topics.RAW_IMAGE)
    def handle_image(self, image: msg.Image) -> None:
        self._decide(image.header.stamp)

    @on(topics.OBSTACLES)
    def handle_obstacles(self, scan: msg.ObstacleArray) -> None:
        self._decide(scan.header.stamp)

    @on(topics.VEHICLE_STATE)
    def handle_vehicle(self, vehicle: msg.VehicleState) -> None:
        pose = msg.Pose(msg.Point(0.0, 0.0, 0.0), msg.Quaternion(0.0, 0.0, 0.0, 1.0))
        place = msg.PoseWithCovariance(pose, np.zeros(36))
        motion = msg.TwistWithCovariance(planar_twist(SPEED, 0.0), np.zeros(36))
        self.odometry.publish(msg.Odometry(vehicle.header, "", place, motion))


class FloorCamerasNode(IdleNode):
    handle_image = _ignoring(topics.RAW_OTHER_IMAGE)


class FloorDoctorNode(IdleNode):
    patience = DoctorNode.patience
    handle_info = _ignoring(topics.RAW_CAMERA_INFO)
    handle_cloud, handle_imu = _ignoring(topics.RAW_POINTS), _ignoring(topics.RAW_IMU)
    handle_frames, handle_state = _ignoring(topics.CAN_FRAMES), _ignoring(topics.VEHICLE_STATE)
    handle_health = _ignoring(topics.DIAGNOSTICS)
