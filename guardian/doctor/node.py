"""The node that runs every check. On a real car, `vehicle` engages only while none fails."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from guardian.doctor import standing
from guardian.doctor.bus import BusCheck, TurnCheck
from guardian.doctor.findings import Finding
from guardian.doctor.mountings import RoadCheck, frames_finding
from guardian.doctor.sensors import sensor_findings
from guardian.plan import Plan
from guardian.spec import NO_PARAMETERS, NodeSpec, no_devices
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import Mounts
from guardian_core.node import Health, Node, NoParameters, Output, every, on
from guardian_core.rig import Rig
from guardian_core.stamps import header_at
from perception_node.steering.card import Card

if TYPE_CHECKING:
    from guardian.doctor.survey import Survey

LISTENING_TIME = 1.2  # s before the first verdict: each node reports its health once a second
STALE = 2.5  # s after which such a report no longer counts


class DoctorNode(Node[NoParameters]):
    fitness = Output(topics.FITNESS)
    patience = 0.05

    def __init__(self, parameters: NoParameters, plan: Plan, survey: Survey | None = None) -> None:
        super().__init__(parameters)
        self._plan, self._survey = plan, survey
        self._card = Card.load(plan.config.steering.folder)
        self._licence = standing.licence_finding(plan.config)
        self._bus, self._turns = BusCheck(plan.config.vehicle.can), TurnCheck()
        self._mounts, self._road = Mounts(), RoadCheck()
        self._health: dict[str, tuple[float, msg.DiagnosticStatus]] = {}
        self._info: msg.CameraInfo | None = None
        self._format: msg.Image | None = None
        self._imu: msg.Imu | None = None
        self.started = self._examined = 0.0
        self.findings: list[Finding] = []

    def start(self) -> None:
        self.started = self._examined = self.steady

    @on(topics.DIAGNOSTICS)
    def handle_health(self, report: msg.DiagnosticArray) -> None:
        ours = (it for it in report.status if it.hardware_id == "guardian")
        self._health |= {it.name: (self.steady, it) for it in ours}

    @on(topics.TF_STATIC)
    def handle_mountings(self, message: msg.TFMessage) -> None:
        self._mounts.add(message)

    @on(topics.RAW_CAMERA_INFO)
    def handle_calibration(self, info: msg.CameraInfo) -> None:
        self._info = info

    @on(topics.FRONT_FORMAT)
    def handle_format(self, image: msg.Image) -> None:
        self._format = image

    @on(topics.RAW_POINTS)
    def handle_cloud(self, cloud: msg.PointCloud2) -> None:
        self._road.add(cloud, self._mounts, self.steady)

    @on(topics.RAW_IMU)
    def handle_imu(self, imu: msg.Imu) -> None:
        self._imu = imu

    @on(topics.CAN_FRAMES)
    def handle_frames(self, batch: msg.CanFrameArray) -> None:
        self._bus.add(batch)

    @on(topics.VEHICLE_STATE)
    def handle_state(self, state: msg.VehicleState) -> None:
        if self._imu and (to_base := self._mounts.to_base(self._imu.header.frame_id)) is not None:
            rates, scale = self._imu.angular_velocity, self._plan.config.sensors.gyro_scale
            if math.isfinite(
                yaw_rate := scale * float(to_base[2, :3] @ (rates.x, rates.y, rates.z))
            ):
                self._turns.add(state, yaw_rate)

    @every(topics.FITNESS_PERIOD)
    def examine(self) -> None:
        if self.steady - self.started > LISTENING_TIME:
            self.findings, self._examined = list(self._check()), self.steady
            statuses = [it.status() for it in self.findings]
            self.fitness.publish(msg.DiagnosticArray(header_at(self.now, ""), statuses))

    def health(self) -> Health:
        failed = [f"{it.check}: {it.message}" for it in self.findings if it.verdict == "fail"]
        return Health(msg.DiagnosticStatus.ERROR, failed[0]) if failed else Health()

    def _check(self) -> Iterator[Finding]:
        plan = self._plan
        if self._survey:
            yield from self._survey.findings()
        fresh = {name: it for name, (at, it) in self._health.items() if self.steady - at < STALE}
        yield from sensor_findings(plan, fresh)
        imu_frame = self._imu.header.frame_id if self._imu else None
        yield frames_finding(plan.config.rig or Rig(), self._mounts, imu_frame)
        yield from self._road.findings()
        if self._format:
            yield from standing.camera_findings(self._info, self._format, self._mounts, self._card)
        if plan.hears_can:
            yield self._bus.finding(self.steady - self._examined)
            yield from self._turns.findings()
            yield self._licence
        yield standing.disk_finding(plan.folder, plan.config)


def doctor_spec(plan: Plan, kind: type[DoctorNode] = DoctorNode, *arguments: Any) -> NodeSpec:
    devices = partial(_open_survey, plan) if plan.real_car else no_devices
    return NodeSpec("doctor", kind, "doctor", NO_PARAMETERS, (plan, *arguments), devices)


def _open_survey(plan: Plan, stack: ExitStack) -> dict[str, Any]:
    from guardian.doctor.survey import Survey  # it needs ROS

    survey = Survey([*plan.inputs, topics.TF_STATIC, topics.ROUTE])
    stack.callback(survey.close)
    return {"survey": survey}
