"""A vehicle file: everything that differs from one car or kit to another."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from guardian_core import settings
from guardian_core.car import Car
from guardian_core.errors import InputError
from guardian_core.numeric import clamp
from guardian_core.rig import Chassis
from guardian_core.settings import Settings
from vehicle_node.bus.layout import Layout

DEEPEST_INHERITANCE = 5


class Controls(Settings):
    """How the wheel and pedals feel and act, which is how the driver's wishes are read."""

    full_accelerator: float = Field(3.0, gt=0, le=10)
    """m/s^2"""
    full_brake: float = Field(9.5, gt=0, le=12)
    """m/s^2"""
    coasting: float = Field(0.2, ge=0, le=2)
    """m/s^2 of slowing with neither pedal pressed"""
    accelerator_blocks_braking: bool = False
    centring: float = Field(0.5, ge=0, le=5)
    """N m/rad that returns the wheel at rest"""
    centring_with_speed: float = Field(0.02, ge=0, le=0.2)
    """and more for each (m/s)^2"""
    arm_stiffness: float = Field(5.0, gt=0, le=50)
    """N m/rad of a typical driver's arms"""
    override_torque: float = Field(4.0, ge=0.5, le=8)
    """N m that takes the wheel, if it lasts"""

    def acceleration(self, accelerator: float, brake: float) -> float:
        return accelerator * self.full_accelerator - brake * self.full_brake - self.coasting

    def pedals(self, acceleration: float) -> tuple[float, float]:
        """The accelerator's and the brake's travel that give an acceleration."""
        push = acceleration + self.coasting
        return clamp(push / self.full_accelerator, 0, 1), clamp(-push / self.full_brake, 0, 1)

    def intended_angle(self, angle: float, torque: float, speed: float) -> float:
        """Where the wheel would settle if the motor let go of it."""
        centring = self.centring + self.centring_with_speed * speed**2
        return angle + (torque - centring * angle) / (centring + self.arm_stiffness)


class FastWheel(Settings):
    """A steering unit that faults if asked for torque for too long while the wheel turns fast."""

    rate: float = Field(gt=0)
    """rad/s"""
    frames: int = Field(ge=1)
    """After this many, the enable bit drops for one."""


class TorqueSteering(Settings):
    """For a kit that takes a torque, in its own units, and not an angle."""

    most: int = Field(gt=0)
    rise: int = Field(gt=0)
    """away from zero, in one frame"""
    fall: int = Field(gt=0)
    per_lateral_acceleration: float = Field(gt=0)
    """what holds 1 m/s^2 in a steady bend"""
    beyond_motor: int | None = Field(None, gt=0)
    """the most by which it may exceed the reported motor_torque"""
    driver_limit: float | None = Field(None, gt=0)
    """N m from the driver at which it must be zero at once"""
    fast_wheel: FastWheel | None = None


class Vehicle(Settings):
    version: Literal[1] = 1
    car: Car = Car()
    controls: Controls = Controls()
    torque_steering: TorqueSteering | None = None
    can: Layout
    wheel_scale: float = Field(1.0, gt=0)
    """This and the next are filled in from the rig's `chassis`."""
    steering_offset: float = 0.0

    def calibrated(self, chassis: Chassis) -> "Vehicle":
        measured = {"ratio": chassis.steering_ratio, "understeer": chassis.understeer}
        steering = self.car.steering.model_copy(
            update={name: value for name, value in measured.items() if value is not None}
        )
        return self.model_copy(
            update={
                "car": self.car.model_copy(update={"steering": steering}),
                "wheel_scale": chassis.wheel_scale,
                "steering_offset": chassis.steering_offset,
            }
        )

    @property
    def needs_cruise(self) -> bool:
        return "cruise" in self.can.reports

    @model_validator(mode="after")
    def _report_what_the_limits_need(self) -> "Vehicle":
        if torque := self.torque_steering:
            for limit, report in (
                (torque.beyond_motor, "motor_torque"),
                (torque.fast_wheel, "wheel_rate"),
            ):
                if limit and report not in self.can.reports:
                    raise ValueError(
                        f"torque_steering needs can.reports.{report}; map a signal to it"
                    )
        return self


def load_vehicle(name_or_path: str) -> Vehicle:
    path = settings.locate("vehicles", name_or_path)
    return settings.validate(Vehicle, _inherited(path, DEEPEST_INHERITANCE), str(path))


def _inherited(path: Path, depth: int) -> dict[str, Any]:
    values = settings.read(path)
    if isinstance(can := values.get("can"), dict) and isinstance(can.get("dbc"), str):
        can["dbc"] = settings.anchored(can["dbc"], path.parent, settings.shipped("dbc", ".dbc"))
    if "based_on" not in values:
        return values
    if depth == 0:
        raise InputError(f"{path}: based_on goes round in a circle; base it on a shipped vehicle")
    base = settings.anchored(str(values.pop("based_on")), path.parent, settings.shipped("vehicles"))
    return settings.merged(_inherited(settings.locate("vehicles", base), depth - 1), values)
