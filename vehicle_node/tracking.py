"""Tracking control: from a curvature and an acceleration to what the actuators take."""

from collections import deque

from guardian_core.car import Steering
from guardian_core.numeric import clamp
from vehicle_node.bus.link import TICK
from vehicle_node.description import TorqueSteering, Vehicle
from vehicle_node.signals import Demand, Reports

SMOOTHING = 0.06  # s; decisions come in steps, and hands should not feel them
ANGLE_TRIM_GAIN = 2.0  # 1/s
MOST_ANGLE_TRIM = 0.08  # rad
TORQUE_GAIN, TORQUE_TRIM_GAIN = 0.7, 1.5  # shares of the feed-forward; the second per second
MOST_TORQUE_TRIM = 0.5  # of the most torque
SCRUB_SPEED = 5.0  # m/s; below it, steering effort no longer falls with speed
SPEED_TRIM_GAIN = 1.0  # 1/s
MOST_SPEED_TRIM = 0.6  # m/s^2: drag and a modest hill
BRAKE_LAG = 0.1  # s to build up, after the delay
STANDSTILL = 0.3  # m/s
HOLDING_BRAKE = -1.5  # m/s^2: enough on a 15% slope


def torque_per_radian(limits: TorqueSteering, steering: Steering, speed: float) -> float:
    """What holds the steering wheel at an angle."""
    per_curvature = limits.per_lateral_acceleration * (speed**2 + SCRUB_SPEED**2)
    return per_curvature / (steering.ratio * steering.effective_wheelbase(speed))


class _Expectation:
    """What a delayed actuator should be doing by now. Feedback corrects only departures from it."""

    def __init__(self, start: float, delay: float) -> None:
        ticks = max(round(delay / TICK), 1)
        self._pipeline = deque([start] * ticks, maxlen=ticks)

    def step(self, command: float) -> float:
        expected = self._pipeline[0]
        self._pipeline.append(command)
        return expected


class _SteeringLoop:
    """Starts from where the wheel is, so that taking hold makes no jerk."""

    def __init__(self, vehicle: Vehicle, reports: Reports) -> None:
        self._vehicle = vehicle
        self.target = reports.wheel_angle
        self._expectation = _Expectation(self.target, vehicle.car.authority.steering_delay)
        self._trim = 0.0

    def step(
        self, curvature: float, reports: Reports, drivers_share: float, saturated: bool
    ) -> float:
        wanted = self._vehicle.car.steering.wheel_angle(curvature, reports.speed)
        self.target += (wanted - self.target) * TICK / SMOOTHING
        error = self._expectation.step(self.target) - reports.wheel_angle
        # Anti-windup: while the gate holds the command back, the trim may only shrink.
        growth = 0.0 if saturated and error * self._trim >= 0 else error * TICK
        if torque := self._vehicle.torque_steering:
            return self._torque(torque, self.target - drivers_share, error, growth, reports.speed)
        self._trim = clamp(self._trim + ANGLE_TRIM_GAIN * growth, -MOST_ANGLE_TRIM, MOST_ANGLE_TRIM)
        return self.target + self._trim

    def _torque(
        self, limits: TorqueSteering, angle: float, error: float, growth: float, speed: float
    ) -> float:
        per_radian = torque_per_radian(limits, self._vehicle.car.steering, speed)
        most_trim = MOST_TORQUE_TRIM * limits.most
        self._trim = clamp(
            self._trim + TORQUE_TRIM_GAIN * per_radian * growth, -most_trim, most_trim
        )
        return per_radian * (angle + TORQUE_GAIN * error) + self._trim


class _SpeedLoop:
    """Compares speeds, since the derivative of a wheel's speed is mostly noise."""

    def __init__(self, vehicle: Vehicle, reports: Reports) -> None:
        self._acceleration = vehicle.controls.acceleration(reports.accelerator, reports.brake)
        self._expectation = _Expectation(self._acceleration, vehicle.car.authority.braking_delay)
        self._speed = reports.speed

    def step(self, acceleration: float, speed: float, saturated: bool) -> float:
        delayed = self._expectation.step(acceleration)
        self._acceleration += (delayed - self._acceleration) * TICK / BRAKE_LAG
        if speed < STANDSTILL and acceleration <= 0:
            self._speed = speed
            return min(acceleration, HOLDING_BRAKE)
        lead = 0.0 if saturated else MOST_SPEED_TRIM / SPEED_TRIM_GAIN
        self._speed = clamp(self._speed + self._acceleration * TICK, speed - lead, speed + lead)
        return acceleration + SPEED_TRIM_GAIN * (self._speed - speed)


class Tracking:
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle
        self._steering: _SteeringLoop | None = None
        self._speed: _SpeedLoop | None = None
        self._asked = Demand()

    @property
    def target_angle(self) -> float | None:
        return self._steering.target if self._steering else None

    def step(
        self, demand: Demand, reports: Reports, drivers_share: float, granted: Demand
    ) -> Demand:
        """One TICK.

        `drivers_share` is the wheel angle that the driver's own hands are already holding, and
        `granted` is what the gate made of the last step's result.
        """
        steering_short, speed_short = (
            abs((asked or 0.0) - (got or 0.0)) > 0.01 + 0.02 * abs(asked or 0.0)
            for asked, got in zip(self._asked, granted, strict=True)
        )
        steering = acceleration = None
        if demand.steering is None:
            self._steering = None
        else:
            self._steering = self._steering or _SteeringLoop(self._vehicle, reports)
            steering = self._steering.step(demand.steering, reports, drivers_share, steering_short)
        if demand.acceleration is None:
            self._speed = None
        else:
            self._speed = self._speed or _SpeedLoop(self._vehicle, reports)
            acceleration = self._speed.step(demand.acceleration, reports.speed, speed_short)
        self._asked = Demand(steering, acceleration)
        return self._asked
