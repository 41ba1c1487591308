"""The decision in each mode."""

import math
from dataclasses import dataclass, field, replace

from pydantic import Field

from guardian_core.car import Car
from guardian_core.modes import Mode
from guardian_core.pursuit import preview_distance
from shared_control_node.autonomy import Autonomy, AutonomyParameters
from shared_control_node.beliefs import Beliefs, Signs
from shared_control_node.forecast import on_road
from shared_control_node.guard import Changes, Guard, GuardParameters, Verdict
from shared_control_node.intent import ConductWatcher
from shared_control_node.situation import Command, Situation
from shared_control_node.surroundings import gaps_ahead


class ControlParameters(GuardParameters):
    least_trust: float = Field(0.3, ge=0, le=1)
    """The steering model's trust below which it is ignored."""
    max_age: float = Field(0.35, gt=0, le=1)
    """s after which an input counts as missing."""
    autonomy: AutonomyParameters = AutonomyParameters()


@dataclass(frozen=True)
class Choice:
    autonomy: Command
    reason: str
    armed: bool = False
    verdict: Verdict = field(default_factory=Verdict)
    clearance: float = math.inf
    path_length: float = 0.0


class Controller:
    def __init__(self, parameters: ControlParameters, car: Car) -> None:
        self.beliefs, self._body = Beliefs(), car.body
        self._guard = Guard(parameters, car, self.beliefs)
        self._autonomy = Autonomy(parameters.autonomy, car.body)
        self._conduct = ConductWatcher()

    def observe(self, situation: Situation, signs: Signs, camera: bool, lidar: bool) -> None:
        """Call it every `beliefs.PERIOD`, with whether each sensor has given anything usable."""
        beliefs, guard = self.beliefs, self._guard
        beliefs.road.step(signs, situation.ego.speed, situation.ego.acceleration)
        beliefs.attention.step(
            self._conduct.watch(situation, guard.concern, guard.steering, guard.overruled)
        )
        beliefs.camera.step(camera)
        beliefs.lidar.step(lidar)

    def decide(self, mode: Mode, situation: Situation) -> Choice:
        plan, following = self._autonomy.plan(situation, self.beliefs.road.grip)
        request = plan if mode is Mode.COMPUTER else situation.driver
        verdict = self._guard.check(situation, request, human=mode is not Mode.COMPUTER)
        curvature, acceleration = verdict.changes
        blind = "no tracks" if situation.tracks is None else ""
        if mode is Mode.MANUAL:
            self._guard.release()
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
            reason = _doing(verdict) or blind or "the driver's command is safe"
        armed = mode is Mode.COMPUTER or (mode is Mode.PARALLEL and not blind)
        clearance = self._clearance(
            situation, request.curvature if curvature is None else curvature
        )
        # Its arc is the one that meets the lane where a driver looks, and no further.
        path_length = preview_distance(situation.ego.speed) if following else 0.0
        return Choice(plan, reason, armed, verdict, clearance, path_length)

    def _clearance(self, situation: Situation, curvature: float) -> float:
        if situation.tracks is None:
            return math.inf
        near = on_road(situation.tracks, curvature, 0.0, situation.ego.speed)
        return min(
            gaps_ahead(near, self._body.front, self._body.width / 2).tolist(), default=math.inf
        )


def _doing(verdict: Verdict) -> str:
    curvature, acceleration = verdict.changes
    doing = {"steering": curvature is not None, "braking": acceleration is not None}
    what = " and ".join(name for name, is_so in doing.items() if is_so)
    if not verdict.audit or not (what or verdict.warn):
        return ""
    hazard = verdict.audit.hazard.partition(",")[0]
    return f"{what or 'warning'}: {hazard}" if hazard else "handing back"
