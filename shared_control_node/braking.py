"""Guards the speed: the least braking that leaves a way to avoid a collision."""

import math
from typing import NamedTuple

from pydantic import Field

from guardian_core.car import Car
from guardian_core.numeric import Floats
from guardian_core.settings import Settings
from shared_control_node.risk import Outline, Plan, along_arc, collision_probability, gaps_ahead

HALF_LANE = 2.0  # m
BISECTIONS = 7  # to 0.1 m/s^2
RELEASE_PATIENCE = 3.0  # letting go needs this many times the room that carrying on does
EASING = 10.0  # m/s^3 at which the brake comes off


class BrakingParameters(Settings):
    accepted_risk: float = Field(0.4, gt=0, lt=1)
    """The collision probability above which a plan is unsafe."""
    reserve: float = Field(0.7, ge=0.2, le=1)
    """The share of the car's braking that plans count on."""
    response_time: float = Field(0.25, ge=0.05, le=2)
    """s until the next decision has built up braking, on top of the car's own delay."""
    gap: float = Field(1.0, ge=0, le=5)
    """m kept in front."""
    side_gap: float = Field(0.2, ge=0, le=1)
    """m kept at each side."""


class Verdict(NamedTuple):
    acceleration: float | None
    """None leaves the request alone."""
    risk: float


class BrakingGuard:
    def __init__(self, parameters: BrakingParameters, car: Car) -> None:
        self._accepted = parameters.accepted_risk
        self._hardest = -car.authority.braking
        self._reserve = self._hardest * parameters.reserve
        self._hold = parameters.response_time + car.authority.braking_delay
        front, half_width = (
            car.body.front + parameters.gap,
            car.body.width / 2 + parameters.side_gap,
        )
        self.outline = Outline(car.body.front, front, half_width)
        self._whole_lane = self.outline._replace(half_width=max(half_width, HALF_LANE))
        self._braking: float | None = None

    def risk_of_carrying_on(self, tracks: Floats, curvature: float, speed: float) -> float:
        arc = along_arc(tracks, curvature, self.outline)
        return collision_probability(arc, speed, Plan(0.0, 0.0, 0.0), self.outline)

    def clearance(self, tracks: Floats, curvature: float) -> float:
        """m from the bumper to the first thing on an arc."""
        gaps = gaps_ahead(along_arc(tracks, curvature, self.outline), self.outline)
        return float(gaps.min(initial=math.inf)) + self.outline.front - self.outline.bumper

    def check(
        self,
        tracks: Floats,
        curvature: float,
        lane: float | None,
        speed: float,
        request: float,
        dt: float,
    ) -> Verdict:
        """`curvature` is where the car is heading, and `lane` where the road leads, if known.

        What is in the car's way but clear of the whole lane is left to steering: on a bend, an arc
        a little out points at every parked car.
        """
        ways = [(curvature, self.outline), *([] if lane is None else [(lane, self._whole_lane)])]
        arcs = [(along_arc(tracks, way, outline), outline) for way, outline in ways]

        def risk(acceleration: float, hold: float = self._hold) -> float:
            stop = Plan(acceleration, hold, min(acceleration, self._reserve))
            plans = stop, Plan(acceleration, hold, acceleration)
            return min(
                collision_probability(arc, speed, it, outline)
                for arc, outline in arcs
                for it in plans
            )

        requested_risk = risk(request)
        if self._braking is None:
            safe = requested_risk <= self._accepted
        else:
            safe = risk(request, RELEASE_PATIENCE * self._hold) <= self._accepted / RELEASE_PATIENCE
        if safe:
            self._braking = None
            return Verdict(None, requested_risk)

        gentlest = min(request, 0.0)
        if self._braking is not None:
            gentlest = min(gentlest, self._braking + EASING * dt)
        enough = gentlest
        if risk(gentlest) > self._accepted:
            enough = self._hardest  # also the least harm, when nothing is safe
            for _ in range(BISECTIONS):
                middle = (enough + gentlest) / 2
                if risk(middle) > self._accepted:
                    gentlest = middle
                else:
                    enough = middle
        self._braking = min(enough, request)
        return Verdict(self._braking if self._braking < request else None, requested_risk)

    def release(self) -> None:
        self._braking = None
