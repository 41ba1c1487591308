"""Nodes that decode the car's CAN traffic and send nothing."""

from collections.abc import Sequence

import can
import numpy as np

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.frames import BASE_LINK
from guardian_core.modes import Mode
from guardian_core.node import Health, Node, NoParameters, Output, every, on
from guardian_core.stamps import header_at, stamp_at
from vehicle_node.bus.codec import Frame
from vehicle_node.bus.link import TICK, Receiver
from vehicle_node.bus.port import Port
from vehicle_node.bus.radar import RadarDecoder
from vehicle_node.description import Vehicle
from vehicle_node.signals import Actuation, Reports
from vehicle_node.translation import corrected

PUBLISH_PERIOD = 0.02  # s
RADAR_FRAME = "radar"


class _Decoder(Node[NoParameters]):
    driver = Output(topics.DRIVER_INPUT)
    state = Output(topics.VEHICLE_STATE)
    radar = Output(topics.RADAR_TARGETS)
    bookmarks = Output(topics.BOOKMARK)

    def __init__(self, parameters: NoParameters, vehicle: Vehicle, mode: Mode) -> None:
        """`mode` is the one that the controller should suppose, to show what it would do."""
        super().__init__(parameters)
        self._vehicle, self._supposed_mode = vehicle, mode
        self._receiver = Receiver(vehicle.can, vehicle.can.reports)
        self._radar = vehicle.can.radar and RadarDecoder(vehicle.can, vehicle.can.radar)
        self._reports, self._sent = Reports(), Actuation()

    def health(self) -> Health:
        if silent := self._receiver.silent(self.steady):
            return Health(msg.DiagnosticStatus.STALE, f"no sound {silent} frames on the CAN bus")
        return Health()

    def _decode(self, frame: Frame) -> bool:
        """Whether the frame changed the reports."""
        if self._receiver.read(frame, self.steady):
            before, self._reports = self._reports, corrected(self._receiver.values, self._vehicle)
            if self._reports.bookmark_button and not before.bookmark_button:
                self.bookmarks.publish(header_at(self.now, ""))
            return True
        if self._radar and (targets := self._radar.read(frame)) is not None:
            self.radar.publish(msg.RadarTargetArray(header_at(self.now, RADAR_FRAME), targets))
        return False

    def _hears_car(self) -> bool:
        return not (self._receiver.silent(self.steady) or self._reports.speed_fault)

    def _intended_angle(self) -> float:
        it = self._reports
        if not self._sent.steering_enabled:
            return it.wheel_angle
        return self._vehicle.controls.intended_angle(it.wheel_angle, it.driver_torque, it.speed)

    def _publish(
        self, mode: Mode, state: str, reason: str, may_steer: bool = True, cruise: float = np.nan
    ) -> None:
        """What the car no longer reports goes out as NaN, which every reader takes as missing."""
        it, header = self._reports, header_at(self.now, BASE_LINK)
        known = 1.0 if self._hears_car() else np.nan
        steering, controls = self._vehicle.car.steering, self._vehicle.controls
        self.driver.publish(
            msg.DriverInput(
                header=header,
                curvature=known * steering.curvature(self._intended_angle(), it.speed),
                acceleration=known * controls.acceleration(it.accelerator, it.brake),
                wheel_torque=it.driver_torque,
                accelerator=it.accelerator,
                brake=it.brake,
                turn_signal=int(np.sign(it.turn_signal)),
            )
        )
        velocity = -it.speed if it.reverse else it.speed
        motion = known * velocity, known * steering.curvature(it.wheel_angle, it.speed)
        enabled = self._sent.steering_enabled, self._sent.speed_enabled
        signs = {
            "front_speed": (it.front_speed - it.speed) / max(it.speed, 1.0),
            "temperature": it.temperature,
            "wipers": float(it.wipers > 0),
        }
        slip, temperature, wipers = (
            known * value if name in self._vehicle.can.reports else np.nan
            for name, value in signs.items()
        )
        self.state.publish(
            msg.VehicleState(
                header,
                mode.value,
                state,
                reason,
                *motion,
                *enabled,
                may_steer,
                slip,
                temperature,
                wipers,
                bool(it.reverse),
                cruise,
            )
        )

    @every(PUBLISH_PERIOD)
    def publish_state(self) -> None:
        self._publish(self._supposed_mode, "listening", "not transmitting")


class RecordedVehicleNode(_Decoder):
    """Decodes the frames in a bag."""

    def __init__(self, parameters: NoParameters, vehicle: Vehicle, mode: Mode) -> None:
        super().__init__(parameters, vehicle, mode)
        self._commands = Receiver(vehicle.can, vehicle.can.commands)

    @on(topics.CAN_FRAMES)
    def handle_frames(self, batch: msg.CanFrameArray) -> None:
        for it in batch.frames:
            frame = Frame.of(it)
            if not self._decode(frame) and self._commands.read(frame, self.steady):
                steering, speed = (
                    self._commands.values[f"{axis}_enabled"] for axis in ("steering", "speed")
                )
                self._sent = Actuation(steering_enabled=bool(steering), speed_enabled=bool(speed))


class ListeningVehicleNode(_Decoder):
    """Decodes and records real buses."""

    frames = Output(topics.CAN_FRAMES)

    def __init__(
        self, parameters: NoParameters, vehicle: Vehicle, mode: Mode, buses: Sequence[can.BusABC]
    ) -> None:
        super().__init__(parameters, vehicle, mode)
        self.port = Port(buses)
        self._batch: list[msg.CanFrame] = []

    @every(TICK)
    def exchange(self) -> None:
        for frame in self.port.receive():
            self._hear(frame)

    @every(2 * PUBLISH_PERIOD)
    def publish_frames(self) -> None:
        batch, self._batch = self._batch, []
        self.frames.publish(msg.CanFrameArray(header_at(self.now, ""), batch))

    def _hear(self, frame: Frame) -> bool:
        self._batch.append(frame_message(frame, self.now, transmitted=False))
        return self._decode(frame)


def frame_message(frame: Frame, time: float, transmitted: bool) -> msg.CanFrame:
    data = np.frombuffer(frame.data, np.uint8)
    return msg.CanFrame(stamp_at(time), frame.bus, frame.id, frame.extended, transmitted, data)
