"""What the car says and what it is told, in SI units and positive to the left."""

from typing import NamedTuple


class Reports(NamedTuple):
    """Named as in a vehicle file. One that a car does not have is zero."""

    wheel_angle: float = 0.0
    wheel_rate: float = 0.0
    driver_torque: float = 0.0
    motor_torque: float = 0.0
    steering_fault: float = 0.0
    left_speed: float = 0.0
    right_speed: float = 0.0
    speed_fault: float = 0.0
    accelerator: float = 0.0
    brake: float = 0.0
    turn_signal: float = 0.0
    kill_switch: float = 0.0
    mode_button: float = 0.0
    """0 for none, then 1 manual, 2 parallel and 3 computer."""
    cruise: float = 0.0
    front_speed: float = 0.0
    """The mean of the driven wheels."""
    wipers: float = 0.0
    temperature: float = 0.0
    bookmark_button: float = 0.0
    cruise_button: float = 0.0
    """For the guardian's adaptive cruise; `cruise` is the car's own."""
    reverse: float = 0.0
    """Speeds and accelerations here are in the direction of travel, whichever that is."""

    @property
    def speed(self) -> float:
        return (self.left_speed + self.right_speed) / 2


class Demand(NamedTuple):
    """What is wanted of each axis. None leaves that axis to the driver."""

    steering: float | None = None
    """A curvature until tracking control has made it a wheel angle or a torque."""
    acceleration: float | None = None


class Actuation(NamedTuple):
    """What goes on the bus. The default releases everything."""

    steering_enabled: bool = False
    steering: float = 0.0
    speed_enabled: bool = False
    acceleration: float = 0.0
