"""A car's size, steering geometry and the authority that its actuators give."""

import math

from pydantic import Field

from guardian_core.settings import Settings


class Body(Settings):
    """Metres from base_link. The defaults here and below are the reference car's, a Prius."""

    front: float = Field(3.65, gt=0, le=20)
    rear: float = Field(0.9, ge=0, le=10)
    width: float = Field(1.76, gt=0, le=4)
    height: float = Field(1.5, gt=0, le=5)


class Steering(Settings):
    wheelbase: float = Field(2.7, gt=1, le=10)
    """m"""
    ratio: float = Field(13.4, gt=1, le=40)
    """Steering-wheel angle per road-wheel angle."""
    understeer: float = Field(0.0, ge=0, le=0.02)
    """rad more at the road wheels for each m/s^2 sideways"""

    def curvature(self, wheel_angle: float, speed: float = 0.0) -> float:
        """Path curvature (1/m) for a steering-wheel angle (rad); both positive left."""
        return math.tan(wheel_angle / self.ratio) / self.effective_wheelbase(speed)

    def wheel_angle(self, curvature: float, speed: float = 0.0) -> float:
        return math.atan(curvature * self.effective_wheelbase(speed)) * self.ratio

    def effective_wheelbase(self, speed: float) -> float:
        """A car that understeers turns as a longer one would."""
        return self.wheelbase + self.understeer * speed**2


class Authority(Settings):
    """What the stack may ask of the car. The planner plans within it and the gate enforces it."""

    braking: float = Field(9.0, gt=0, le=12)
    """m/s^2"""
    acceleration: float = Field(2.0, gt=0, le=5)
    """m/s^2"""
    jerk: float = Field(30.0, gt=0, le=100)
    """m/s^3"""
    lateral_acceleration: float = Field(6.0, gt=0, le=10)
    """m/s^2"""
    nudge: float = Field(20.0, gt=0, le=20)
    """m/s^2 sideways that a weak steering motor can add to the driver's own"""
    nudge_time: float = Field(0.0, ge=0, le=2)
    """s that it takes to build that up"""
    wheel_angle: float = Field(8.0, gt=0, le=15)
    """rad at the steering wheel"""
    wheel_lead: float = Field(0.75, gt=0, le=15)
    """rad by which it can be turned in resting hands, before that reads as an override"""
    wheel_rate: float = Field(7.0, gt=0, le=20)
    """rad/s at the steering wheel"""
    steering_delay: float = Field(0.12, ge=0, le=1)
    """s from a command to the wheel's being there"""
    braking_delay: float = Field(0.05, ge=0, le=1)
    """s from a command to the first response"""


class Car(Settings):
    body: Body = Body()
    steering: Steering = Steering()
    authority: Authority = Authority()
