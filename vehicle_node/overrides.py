"""Reads the driver's inputs from the car's reports, and gives them their effect on a demand."""

import math

from guardian_core.modes import Mode
from guardian_core.numeric import KMH
from vehicle_node.description import Vehicle
from vehicle_node.rules import Effect, Input, effect
from vehicle_node.signals import Demand, Reports

EFFORT_TIME = 0.2  # s; a shorter push may be a pothole, or the hands' own inertia
KEEP_WHEEL = 2.0  # s for which the wheel stays the driver's after their effort
PRESSED = 0.02  # of a pedal's travel
FLOORED = 0.9
WRONG_PEDAL_SPEED = 10 * KMH  # m/s; slower than this and
WRONG_PEDAL_GAP = 4.0  # m from an obstacle, a floored accelerator was meant to be the brake


class Overrides:
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        self._gentle_at = self._effort_at = -math.inf
        self.inputs: set[Input] = set()

    def read(self, reports: Reports, time: float, steering_enabled: bool, clearance: float) -> None:
        if abs(reports.driver_torque) < self._vehicle.controls.override_torque:
            self._gentle_at = time
        effort = time - self._gentle_at > EFFORT_TIME
        if effort and (steering_enabled or time - self._effort_at < KEEP_WHEEL):
            self._effort_at = time
        wrong_pedal = reports.speed < WRONG_PEDAL_SPEED and clearance < WRONG_PEDAL_GAP
        present = {
            Input.KILL_SWITCH: reports.kill_switch,
            Input.CRUISE_OFF: self._vehicle.needs_cruise and (reports.brake or not reports.cruise),
            Input.STEERING_EFFORT: time - self._effort_at < KEEP_WHEEL,
            Input.BRAKE: reports.brake > PRESSED,
            Input.ACCELERATOR: reports.accelerator > PRESSED and not wrong_pedal,
            Input.KICK_DOWN: reports.accelerator > FLOORED and not wrong_pedal,
            Input.REVERSE: reports.reverse,
        }
        self.inputs = {it for it, is_present in present.items() if is_present}

    def apply(self, demand: Demand, mode: Mode, reports: Reports) -> Demand:
        effects = {effect(it, mode) for it in self.inputs}
        steering, acceleration = demand
        if Effect.YIELD_WHEEL in effects:
            steering = None
        if Effect.YIELD_SPEED in effects:
            acceleration = None
        if Effect.GREATER_BRAKING in effects and acceleration is not None:
            theirs = self._vehicle.controls.acceleration(reports.accelerator, reports.brake)
            acceleration = None if theirs <= acceleration else acceleration
        return Demand(steering, acceleration)
