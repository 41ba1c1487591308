"""What is known at the moment of a decision. Whatever is stale or not finite is None."""

from dataclasses import dataclass
from typing import NamedTuple

from guardian_core import messages as msg
from guardian_core.numeric import Floats
from shared_control_node.road import Road


class Command(NamedTuple):
    curvature: float
    acceleration: float


class Ego(NamedTuple):
    """How the car is moving."""

    speed: float
    curvature: float = 0.0
    acceleration: float = 0.0
    speed_sigma: float = 0.0


class Guidance(NamedTuple):
    """What the route says about the road just ahead."""

    turn: float
    """rad to the left, from the car's heading to the route's a little further on."""
    curvature: float | None
    """That follows it, where the car's place on it is known to centimetres."""
    sharpest: float
    """The greatest curvature within braking distance."""
    remaining: float
    """m to its end."""


@dataclass(frozen=True)
class Situation:
    time: float
    ego: Ego
    driver: Command
    tracks: Floats | None
    """Rows as `forecast.track_rows` makes them, at `time`."""
    modes: list[msg.SteeringMode] | None = None
    """The manoeuvres that the steering model offers, if it is trusted."""
    doubt: float = 0.0
    """1/m: the model's own uncertainty."""
    road: Road | None = None
    guidance: Guidance | None = None
    signal: int = 0
    """1 for left and -1 for right."""
    may_steer: bool = True

    def nearest_mode(self, curvature: float) -> msg.SteeringMode | None:
        def distance(mode: msg.SteeringMode) -> float:
            return max(mode.least - curvature, curvature - mode.most)

        return min(self.modes or (), key=distance, default=None)
