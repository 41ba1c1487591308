"""How fast and how hard a real car may be driven, and whether it may be engaged at all."""

import math
from dataclasses import dataclass

from pydantic import Field

from guardian_core.car import Car
from guardian_core.numeric import KMH
from guardian_core.rig import Rig
from guardian_core.settings import Settings
from vehicle_node.commissioning.record import Commissioning
from vehicle_node.description import Vehicle

SOLID_WIDTH, SOLID_HEIGHT = 1.6, 0.9  # m of a car's tail that return light: not glass, not air
RETURNS_ACROSS = 3  # the fewest that make an obstacle
BEAM_SPREAD = math.radians(30)  # from a typical lidar's lowest beam to its highest
DARK_PAINT = 0.6  # of a lidar's stated reach
NOTICING_TIME = 0.6  # s to confirm a track, decide, and build the braking up
WET_BRAKING = 6.0  # m/s^2
STOPPING_GAP = 2.0  # m


class Limits(Settings):
    """The defaults are those of a car that has not been commissioned."""

    speed_kmh: float = Field(20.0, gt=0, le=150)
    acceleration: float = Field(3.0, gt=0, le=12)
    """m/s^2, in any direction."""


@dataclass(frozen=True)
class Licence:
    speed: float
    """m/s"""
    acceleration: float
    reason: str
    """What sets the speed."""
    refusals: tuple[str, ...]

    @classmethod
    def of(
        cls, vehicle: Vehicle, rig: Rig | None, wanted: Limits, record: Commissioning | None
    ) -> "Licence":
        refusals = tuple(record.problems(vehicle)) if record else ()
        acceleration, speeds = wanted.acceleration, {}
        if refusals or not (record and record.complete):
            speeds["until `guardian commission` has passed"] = Limits().speed_kmh * KMH
            acceleration = min(acceleration, Limits().acceleration)
        speeds["by limits.speed_kmh"] = wanted.speed_kmh * KMH
        if (sight := stopped_car_range(rig or Rig(), vehicle.car)) is None:
            speeds["until the rig has a lidar or a stopped_car_range"] = Limits().speed_kmh * KMH
        else:
            reason = f"because the rig sees a stopped car from {sight:.0f} m"
            speeds[reason] = _stoppable_speed(sight, vehicle.car, acceleration)
        reason = min(speeds, key=speeds.__getitem__)
        return cls(speeds[reason], acceleration, reason, refusals)

    def __str__(self) -> str:
        return f"held to {self.speed / KMH:.0f} km/h and {self.acceleration:g} m/s^2 {self.reason}"

    def restricted(self, vehicle: Vehicle) -> Vehicle:
        """For planner and gate alike, so that no plan counts on more than the gate will pass."""
        authority = vehicle.car.authority
        lowered = {
            name: min(getattr(authority, name), self.acceleration)
            for name in ("braking", "acceleration", "lateral_acceleration")
        }
        car = vehicle.car.model_copy(update={"authority": authority.model_copy(update=lowered)})
        return vehicle.model_copy(update={"car": car})


def stopped_car_range(rig: Rig, car: Car) -> float | None:
    """m from the bumper within which a whole row of the lidar's returns must fall on a car."""
    if rig.stopped_car_range or not (lidar := rig.lidar):
        return rig.stopped_car_range
    across = SOLID_WIDTH / RETURNS_ACROSS / (math.tau / lidar.columns)
    between_beams = SOLID_HEIGHT / (BEAM_SPREAD / (lidar.beams - 1))
    from_lidar = min(across, between_beams, DARK_PAINT * lidar.reach)
    return max(from_lidar - (car.body.front - lidar.mount.x), 0.0)


def _stoppable_speed(distance: float, car: Car, allowed_braking: float) -> float:
    braking = min(car.authority.braking, allowed_braking, WET_BRAKING)
    lost = braking * (NOTICING_TIME + car.authority.braking_delay)
    return math.sqrt(lost**2 + 2 * braking * max(distance - STOPPING_GAP, 0.0)) - lost
