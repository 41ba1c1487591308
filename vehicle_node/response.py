"""Notices a car that does not do as it is told."""

from vehicle_node.description import Vehicle
from vehicle_node.signals import Actuation, Reports

WINDOW = 0.6  # s: several times any actuator's delay
ANGLE_TOLERANCE = 0.15  # rad at the steering wheel
LEAST_PROGRESS = 0.04  # rad towards the target within a window
HANDS_OFF = 0.25  # of the override torque; with more, the driver may be what holds the wheel
FIRM_BRAKING = -2.0  # m/s^2
LEAST_BRAKING = 0.25  # of that asked for; ice gives about this much
SLOWEST = 1.0  # m/s


class ResponseMonitor:
    def __init__(self, vehicle: Vehicle) -> None:
        self._light_touch = HANDS_OFF * vehicle.controls.override_torque
        self._astray: tuple[float, float] | None = None
        self._braking: tuple[float, float] | None = None

    def unresponsive(
        self, time: float, reports: Reports, target_angle: float | None, sent: Actuation
    ) -> bool:
        stuck = self._wheel_is_stuck(time, reports, target_angle if sent.steering_enabled else None)
        dead = self._brakes_are_dead(time, reports.speed, sent)
        return stuck or dead or bool(reports.steering_fault)

    def _wheel_is_stuck(self, time: float, reports: Reports, target: float | None) -> bool:
        error = 0.0 if target is None else target - reports.wheel_angle
        if abs(error) < ANGLE_TOLERANCE or abs(reports.driver_torque) > self._light_touch:
            self._astray = None
            return False
        since, angle = self._astray = self._astray or (time, reports.wheel_angle)
        if (reports.wheel_angle - angle) * error / abs(error) > LEAST_PROGRESS:
            self._astray = None
            return False
        return time - since > WINDOW

    def _brakes_are_dead(self, time: float, speed: float, sent: Actuation) -> bool:
        if sent.acceleration > FIRM_BRAKING or speed < SLOWEST:
            self._braking = None
            return False
        since, speed_then = self._braking = self._braking or (time, speed)
        if speed_then - speed > LEAST_BRAKING * -FIRM_BRAKING * WINDOW:
            self._braking = None
            return False
        return time - since > WINDOW
