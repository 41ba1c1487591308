"""How much to believe a collision that the tracks show: Bayes' rule, for the conditions."""

from typing import NamedTuple

from pydantic import Field

from guardian_core.probability import bayes
from guardian_core.settings import Settings
from shared_control_node.beliefs import Beliefs

HORIZON = 1.5  # s
MOST_OCCLUDERS = 2


class DetectorParameters(Settings):
    """`guardian scenarios hazards` measures the first four, on ticks with a hazard in view."""

    hit_rate: float = Field(0.85, gt=0, lt=1)
    """The share of coming collisions that the tracks show."""
    false_alarm_rate: float = Field(0.025, gt=0, lt=1)
    """The share of safe moments at which they show one."""
    prior_attending: float = Field(0.005, gt=0, lt=1)
    """The chance of a collision with a driver who is attending."""
    prior_lapsing: float = Field(0.65, gt=0, lt=1)
    """And with one who is not."""
    slippery_odds: float = Field(1.5, ge=1, le=100)
    """By which a wet or icy road multiplies the odds of a collision."""
    occluder_odds: float = Field(1.5, ge=1, le=100)
    """Likewise for each thing by the path that could hide somebody, up to two."""
    failing_false_alarm_rate: float = Field(0.1, gt=0, lt=1)
    """With a lidar that is failing."""


class Detector(NamedTuple):
    prior: float
    hit_rate: float
    false_alarm_rate: float

    @classmethod
    def given(cls, it: DetectorParameters, beliefs: Beliefs, occluders: int) -> "Detector":
        lapsing, sound = beliefs.attention.lapsing, beliefs.lidar.sound
        prior = it.prior_attending + lapsing * (it.prior_lapsing - it.prior_attending)
        odds = it.slippery_odds ** (beliefs.road.wet + beliefs.road.icy)
        odds *= it.occluder_odds ** min(occluders, MOST_OCCLUDERS)
        false_alarms = sound * it.false_alarm_rate + (1 - sound) * it.failing_false_alarm_rate
        return cls(bayes(prior, odds), it.hit_rate, false_alarms)

    def posterior(self, evidence: float) -> float:
        """`evidence` is the probability that there is an alarm, so both cases are weighed by it."""
        alarmed = bayes(self.prior, self.hit_rate / self.false_alarm_rate)
        quiet = bayes(self.prior, (1 - self.hit_rate) / (1 - self.false_alarm_rate))
        return quiet + evidence * (alarmed - quiet)

    @property
    def credence(self) -> float:
        """What an alarm adds."""
        return self.posterior(1.0) - self.posterior(0.0)
