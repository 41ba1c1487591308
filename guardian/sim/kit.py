"""The car's end of the CAN bus: a drive-by-wire kit, or a stock car's assistance units.

It is built from the same vehicle file as the stack, so any kit that a file describes can be tried.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import can
import numpy as np

from guardian.sim.plant import CENTRING_WITH_SPEED, ROLLING, Plant
from guardian.sim.scenario import Scenario
from guardian_core.modes import Mode
from guardian_core.numeric import clamp
from vehicle_node.bus.codec import Frame
from vehicle_node.bus.link import TICK, Receiver, Sender
from vehicle_node.bus.port import Port
from vehicle_node.description import Vehicle
from vehicle_node.signals import Reports

SERVO_STIFFNESS, SERVO_DAMPING, SERVO_TORQUE = 80.0, 2.0, 9.0  # N m/rad, N m s/rad, N m
SERVO_LAG = 0.04  # s of the vehicle's steering delay that the servo itself accounts for
TORQUE_SHORTFALL = 0.92  # a real unit is never exactly as strong as its file says
TRACK_WIDTH = 1.52  # m
WHEEL_NOISE, WHEEL_SCALE_ERROR = 0.02, 0.005  # m/s, and a share
TORQUE_NOISE = 0.02  # N m
MILD, FROST = 15.0, -3.0  # degrees Celsius
PRESS_TIME = 0.1  # s
_BUTTONS = {Mode.MANUAL: 1, Mode.PARALLEL: 2, Mode.COMPUTER: 3}


class Pedals(NamedTuple):
    accelerator: float
    brake: float


class Kit:
    def __init__(
        self,
        vehicle: Vehicle,
        scenario: Scenario,
        buses: Sequence[can.BusABC],
        rng: np.random.Generator,
    ) -> None:
        self._vehicle, self._scenario, self._rng = vehicle, scenario, rng
        self.port = Port(buses)
        self._receiver = Receiver(vehicle.can, vehicle.can.commands)
        self._sender = Sender(vehicle.can, vehicle.can.reports)
        authority = vehicle.car.authority
        self._steering = _delay_line(authority.steering_delay - SERVO_LAG)
        self._thrust = _delay_line(authority.braking_delay)
        self._wheel_scale = (1 + rng.normal(0, WHEEL_SCALE_ERROR)) / vehicle.wheel_scale
        self._button, self._pressed_until = 0, -math.inf
        self._fast_frames = 0
        self._steering_fault = False
        self.cruise = self.cruise_button = False
        self.steering_enabled = self.speed_enabled = False
        self.alert = self.frames_heard = 0

    def press(self, mode: Mode, time: float) -> None:
        """Asks for a mode as the driver would: by its button, or with the cruise stalk."""
        self._button, self._pressed_until = _BUTTONS[mode], time + PRESS_TIME
        self.cruise = self._vehicle.needs_cruise and mode is not Mode.MANUAL

    def listen(self, time: float, plant: Plant, pedals: Pedals) -> None:
        """One TICK of obeying commands, or of ignoring them once they have stopped."""
        for frame in self.port.receive():
            self._receiver.read(frame, time)
            self.frames_heard += 1
        told, alive = self._receiver.values, not self._receiver.silent(time)
        if pedals.brake or told["cancel_cruise"]:
            self.cruise = time < self._pressed_until and self.cruise and not pedals.brake
        obeys = alive and (self.cruise or not self._vehicle.needs_cruise)
        blocked = self._vehicle.controls.accelerator_blocks_braking and pedals.accelerator
        self.alert = int(told["alert"]) if alive else 0
        self.steering_enabled = bool(
            obeys and told["steering_enabled"] and not self._steering_fault
        )
        self.speed_enabled = bool(obeys and told["speed_enabled"] and not blocked)
        self._watch_wheel_rate(plant)

        controls = self._vehicle.controls
        if not self.speed_enabled:
            holding = self.cruise and not any(pedals)
            thrust = controls.coasting + (0.0 if holding else controls.acceleration(*pedals))
        elif "acceleration" in self._vehicle.can.commands:
            thrust = told["acceleration"] + ROLLING
        else:
            thrust = controls.coasting + controls.acceleration(told["accelerator"], told["brake"])
        self._thrust.append(thrust)
        self._steering.append(told["steering"] if self.steering_enabled else math.nan)

    @property
    def thrust(self) -> float:
        return 0.0 if math.isnan(self._thrust[0]) else self._thrust[0]

    def motor_torque(self, plant: Plant) -> float:
        command = self._steering[0]
        if math.isnan(command):
            return 0.0
        if torque := self._vehicle.torque_steering:
            steering = self._vehicle.car.steering
            per_lateral_acceleration = CENTRING_WITH_SPEED * steering.ratio * steering.wheelbase
            return (
                TORQUE_SHORTFALL
                * per_lateral_acceleration
                * command
                / torque.per_lateral_acceleration
            )
        command -= self._vehicle.steering_offset
        pull = SERVO_STIFFNESS * (command - plant.wheel_angle) - SERVO_DAMPING * plant.wheel_rate
        return clamp(pull, -SERVO_TORQUE, SERVO_TORQUE)

    def report(
        self, time: float, plant: Plant, pedals: Pedals, driver_torque: float, turn_signal: int
    ) -> list[Frame]:
        """The frames due in this TICK."""
        left, right, front, torque = self._rng.standard_normal(4).tolist()
        speed, turning = self._wheel_scale * plant.speed, plant.yaw_rate * TRACK_WIDTH / 2
        noise = WHEEL_NOISE if plant.speed else 0.0
        reports = Reports(
            wheel_angle=plant.wheel_angle + self._vehicle.steering_offset,
            wheel_rate=plant.wheel_rate,
            driver_torque=driver_torque + TORQUE_NOISE * torque,
            motor_torque=0.0 if math.isnan(self._steering[0]) else self._steering[0],
            steering_fault=self._steering_fault,
            left_speed=speed - turning + noise * left,
            right_speed=speed + turning + noise * right,
            accelerator=pedals.accelerator,
            brake=pedals.brake,
            mode_button=self._button if time < self._pressed_until else 0,
            cruise=self.cruise,
            cruise_button=self.cruise_button,
            reverse=plant.direction < 0,
            turn_signal=turn_signal,
            front_speed=speed * (1 + plant.wheel_slip) + noise * front,
            wipers=self._scenario.weather == "rain",
            temperature=FROST if self._scenario.road.icy else MILD,
        )
        return self._sender.tick(reports._asdict())

    def _watch_wheel_rate(self, plant: Plant) -> None:
        fast = self._vehicle.torque_steering and self._vehicle.torque_steering.fast_wheel
        if fast:
            too_fast = self.steering_enabled and abs(plant.wheel_rate) > 1.03 * fast.rate
            self._fast_frames = self._fast_frames + 1 if too_fast else 0
            self._steering_fault |= self._fast_frames > fast.frames + 3


def _delay_line(delay: float) -> deque[float]:
    ticks = max(round(delay / TICK), 1)
    return deque([math.nan] * ticks, maxlen=ticks)
