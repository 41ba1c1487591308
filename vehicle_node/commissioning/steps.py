"""The steps that are sent to each axis, and the sign, gain and delay that their traces show."""

from typing import NamedTuple

import numpy as np

from guardian_core.numeric import Floats
from vehicle_node.bus.link import TICK
from vehicle_node.commissioning.record import Axis, Response
from vehicle_node.description import Vehicle
from vehicle_node.signals import Demand, Reports
from vehicle_node.tracking import BRAKE_LAG, torque_per_radian

WHEEL_STEP = 0.3  # rad: at 20 km/h, a quarter of a m/s^2 sideways and 0.3 m off line
THROTTLE_STEP, BRAKE_STEP = 0.8, -1.5  # m/s^2
TRACK_WIDTH = 1.55  # m; any car's is within a tenth of this
LONGEST_DELAY = 0.6  # s
WHEEL_LAGS = np.geomspace(0.005, 2.0, 40)  # s; the time constants that are tried

SCHEDULES: dict[Axis, tuple[tuple[float, float], ...]] = {
    # Seconds and level. Left, right, left leaves the car pointing as it was.
    "steering": ((0.6, 0), (0.8, WHEEL_STEP), (1.6, -WHEEL_STEP), (0.8, WHEEL_STEP), (0.7, 0)),
    "throttle": ((1.0, 0), (1.0, THROTTLE_STEP), (0.8, 0)),
    "brake": ((1.0, 0), (1.0, BRAKE_STEP), (0.8, 0)),
}
SETTLING = 0.5  # s at the start of a trace in which the car still does what the driver last asked


class Sample(NamedTuple):
    time: float
    asked: float
    """What left the gate, as a wheel angle or an acceleration."""
    reports: Reports


def level_at(axis: Axis, elapsed: float) -> float | None:
    """None once the schedule is over."""
    for duration, level in SCHEDULES[axis]:
        if (elapsed := elapsed - duration) < 0:
            return level
    return None


def steering_unit(vehicle: Vehicle, speed: float) -> float:
    """The command for one radian at the wheel. There is no feedback, which would hide a fault."""
    torque = vehicle.torque_steering
    return torque_per_radian(torque, vehicle.car.steering, speed) if torque else 1.0


def step_demand(axis: Axis, level: float, vehicle: Vehicle, speed: float) -> Demand:
    if axis == "steering":
        return Demand(steering=level * steering_unit(vehicle, speed))
    return Demand(acceleration=level)


def measure(axis: Axis, trace: list[Sample], vehicle: Vehicle) -> Response:
    stamps = np.array([it.time for it in trace])
    ticks = np.arange(stamps[0] + SETTLING, stamps[-1], TICK)
    columns = np.array([(it.asked, *it.reports) for it in trace]).T
    asked, *values = (np.interp(ticks, stamps, column) for column in columns)
    reports = dict(zip(Reports._fields, values, strict=True))
    speed = (reports["left_speed"] + reports["right_speed"]) / 2
    staleness = _staleness(vehicle, "wheel_angle" if axis == "steering" else "left_speed")
    if axis != "steering":
        # In speeds, since their derivative is mostly noise. A slope or drag is the ramp.
        expected = np.cumsum(_lagged(asked, BRAKE_LAG)) * TICK
        _, gain, delay = _best_delay(expected, speed, np.ones(len(ticks)), ticks - ticks[0])
        return Response(gain=round(gain, 3), delay=round(max(delay - staleness, 0.0), 3))

    angle = reports["wheel_angle"]
    fits = (
        (*_best_delay(_lagged(asked, lag), angle, np.ones(len(ticks))), lag) for lag in WHEEL_LAGS
    )
    _, gain, delay, lag = min(fits)
    # A weak motor's slow build-up is the vehicle file's nudge_time, and no part of its delay.
    delay += 0.0 if vehicle.torque_steering else lag
    steering = vehicle.car.steering
    yaw_rate = (reports["right_speed"] - reports["left_speed"]) / TRACK_WIDTH
    _, turning = _fit(speed * np.tan(angle / steering.ratio) / steering.wheelbase, yaw_rate, speed)
    return Response(
        gain=round(gain, 3), delay=round(max(delay - staleness, 0.0), 3), turning=round(turning, 2)
    )


def _staleness(vehicle: Vehicle, report: str) -> float:
    """A report's mean age when it is read, which is not the actuator's doing."""
    quantity = next(it for name, it in vehicle.can.reports.items() if name == report)
    return 0.5 / (vehicle.can.messages[quantity.message].rate or 1 / TICK)


def _lagged(signal: Floats, time_constant: float) -> Floats:
    impulse = (time_constant / (time_constant + TICK)) ** np.arange(len(signal))
    return np.convolve(signal, impulse * TICK / (time_constant + TICK))[: len(signal)]


def _best_delay(cause: Floats, effect: Floats, *others: Floats) -> tuple[float, float, float]:
    """The misfit, gain and delay with which `cause` best explains `effect`, beside `others`."""
    return min(
        (*_fit(np.pad(cause, (shift, 0))[: len(cause)], effect, *others), shift * TICK)
        for shift in range(round(LONGEST_DELAY / TICK) + 1)
    )


def _fit(cause: Floats, effect: Floats, *others: Floats) -> tuple[float, float]:
    design = np.column_stack([cause, *others])
    weights = np.linalg.lstsq(design, effect, rcond=None)[0]
    return float(np.square(design @ weights - effect).sum()), float(weights[0])
