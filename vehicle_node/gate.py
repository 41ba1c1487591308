"""The safety gate: the last code before the bus.

It trusts nothing above it. Whatever it is given, what leaves it is finite, fresh, within the
vehicle's limits on value and rate, and released unless the driver has allowed engagement.
"""

import math

from guardian_core.numeric import clamp
from vehicle_node.bus.link import TICK
from vehicle_node.description import TorqueSteering, Vehicle
from vehicle_node.signals import Actuation, Demand, Reports

LONGEST_TICK = 0.1  # s; after a longer stall the kit has let go, and must not be grabbed again
TIMING_SLACK = 0.96  # of the time that a run of frames should take


class Gate:
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle, self._authority = vehicle, vehicle.car.authority
        self._reports = Reports(cruise=1.0)  # so that cruise already on at start is no rising edge
        self._permitted = False
        self._time = -math.inf
        self._steering: float | None = None
        self._acceleration: float | None = None
        self._fast_frames = 0
        self._fast_since = 0.0

    def observe(self, reports: Reports) -> None:
        """Call it for every frame, so that not even the briefest press is missed."""
        rising_edge = reports.cruise and not self._reports.cruise
        if reports.kill_switch or (
            self._vehicle.needs_cruise and (reports.brake or not reports.cruise)
        ):
            self._permitted = False
        elif rising_edge or not self._vehicle.needs_cruise:
            self._permitted = True
        self._reports = reports

    def limit(self, demand: Demand, time: float, engaged: bool, reports_fresh: bool) -> Actuation:
        """Call it once for each tick of the bus, with the steady clock."""
        elapsed, self._time = time - self._time, time
        sound = all(
            math.isfinite(value) for value in (*demand, *self._reports) if value is not None
        )
        if not (
            engaged and self._permitted and reports_fresh and sound and 0 < elapsed < LONGEST_TICK
        ):
            demand, elapsed = Demand(), TICK
        dt = min(elapsed, TICK)  # a late tick earns no larger step
        self._acceleration = self._limit_acceleration(demand.acceleration, dt)
        torque = self._vehicle.torque_steering
        if torque:
            self._steering = self._limit_torque(torque, demand.steering, dt)
            steering_enabled = self._request_torque(torque)
        else:
            self._steering = self._limit_angle(demand.steering, dt)
            steering_enabled = self._steering is not None
        speed_enabled = self._acceleration is not None
        return Actuation(
            steering_enabled, self._steering or 0.0, speed_enabled, self._acceleration or 0.0
        )

    def _limit_acceleration(self, wanted: float | None, dt: float) -> float | None:
        controls, reports, authority = self._vehicle.controls, self._reports, self._authority
        if wanted is None or (controls.accelerator_blocks_braking and reports.accelerator):
            return None
        last = self._acceleration
        if last is None:
            last = controls.acceleration(reports.accelerator, reports.brake)
        wanted = clamp(wanted, last - authority.jerk * dt, last + authority.jerk * dt)
        return clamp(wanted, -authority.braking, 0.0 if reports.brake else authority.acceleration)

    def _widest_angle(self) -> float:
        curvature = self._authority.lateral_acceleration / max(self._reports.speed**2, 1.0)
        return min(self._vehicle.car.steering.wheel_angle(curvature), self._authority.wheel_angle)

    def _limit_angle(self, wanted: float | None, dt: float) -> float | None:
        if wanted is None:
            return None
        # The rate comes last: a wheel left beyond the limit is eased back, not jerked.
        widest, step = self._widest_angle(), self._authority.wheel_rate * dt
        last = self._reports.wheel_angle if self._steering is None else self._steering
        return clamp(clamp(wanted, -widest, widest), last - step, last + step)

    def _limit_torque(
        self, limits: TorqueSteering, wanted: float | None, dt: float
    ) -> float | None:
        reports, last = self._reports, self._steering or 0.0
        if wanted is None or abs(reports.driver_torque) >= (limits.driver_limit or math.inf):
            return None
        if wanted * reports.wheel_angle > 0 and abs(reports.wheel_angle) > self._widest_angle():
            wanted = 0.0
        lead = limits.beyond_motor or math.inf
        wanted = clamp(
            wanted, min(reports.motor_torque, 0) - lead, max(reports.motor_torque, 0) + lead
        )
        wanted = math.trunc(clamp(wanted, -limits.most, limits.most))
        rise = round(limits.rise * dt / TICK)
        lowest = max(last - limits.fall, -rise) if last > 0 else last - rise
        highest = min(last + limits.fall, rise) if last < 0 else last + rise
        return clamp(wanted, lowest, highest)

    def _request_torque(self, limits: TorqueSteering) -> bool:
        """The enable bit, which rests for one frame when the wheel has been turning fast."""
        fast = limits.fast_wheel
        if self._steering is None or not fast or abs(self._reports.wheel_rate) < fast.rate:
            self._fast_frames = 0
            return self._steering is not None
        if self._fast_frames == 0:
            self._fast_since = self._time
        self._fast_frames = (self._fast_frames + 1) % (fast.frames + 1)
        resting = self._fast_frames == 0
        if resting and self._time - self._fast_since < TIMING_SLACK * fast.frames * TICK:
            self._steering = None  # the car accepts torque without the bit only so often
        return not resting
