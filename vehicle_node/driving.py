"""The node that drives the car: state machine, overrides, tracking control, gate and bus."""

import math
from collections.abc import Sequence

import can

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.modes import Mode
from guardian_core.node import NoParameters, Output, Reply, every, on, service
from guardian_core.stamps import header_at
from guardian_core.watchdog import Watchdog
from vehicle_node.alerts import Alert
from vehicle_node.bus.codec import Frame
from vehicle_node.bus.link import TICK, Sender
from vehicle_node.bus.quiet import Quiet
from vehicle_node.cruise import STEP, Cruise
from vehicle_node.description import Vehicle
from vehicle_node.gate import LONGEST_TICK, Gate
from vehicle_node.licence import Licence
from vehicle_node.listening import PUBLISH_PERIOD, ListeningVehicleNode, frame_message
from vehicle_node.machine import ModeMachine, State
from vehicle_node.orders import Orders
from vehicle_node.overrides import Overrides
from vehicle_node.response import ResponseMonitor
from vehicle_node.rules import Fault, Input
from vehicle_node.signals import Actuation, Demand
from vehicle_node.tracking import Tracking
from vehicle_node.translation import command_values
from vehicle_node.warden import Warden

CLOCK_JUMP = 0.1  # s
_BUTTONS = {1: Mode.MANUAL, 2: Mode.PARALLEL, 3: Mode.COMPUTER}


class DrivingVehicleNode(ListeningVehicleNode):
    """Starts in manual mode. On a car that needs cruise, switching it on asks for `mode`."""

    alert = Output(topics.ALERT)

    def __init__(
        self,
        parameters: NoParameters,
        vehicle: Vehicle,
        mode: Mode,
        run_token: str,
        licence: Licence | None,
        buses: Sequence[can.BusABC],
    ) -> None:
        """A simulated car needs no `licence`."""
        vehicle = licence.restricted(vehicle) if licence else vehicle
        super().__init__(parameters, vehicle, mode, buses)
        self._machine = ModeMachine()
        self._orders = Orders(run_token)
        self._warden = Warden(licence)
        self._overrides = Overrides(vehicle)
        self._cruise, self._cruise_button = Cruise(), True
        self._tracking = Tracking(vehicle)
        self._response = ResponseMonitor(vehicle)
        self._gate = Gate(vehicle)
        self._sender = Sender(vehicle.can, vehicle.can.commands)
        self._alarm, self._recorder = (Watchdog(topics.HEARTBEAT_PERIOD) for _ in range(2))
        self._quiet = Quiet()
        self._last_tick = self._clock_offset = math.nan
        self._button: Mode | None = mode  # one that is down at start has not been pressed
        self._announced = Alert.NONE, ""

    def start(self) -> None:
        self._quiet.listening(self.steady)

    @service("/vehicle/manual")
    def request_manual(self) -> Reply:
        return self._machine.request(Mode.MANUAL)

    @service("/vehicle/parallel")
    def request_parallel(self) -> Reply:
        return self._request(Mode.PARALLEL)

    @service("/vehicle/computer")
    def request_computer(self) -> Reply:
        return self._request(Mode.COMPUTER)

    @service("/vehicle/cruise")
    def set_cruise(self) -> Reply:
        reply = self._cruise.set(self._reports.speed)
        self._machine.tell(Alert.ENGAGED if reply.success else Alert.WARNING, reply.message)
        return reply

    @service("/vehicle/cruise_faster")
    def raise_cruise(self) -> Reply:
        return self._cruise.set(self._cruise.speed + STEP)

    @service("/vehicle/cruise_slower")
    def lower_cruise(self) -> Reply:
        return self._cruise.set(self._cruise.speed - STEP)

    @on(topics.DECISION)
    def handle_decision(self, decision: msg.Decision) -> None:
        self._orders.accept(decision, self.now, self.steady)

    @on(topics.FITNESS)
    def handle_findings(self, findings: msg.DiagnosticArray) -> None:
        self._warden.accept(findings, self.steady)

    @on(topics.SOUND)
    def handle_alarm_heartbeat(self, _: msg.Alert) -> None:
        self._alarm.feed(self.steady)

    @on(topics.RECORDING)
    def handle_recorder_heartbeat(self, _: msg.Header) -> None:
        self._recorder.feed(self.steady)

    @every(TICK)
    def exchange(self) -> None:
        super().exchange()
        time, reports, machine, orders = self.steady, self._reports, self._machine, self._orders
        self._overrides.read(reports, time, self._sent.steering_enabled, orders.clearance(time))
        machine.update(time, self._overrides.inputs, self._faults(), orders.mid_stop(time))
        if self._cruise.watch(machine.state, self._overrides.inputs, orders.braking_hard(time)):
            machine.tell(Alert.DISENGAGED, "cruise is off")
        self._read_buttons()

        mode = machine.state.mode
        demand = self._overrides.apply(
            orders.demand(machine.state, time, reports.speed, TICK), mode, reports
        )
        if mode is Mode.COMPUTER or self._cruise.on:
            demand = self._warden.within_speed(demand, reports.speed)
        drivers_share = self._intended_angle() if mode is Mode.PARALLEL else 0.0
        granted = Demand(self._sent.steering, self._sent.acceleration)
        demand = self._tracking.step(demand, reports, drivers_share, granted)
        self._sent = self._gate.limit(demand, time, mode is not Mode.MANUAL, self._hears_car())
        self._transmit()
        if (self._alert(), self._danger()) != self._announced:
            self.announce()

    @every(PUBLISH_PERIOD)
    def publish_state(self) -> None:
        state, taken = self._machine.state, Input.STEERING_EFFORT in self._overrides.inputs
        may_steer = state in (State.PARALLEL, State.COMPUTER) and not taken
        self._publish(state.mode, state.value, self._reason(), may_steer, self._cruise.speed)

    @every(topics.HEARTBEAT_PERIOD)
    def announce(self) -> None:
        alert, danger = self._announced = self._alert(), self._danger()
        header = header_at(self.now, "")
        self.alert.publish(msg.Alert(header, alert.value, self._reason(), danger))

    def stop(self) -> None:
        """Lets go at once, where the kit would otherwise wait for its time-out."""
        self._machine.request(Mode.MANUAL)
        self._sent = Actuation()
        self._transmit(everything=True)

    def _hear(self, frame: Frame) -> bool:
        if frame.address in self._sender.addresses:
            self._quiet.stranger_spoke(self.steady)
        # Until the car has been heard in full, an unheard cruise signal would read as "off".
        if (changed := super()._hear(frame)) and (
            self._hears_car() or self._machine.state is not State.MANUAL
        ):
            self._gate.observe(self._reports)
        return changed

    def _request(self, mode: Mode) -> Reply:
        return Reply(self._machine.request(mode).success, self._reason())

    def _reason(self) -> str:
        return self._warden.explained(self._machine.reason, self.steady)

    def _faults(self) -> set[Fault]:
        time, offset = self.steady, self.now - self.steady
        stalled, self._last_tick = time - self._last_tick >= LONGEST_TICK, time
        jumped, self._clock_offset = abs(offset - self._clock_offset) > CLOCK_JUMP, offset
        target = self._tracking.target_angle
        present = {
            Fault.CLOCK: jumped,
            Fault.ALARM: not self._alarm.alive(time),
            Fault.RECORDER: self._recorder.stopped(time),
            Fault.ACTUATOR: self._response.unresponsive(time, self._reports, target, self._sent),
            Fault.CAR: not self._hears_car(),
            Fault.BUS: self.port.failed or stalled or not self._quiet.may_transmit(time),
            Fault.OTHER_SENDER: self._quiet.interrupted(time),
        }
        if present[Fault.OTHER_SENDER]:
            del present[Fault.BUS]
        engaged = self._machine.state is not State.MANUAL
        others = self._orders.faults(time) | self._warden.faults(time, self._reports.speed, engaged)
        return others | {fault for fault, is_so in present.items() if is_so}

    def _read_buttons(self) -> None:
        if not self._hears_car():
            return
        reports = self._reports
        button = self._supposed_mode if reports.cruise else _BUTTONS.get(int(reports.mode_button))
        if button and not self._button:
            self._machine.request(button)
        self._button = button
        if reports.cruise_button and not self._cruise_button:
            self.set_cruise()
        self._cruise_button = bool(reports.cruise_button)

    def _alert(self) -> Alert:
        alert, sent = self._machine.alert, self._sent
        acting = sent.steering_enabled or (sent.speed_enabled and not self._cruise.on)
        free = alert is Alert.NONE and self._machine.state.mode is Mode.PARALLEL
        return Alert.WARNING if free and (acting or self._orders.warns(self.steady)) else alert

    def _danger(self) -> str:
        is_warning = self._machine.alert is Alert.NONE and self._alert() is Alert.WARNING
        return self._orders.danger(self.steady) if is_warning else ""

    def _transmit(self, everything: bool = False) -> None:
        if not self._quiet.may_transmit(self.steady):
            return
        in_manual = self._machine.state is State.MANUAL
        values = command_values(self._sent, self._alert(), in_manual, self._reports, self._vehicle)
        for frame in self.port.send(self._sender.tick(values, everything)):
            self._batch.append(frame_message(frame, self.now, transmitted=True))
