"""The decision in each mode."""

import math
from dataclasses import dataclass, field, replace

from pydantic import Field

from guardian_core import messages as msg
from guardian_core.car import Car
from guardian_core.dangers import Danger
from guardian_core.modes import Mode
from guardian_core.pursuit import preview_distance
from shared_control_node.autonomy import Autonomy, AutonomyParameters
from shared_control_node.beliefs import Beliefs, Signs
from shared_control_node.forecast import on_road
from shared_control_node.guard import ROLLING_BACK, Changes, Guard, GuardParameters, Verdict
from shared_control_node.intent import ConductWatcher
from shared_control_node.lookout import sightings
from shared_control_node.situation import Command, Situation
from shared_control_node.surroundings import gaps_ahead
from shared_control_node.warnings import WarningParameters, Warnings


class ControlParameters(GuardParameters):
    least_trust: float = Field(0.3, ge=0, le=1)
    """The steering model's trust below which it is ignored."""
    max_age: float = Field(0.35, gt=0, le=1)
    """s after which an input counts as missing."""
    autonomy: AutonomyParameters = AutonomyParameters()
    warnings: WarningParameters = WarningParameters()


@dataclass(frozen=True)
class Choice:
    autonomy: Command
    reason: str
    armed: bool = False
    verdict: Verdict = field(default_factory=Verdict)
    clearance: float = math.inf
    path_length: float = 0.0
    cruising: bool = False
    """The acceleration is adaptive cruise's own, and no intervention."""


class Controller:
    def __init__(self, parameters: ControlParameters, car: Car) -> None:
        self.beliefs = Beliefs()
        self._cars = {False: car, True: _back_to_front(car)}
        self._guards = {
            reverse: Guard(parameters, it, self.beliefs) for reverse, it in self._cars.items()
        }
        self._autonomy = Autonomy(parameters.autonomy, car.body)
        self._conduct, self._warnings = ConductWatcher(), Warnings(parameters.warnings)
        self._verdict = Verdict()
        self.warnings: list[msg.DriverWarning] = []

    def observe(self, situation: Situation, signs: Signs, camera: bool, lidar: bool) -> None:
        """Call it every `beliefs.PERIOD`, with whether each sensor has given anything usable."""
        situation, beliefs = situation.facing_travel(), self.beliefs
        guard, car = self._guards[situation.reverse], self._cars[situation.reverse]
        seen = sightings(situation, self._verdict, car)
        self.warnings = self._warnings.update(situation.time, seen)
        beliefs.road.step(signs, situation.ego.speed, situation.ego.acceleration)
        beliefs.attention.step(
            self._conduct.watch(situation, guard.concern, guard.steering, guard.overruled)
        )
        beliefs.camera.step(camera)
        beliefs.lidar.step(lidar)

    def decide(self, mode: Mode, situation: Situation) -> Choice:
        situation, grip = situation.facing_travel(), self.beliefs.road.grip
        wary = any(it.kind == Danger.REPORTED_VEHICLE for it in self.warnings)
        plan, following = self._autonomy.plan(situation, grip, wary)
        cruise = self._autonomy.cruise(situation, grip, wary) if mode is Mode.PARALLEL else None
        request = plan if mode is Mode.COMPUTER else situation.driver
        request = request if cruise is None else request._replace(acceleration=cruise)
        guard = self._guards[situation.reverse]
        self._guards[not situation.reverse].release()
        verdict = self._verdict = guard.check(situation, request, human=mode is not Mode.COMPUTER)
        curvature, acceleration = verdict.changes
        cruising = cruise is not None and acceleration is None
        blind = "rolling against the gear" * (situation.ego.speed < ROLLING_BACK)
        blind = "no tracks" if situation.tracks is None else blind
        if mode is Mode.MANUAL:
            guard.release()
            reason, verdict = "manual mode", replace(verdict, changes=Changes(), warn=False)
        elif mode is Mode.COMPUTER:
            lack = blind or ("" if following else "no trusted steering model")
            reason = _doing(verdict) or (f"stopping: {lack}" if lack else f"following {following}")
            changes = Changes(
                plan.curvature if curvature is None else curvature,
                plan.acceleration if acceleration is None else acceleration,
            )
            verdict = replace(verdict, changes=changes)
        else:
            calm = "cruising" if cruising else "the driver's command is safe"
            reason = _doing(verdict) or blind or calm
            verdict = replace(verdict, changes=Changes(curvature, cruise)) if cruising else verdict
        armed = mode is Mode.COMPUTER or (mode is Mode.PARALLEL and not blind)
        clearance = self._clearance(
            situation, request.curvature if curvature is None else curvature
        )
        # Its arc is the one that meets the lane where a driver looks, and no further.
        path_length = preview_distance(situation.ego.speed) if following else 0.0
        return Choice(plan, reason, armed, verdict, clearance, path_length, cruising)

    def _clearance(self, situation: Situation, curvature: float) -> float:
        if situation.tracks is None:
            return math.inf
        near = on_road(situation.tracks, curvature, 0.0, situation.ego.speed)
        body = self._cars[situation.reverse].body
        return min(gaps_ahead(near, body.front, body.width / 2).tolist(), default=math.inf)


def _back_to_front(car: Car) -> Car:
    body = car.body.model_copy(update={"front": car.body.rear, "rear": car.body.front})
    return car.model_copy(update={"body": body})


def _doing(verdict: Verdict) -> str:
    curvature, acceleration = verdict.changes
    doing = {"steering": curvature is not None, "braking": acceleration is not None}
    what = " and ".join(name for name, is_so in doing.items() if is_so)
    if not verdict.audit or not (what or verdict.warn):
        return ""
    hazard = verdict.audit.hazard.partition(",")[0]
    return f"{what or 'warning'}: {hazard}" if hazard else "handing back"
