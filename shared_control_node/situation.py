"""What is known at the moment of a decision. Whatever is stale or not finite is None."""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from guardian_core import messages as msg
from guardian_core.numeric import KMH, Floats
from shared_control_node.forecast import mirrored, track_rows
from shared_control_node.road import Road

PARKING_SPEED = 10 * KMH  # m/s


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
    curvature: float
    """That follows it."""
    exact: bool
    """The car's place on it is known to centimetres, and not to a metre or two."""
    sharpest: float
    """The greatest curvature within braking distance."""
    remaining: float
    """m to its end."""
    at_junction: bool = False
    to_junction: float = math.inf
    """m to the middle of the next."""


class Rules(NamedTuple):
    """What signs, signals and the map ask. Distances are m from base_link."""

    speed_limit: float = math.inf
    stop_sign: float = math.inf
    red_light: float = math.inf
    """NaN once word of the signals has stopped."""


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
    accelerating: bool = False
    """The driver's foot is on that pedal."""
    may_steer: bool = True
    reverse: bool = False
    cruise_speed: float | None = None
    rules: Rules = field(default_factory=Rules)
    parking: msg.Parking | None = None
    reported: Floats = field(default_factory=lambda: track_rows([]))
    """What other cars say of themselves by radio. It never reaches the guard."""

    def facing_travel(self) -> "Situation":
        """In reverse: its mirror image, in which the car goes forwards on no known road."""
        if not self.reverse:
            return self
        ego = self.ego._replace(speed=-self.ego.speed, acceleration=-self.ego.acceleration)
        tracks = None if self.tracks is None else mirrored(self.tracks)
        return replace(
            self,
            ego=ego,
            tracks=tracks,
            modes=None,
            road=None,
            guidance=None,
            may_steer=False,
            rules=Rules(),
            reported=mirrored(self.reported),
        )

    def nearest_mode(self, curvature: float) -> msg.SteeringMode | None:
        def distance(mode: msg.SteeringMode) -> float:
            return max(mode.least - curvature, curvature - mode.most)

        return min(self.modes or (), key=distance, default=None)
