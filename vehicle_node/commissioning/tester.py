"""Sends one axis's steps through the safety gate, and lets go at the driver's least touch."""

import math
from collections.abc import Sequence

import can

from guardian_core.numeric import KMH
from vehicle_node.alerts import Alert
from vehicle_node.bus.link import Receiver, Sender
from vehicle_node.bus.port import Port
from vehicle_node.bus.quiet import Quiet
from vehicle_node.commissioning.record import Axis
from vehicle_node.commissioning.steps import (
    WHEEL_STEP,
    Sample,
    level_at,
    steering_unit,
    step_demand,
)
from vehicle_node.description import Vehicle
from vehicle_node.gate import LONGEST_TICK, Gate
from vehicle_node.licence import Licence, Limits
from vehicle_node.overrides import PRESSED
from vehicle_node.response import HANDS_OFF
from vehicle_node.rules import Fault, Input
from vehicle_node.signals import Actuation, Demand, Reports
from vehicle_node.translation import command_values, corrected

SLOWEST = 1.0  # m/s; wheel speeds are too coarse below it
FASTEST = Limits().speed_kmh * KMH
START_SPEEDS = (10 * KMH, 16 * KMH)  # from which no step leaves those two
WIDEST = 2.5 * WHEEL_STEP  # rad; a wheel beyond it is running away
LET_GO_TIME = 0.3  # s after the operator's word, for hands and feet to come off


class Tester:
    """Call `tick` every TICK. It sends released commands until `begin`, and after each axis."""

    def __init__(self, vehicle: Vehicle, buses: Sequence[can.BusABC]) -> None:
        self._vehicle = Licence(FASTEST, Limits().acceleration, "", ()).restricted(vehicle)
        self._port, self._gate = Port(buses), Gate(self._vehicle)
        self._receiver = Receiver(vehicle.can, vehicle.can.reports)
        self._sender = Sender(vehicle.can, vehicle.can.commands)
        self._reports = Reports()
        self._quiet = Quiet()
        self._time = self._began = math.nan
        self.axis: Axis | None = None
        """The one being stepped."""
        self.trace: list[Sample] = []
        self.abandoned = ""
        """Why the last axis was not finished, if it was not."""

    def obstacle(self) -> str:
        """Why steps cannot begin now, if they cannot."""
        if problem := self._car_problem():
            return problem
        if not START_SPEEDS[0] <= (speed := self._reports.speed) <= START_SPEEDS[1]:
            slowest, fastest = (it / KMH for it in START_SPEEDS)
            return f"the speed is {speed / KMH:.0f} km/h; hold {slowest:.0f} to {fastest:.0f}"
        return "the car is turning; go straight" * (abs(self._reports.wheel_angle) > WHEEL_STEP)

    def begin(self, axis: Axis) -> None:
        self.trace, self.abandoned, self._began = [], self.obstacle(), self._time
        self.axis = None if self.abandoned else axis

    def tick(self, time: float) -> None:
        stalled, self._time = time - self._time >= LONGEST_TICK, time
        self._listen(time)
        level = self.axis and level_at(self.axis, time - self._began)
        if self.axis and level is not None:
            self.abandoned = "the computer stalled" if stalled else self._interruption()
        if self.abandoned or level is None:
            self.axis = None
        speed, demand = self._reports.speed, Demand()
        if self.axis and level is not None:
            demand = step_demand(self.axis, level, self._vehicle, speed)
        sent = self._gate.limit(demand, time, bool(self.axis), not self._receiver.silent(time))
        if self.axis:
            asked = sent.acceleration + sent.steering / steering_unit(self._vehicle, speed)
            self.trace.append(Sample(time, asked, self._reports))
            if level and not (sent.steering_enabled or sent.speed_enabled):
                self.axis, self.abandoned = (
                    None,
                    "the safety gate refused; switch cruise off and on",
                )
        self._send(sent)

    def release(self) -> None:
        self.axis = None
        self._send(Actuation(), leaving=True)

    def _listen(self, time: float) -> None:
        self._quiet.listening(time)
        for frame in self._port.receive():
            if frame.address in self._sender.addresses:
                self._quiet.stranger_spoke(time)
            if self._receiver.read(frame, time):
                self._reports = corrected(self._receiver.values, self._vehicle)
                if self.axis or not self._receiver.silent(time):
                    self._gate.observe(self._reports)

    def _car_problem(self) -> str:
        it = self._reports
        present: dict[Fault | Input, object] = {
            Fault.OTHER_SENDER: self._quiet.interrupted(self._time),
            Fault.BUS: self._port.failed or not self._quiet.may_transmit(self._time),
            Fault.CAR: self._receiver.silent(self._time) or it.speed_fault,
            Fault.ACTUATOR: it.steering_fault,
            Input.KILL_SWITCH: it.kill_switch,
            Input.CRUISE_OFF: self._vehicle.needs_cruise and not it.cruise,
            Input.BRAKE: it.brake > PRESSED,
        }
        return next((problem.value for problem, is_so in present.items() if is_so), "")

    def _interruption(self) -> str:
        it, steering = self._reports, self.axis == "steering"
        has_let_go = self._time - self._began > LET_GO_TIME
        most_torque = self._vehicle.controls.override_torque
        most_torque *= HANDS_OFF if steering and has_let_go else 1.0
        present = {
            "the driver took the wheel": abs(it.driver_torque) > most_torque,
            Input.ACCELERATOR.value: has_let_go and not steering and it.accelerator > PRESSED,
            "the wheel went too far": steering and abs(it.wheel_angle) > WIDEST,
            "the speed left its range": not SLOWEST < it.speed < FASTEST,
            "the driver asked for manual mode": it.mode_button == 1,
        }
        return self._car_problem() or next((why for why, is_so in present.items() if is_so), "")

    def _send(self, sent: Actuation, leaving: bool = False) -> None:
        if self._quiet.may_transmit(self._time):
            alert = Alert.WARNING if self.axis else Alert.NONE
            values = command_values(sent, alert, leaving, self._reports, self._vehicle)
            self._port.send(self._sender.tick(values, everything=leaving))
