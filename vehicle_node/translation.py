"""Between the quantities on the bus and the stack's own, which are calibrated."""

from collections.abc import Mapping

from vehicle_node.alerts import Alert
from vehicle_node.description import Vehicle
from vehicle_node.signals import Actuation, Reports

_SPEEDS = ("left_speed", "right_speed", "front_speed")
_ALERT_NUMBERS = {alert: number for number, alert in enumerate(Alert)}


def corrected(values: Mapping[str, float], vehicle: Vehicle) -> Reports:
    changes = {name: values[name] * vehicle.wheel_scale for name in _SPEEDS if name in values}
    changes["wheel_angle"] = values.get("wheel_angle", 0.0) - vehicle.steering_offset
    return Reports(**{**values, **changes})


def command_values(
    sent: Actuation, alert: Alert, in_manual: bool, reports: Reports, vehicle: Vehicle
) -> dict[str, float]:
    """Every quantity that a vehicle file may map to a command."""
    pedals = vehicle.controls.pedals(sent.acceleration) if sent.speed_enabled else (0, 0)
    is_angle = sent.steering_enabled and not vehicle.torque_steering
    return sent._asdict() | {
        "steering": sent.steering + is_angle * vehicle.steering_offset,
        "accelerator": pedals[0],
        "brake": pedals[1],
        "alert": _ALERT_NUMBERS[alert],
        # With the factory's unit cut off, cruise left on would have nobody minding it.
        "cancel_cruise": in_manual and bool(reports.cruise),
    }
