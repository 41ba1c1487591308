"""The decision in each mode."""

import math
from dataclasses import dataclass, replace

from pydantic import Field

from guardian_core.car import Car
from guardian_core.modes import Mode
from guardian_core.pursuit import preview_distance
from guardian_core.settings import Settings
from shared_control_node.autonomy import Autonomy, AutonomyParameters
from shared_control_node.braking import BrakingGuard, BrakingParameters, Verdict
from shared_control_node.situation import Command, Situation
from shared_control_node.steering import Correction, SteeringGuard, SteeringParameters

WORSE = 0.1  # more collision probability than this, and a correction is not worth making


class ControlParameters(Settings):
    least_trust: float = Field(0.3, ge=0, le=1)
    """The steering model's trust below which it is ignored."""
    max_age: float = Field(0.35, gt=0, le=1)
    """s after which an input counts as missing."""
    steering: SteeringParameters = SteeringParameters()
    braking: BrakingParameters = BrakingParameters()
    autonomy: AutonomyParameters = AutonomyParameters()


@dataclass(frozen=True)
class Choice:
    autonomy: Command
    reason: str
    armed: bool = False
    steering: Correction = Correction(None)  # noqa: RUF009 - a tuple, so not shared state
    acceleration: float | None = None
    """None leaves it to the driver."""
    risk: float = math.nan
    clearance: float = math.inf
    path_length: float = 0.0


class Controller:
    def __init__(self, parameters: ControlParameters, car: Car) -> None:
        self._steering = SteeringGuard(parameters.steering, car.body)
        self._braking = BrakingGuard(parameters.braking, car)
        self._autonomy = Autonomy(parameters.autonomy, self._braking.outline)
        self._time = math.inf

    def decide(self, mode: Mode, situation: Situation) -> Choice:
        dt, self._time = max(situation.time - self._time, 0.0), situation.time
        choice = self._choose(mode, situation, self._autonomy.plan(situation), dt)
        clearance = math.inf
        if situation.tracks is not None:
            curvature = choice.steering.curvature or situation.driver.curvature
            clearance = self._braking.clearance(situation.tracks, curvature)
        # The network's arc is the one that meets the lane where a driver looks, and no further.
        path_length = preview_distance(situation.speed) if situation.modes else 0.0
        return replace(choice, clearance=clearance, path_length=path_length)

    def _choose(self, mode: Mode, situation: Situation, plan: Command, dt: float) -> Choice:
        if mode is Mode.PARALLEL:
            return self._guard(situation, plan, dt)
        self._steering.release()
        if mode is Mode.COMPUTER:
            return self._drive(situation, plan, dt)
        self._braking.release()
        return Choice(plan, "manual mode")

    def _guard(self, situation: Situation, plan: Command, dt: float) -> Choice:
        driver, tracks = situation.driver, situation.tracks
        correction = self._steering.check(situation)
        if correction.curvature is not None and tracks is not None:
            theirs, ours = (
                self._braking.risk_of_carrying_on(tracks, curvature, situation.speed)
                for curvature in (driver.curvature, correction.curvature)
            )
            if ours > theirs + WORSE:  # the driver is swerving round something
                self._steering.release()
                correction = Correction(None)

        curvature = driver.curvature if correction.curvature is None else correction.curvature
        lane = situation.nearest_mode(driver.curvature)
        verdict = self._check_speed(
            situation, Command(curvature, driver.acceleration), lane.mean if lane else None, dt
        )

        actions = {
            "steering: outside the bounds of every manoeuvre": correction.curvature is not None,
            "braking: a collision is likely": verdict.acceleration is not None,
        }
        gaps = {
            "no trusted steering model": not situation.modes,
            "no tracks": tracks is None,
        }
        reason = _those(actions) or _those(gaps) or "the driver's command is safe"
        armed = tracks is not None or self._steering.can_act(situation)
        return Choice(plan, reason, armed, correction, *verdict)

    def _drive(self, situation: Situation, plan: Command, dt: float) -> Choice:
        verdict = self._check_speed(situation, plan, None, dt)
        troubles = {
            "braking: a collision is likely": verdict.acceleration is not None,
            "stopping: no trusted steering model": not situation.modes,
            "stopping: no tracks": situation.tracks is None,
        }
        acceleration = plan.acceleration if verdict.acceleration is None else verdict.acceleration
        reason = _those(troubles) or "following the lane"
        return Choice(plan, reason, True, Correction(plan.curvature), acceleration, verdict.risk)

    def _check_speed(
        self, situation: Situation, request: Command, lane: float | None, dt: float
    ) -> Verdict:
        if situation.tracks is None or situation.speed < -0.1:  # only what is ahead is guarded
            self._braking.release()
            return Verdict(None, math.nan)
        speed = max(situation.speed, 0.0)
        return self._braking.check(
            situation.tracks, request.curvature, lane, speed, request.acceleration, dt
        )


def _those(statements: dict[str, bool]) -> str:
    return "; ".join(statement for statement, holds in statements.items() if holds)
