"""Pass, warn, steer or brake: whichever has the greatest expected utility."""

from enum import Enum

from pydantic import Field

from guardian_core.settings import Settings


class Action(Enum):
    PASS = "pass"
    WARN = "warn"
    STEER = "steer"
    BRAKE = "brake"
    BOTH = "steer and brake"

    @property
    def steers(self) -> bool:
        return self in (Action.STEER, Action.BOTH)

    @property
    def brakes(self) -> bool:
        return self in (Action.BRAKE, Action.BOTH)


class Utilities(Settings):
    """Leaving the driver alone, with no harm done, is worth 0."""

    harm: float = Field(-100.0, lt=0)
    """Of a crash at 2.5 m/s. One at 7.5 m/s counts twice, and so on."""
    warn: float = Field(-3.0, le=0)
    """Of warning the driver."""
    steer: float = Field(-8.0, le=0)
    """Of taking the wheel."""
    per_metre: float = Field(-10.0, le=0)
    """For moving the car sideways, as well."""
    brake: float = Field(-14.0, le=0)
    """Of braking."""
    begun: float = Field(0.2, ge=0, le=1)
    """The share of an action's cost that is left once it has begun."""
    left_too_late: float = Field(0.1, ge=0, le=1)
    """The share of harm that the guardian fails to prevent, when it waits for the last moment."""
    heeded: float = Field(0.7, ge=0, le=1)
    """The share of warnings that end a lapse."""

    def cost(self, action: Action, under_way: Action) -> float:
        if action is Action.WARN:
            return self.warn * (1.0 if under_way is Action.PASS else self.begun)
        steering = action.steers * self.steer * (self.begun if under_way.steers else 1.0)
        return steering + action.brakes * self.brake * (self.begun if under_way.brakes else 1.0)
