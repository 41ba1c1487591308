"""A scenario file: the road, who else is on it, and how the driver behaves.

Places are given by `at`, metres along the route, and `offset`, metres left of the car's own lane.
"""

import math
from typing import Literal

from pydantic import Field, model_validator

from guardian_core import settings
from guardian_core.settings import Settings

MAX_ROAD_LENGTH = 50_000.0  # m

Exit = Literal["left", "straight", "right"]
JunctionKind = Literal["fork", "t", "crossroads"]
Weather = Literal["day", "dusk", "night", "rain"]
ActorKind = Literal["car", "cyclist", "pedestrian", "child", "building"]


class Bend(Settings):
    radius: float = Field(ge=10, le=10_000)
    """m, of the road's centre line"""
    angle_deg: float = Field(ge=-270, le=270)
    """Positive turns left."""


class Junction(Settings):
    kind: JunctionKind
    take: Exit

    @property
    def exits(self) -> tuple[Exit, ...]:
        return ("left", "straight", "right") if self.kind == "crossroads" else ("left", "right")

    @model_validator(mode="after")
    def _take_an_exit_that_exists(self) -> "Junction":
        if self.take not in self.exits:
            raise ValueError(f"a {self.kind} has no exit {self.take}; take left or right")
        return self


class Piece(Settings):
    straight: float | None = Field(None, ge=1, le=MAX_ROAD_LENGTH)
    """m"""
    bend: Bend | None = None
    junction: Junction | None = None

    @model_validator(mode="after")
    def _be_one_thing(self) -> "Piece":
        if sum(part is not None for part in (self.straight, self.bend, self.junction)) != 1:
            raise ValueError("a piece is exactly one of straight, bend and junction")
        return self


class Closure(Settings):
    place: tuple[float, float]
    heard_at: float = Field(0.0, ge=0)
    """m into the trip, from which it is announced by radio."""


class TownPlan(Settings):
    """A trip on real streets. Places are latitudes and longitudes."""

    map: str
    """An OpenStreetMap file."""
    start: tuple[float, float]
    goal: tuple[float, float]
    closure: Closure | None = None


class RoadPlan(Settings):
    pieces: tuple[Piece, ...] = Field((), max_length=1000)
    town: TownPlan | None = None
    lanes: int = Field(1, ge=1, le=3)
    """In each direction. The car keeps to the rightmost."""
    lane_width: float = Field(3.5, ge=2.5, le=5)
    surface: Literal["asphalt", "gravel"] = "asphalt"
    markings: bool = True
    icy: bool = False
    """Black ice, which the camera does not see."""
    kerb: float = Field(0.1, ge=0, le=0.2)
    """m"""
    gantries: tuple[float, ...] = Field((), max_length=200)
    """Places at which a sign bridge spans the road."""
    steepest_grade: float = Field(0.0, ge=0, le=0.12)
    """Of crests and dips. Only the lidar sees them: to camera and car the world is flat."""

    @model_validator(mode="after")
    def _stay_within_the_limit(self) -> "RoadPlan":
        if bool(self.pieces) == bool(self.town):
            raise ValueError("a road has either pieces or a town")
        bends = [piece.bend for piece in self.pieces if piece.bend]
        length = sum(piece.straight or 0 for piece in self.pieces)
        length += sum(bend.radius * abs(math.radians(bend.angle_deg)) for bend in bends)
        if length > MAX_ROAD_LENGTH:
            raise ValueError(f"{length:.0f} m long; shorten it to {MAX_ROAD_LENGTH:.0f} m")
        return self


class ActorPlan(Settings):
    kind: ActorKind
    at: float = Field(ge=-100, le=MAX_ROAD_LENGTH)
    offset: float = Field(0.0, ge=-100, le=100)
    heading: Literal["along", "oncoming", "leftwards", "rightwards"] = "along"
    speed: float = Field(0.0, ge=0, le=60)
    """m/s"""
    acceleration: float = Field(0.0, ge=-10, le=5)
    """m/s^2; braking ends at rest"""
    waits_for: float = Field(0.0, ge=0, le=MAX_ROAD_LENGTH)
    """It stands still until the car is this far along the route."""
    acts_at: float = Field(0.0, ge=0, le=MAX_ROAD_LENGTH)
    """Its acceleration, and its move sideways, begin when the car is this far."""
    stands_for: float | None = Field(None, ge=0, le=3600)
    """s for which it stays at rest after braking, before it pulls away again."""
    moves_to: float | None = Field(None, ge=-100, le=100)
    """Another offset."""
    sideways: float = Field(1.0, gt=0, le=5)
    """m/s at which it moves there"""
    broadcasts: bool = False
    """It says where it is by radio."""


class Signal(Settings):
    """A traffic signal, known only by radio."""

    at: float = Field(ge=0, le=MAX_ROAD_LENGTH)
    red_until: float = Field(ge=0)
    """s"""


class SignPlan(Settings):
    kind: Literal[
        "stop", "limit", "no_entry", "no_parking", "no_vehicles", "weight_limit", "red_disc"
    ]
    at: float = Field(ge=0, le=MAX_ROAD_LENGTH)
    limit: int | None = Field(None, ge=5, le=130)
    """The number on a limit sign."""
    oncoming: bool = False
    """It faces the other way."""
    offset: float | None = Field(None, ge=-100, le=100)
    """By default it stands on the verge, to the right of the traffic that it faces."""
    size: float = Field(0.75, ge=0.1, le=2)
    """m across"""

    @model_validator(mode="after")
    def _number_only_a_limit(self) -> "SignPlan":
        if (self.kind == "limit") != (self.limit is not None):
            raise ValueError("give `limit` for a sign of kind limit, and for no other")
        return self


class Lapse(Settings):
    """A stretch of the route on which the driver does not look, and holds wheel and speed."""

    start: float = Field(ge=0)
    end: float = Field(gt=0)
    drift: float = Field(0.0, ge=-3, le=3)
    """m/s leftwards, that a nudge of the wheel sets up in the first second"""
    signals: bool = False
    """The drift is a lane change, made without a look."""
    accelerator: float | None = Field(None, ge=0, le=1)
    """The travel of that pedal, pressed in mistake for the brake."""

    @model_validator(mode="after")
    def _end_after_the_start(self) -> "Lapse":
        if self.end <= self.start:
            raise ValueError("end must be further along than start")
        return self


class LaneChange(Settings):
    at: float = Field(ge=0)
    offset: float = Field(ge=-10, le=20)
    """Where the driver keeps from then on."""
    length: float = Field(45.0, ge=5, le=500)
    """m that the move takes"""
    signals: bool = True


class DriverPlan(Settings):
    speed: float = Field(14.0, ge=1, le=40)
    """m/s at the start, and wherever the road allows"""
    reaction_time: float = Field(0.25, ge=0, le=1)
    """s from eyes to hands while attentive"""
    startle_time: float = Field(1.5, ge=0, le=60)
    """s from feeling the guardian act, or the kerb, to the end of a lapse"""
    steering_noise: float = Field(0.0003, ge=0, le=0.005)
    """1/m"""
    reverses: bool = False
    """Backs up from the start with the wheel straight, at 2 m/s at most, and never looks."""
    cruises: bool = False
    """Sets adaptive cruise, and then leaves the pedals alone."""
    when_steered: Literal["yields", "resists", "startles"] = "yields"
    lapses: tuple[Lapse, ...] = ()
    lane_changes: tuple[LaneChange, ...] = Field((), max_length=500)

    @model_validator(mode="after")
    def _reverse_slowly(self) -> "DriverPlan":
        if self.reverses and self.speed > 2:
            raise ValueError("a driver who reverses needs a speed of 2 m/s at most")
        return self


class Scenario(Settings):
    version: Literal[1] = 1
    description: str = ""
    duration: float = Field(60.0, gt=0, le=3600)
    """s. The drive ends earlier at the end of the road, or after a collision."""
    weather: Weather = "day"
    road: RoadPlan
    actors: tuple[ActorPlan, ...] = Field((), max_length=500)
    signals: tuple[Signal, ...] = Field((), max_length=20)
    signs: tuple[SignPlan, ...] = Field((), max_length=200)
    driver: DriverPlan = DriverPlan()

    @property
    def has_radio(self) -> bool:
        closure = self.road.town and self.road.town.closure
        return bool(closure or self.signals) or any(it.broadcasts for it in self.actors)

    @property
    def grip(self) -> float:
        """m/s^2 that the tyres can give."""
        return 2.5 if self.road.icy else 6.5 if self.weather == "rain" else 9.5


def load_scenario(name_or_path: str) -> Scenario:
    path = settings.locate("scenarios", name_or_path)
    scenario = settings.load(Scenario, path)
    if not (town := scenario.road.town):
        return scenario
    town = town.model_copy(update={"map": settings.anchored(town.map, path.parent)})
    return scenario.model_copy(update={"road": scenario.road.model_copy(update={"town": town})})
