"""Weighs what the guardian could do about one request, and finds the least that is enough."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import Field
from scipy.special import ndtri

from guardian_core.numeric import Floats
from guardian_core.settings import Settings
from shared_control_node.choice import Action, Utilities
from shared_control_node.dynamics import ACCELERATION, STEERING, Model
from shared_control_node.evidence import HORIZON
from shared_control_node.manoeuvres import CARRY_ON, SIDESTEP, Powers, manoeuvres
from shared_control_node.optimiser import GRIP_ROW, LIMIT_ROW, nearest_safe
from shared_control_node.risk import NEGLIGIBLE, Outline, Risk, Scene, assess, safest, steps_for
from shared_control_node.situation import Command

PATIENCE = 3.0  # letting go needs this many times the room that carrying on does
REACTION_TIME = 1.2  # s from a warning to the driver's response
NOTHING_SAFE = 0.5  # the chance of a collision above which a plan is not made any gentler
DESPERATION = 0.1  # of an action's cost is left then, so that any lessening of the harm is worth it
ACTIVE = 0.02  # the chance of a lapse, below which the driver has just been seen to act
TOLERANCE = 0.08  # of harm, that a gentler plan may add


class PlannerParameters(Settings):
    accepted_risk: float = Field(0.05, gt=0, lt=0.5)
    """The chance, for each track and edge, that a plan may take of coming within its gap."""
    reserve: float = Field(0.7, ge=0.2, le=1)
    """The share of the car's braking that is counted on, when deciding that it can wait."""
    response_time: float = Field(0.2, ge=0.05, le=2)
    """s for which the driver's command must leave a safe way to carry on."""
    gap: float = Field(1.0, ge=0, le=5)
    """m kept in front."""
    side_gap: float = Field(0.2, ge=0, le=1)
    """m kept beside anything."""
    people_gap: float = Field(0.5, ge=0, le=2)
    """m kept beside somebody who is walking or riding."""


class Option(NamedTuple):
    action: Action
    risk: Risk
    utility: float
    manoeuvre: Floats
    path: Floats


@dataclass(frozen=True)
class Problem:
    outline: Outline
    model: Model
    powers: Powers
    scene: Scene
    can_steer: bool
    astray: float = 0.0
    """The chance that the request leaves a road whose edge is known only from the bounds."""


class Planner:
    def __init__(self, parameters: PlannerParameters, utilities: Utilities) -> None:
        self._parameters, self._utilities = parameters, utilities
        self._sigmas = float(-ndtri(parameters.accepted_risk))
        self._per_metre = utilities.per_metre / utilities.harm

    def unchanged(self, it: Problem) -> Risk:
        """Of the request, if nobody changes it."""
        soon = it.scene._replace(future=it.scene.future[:, : steps_for(HORIZON)].copy())
        return safest(it.outline, it.model, it.powers, soon, CARRY_ON, 0.0)[2]

    def options(
        self, problem: Problem, under_way: Action, lapsing: float
    ) -> tuple[list[Option], Risk]:
        """Each action with its best plan, and the risk to a driver who has yet to notice.

        An action that cannot beat an earlier one is left out.
        """
        utilities, soon, desperate = self._utilities, self._parameters.response_time, False
        wheel, pedal = (
            soon * (PATIENCE if it else 1) for it in (under_way.steers, under_way.brakes)
        )

        active = 0 < lapsing < ACTIVE

        def cost(action: Action) -> float:
            share = DESPERATION * (action is not under_way) if desperate else 1.0
            return share * utilities.cost(action, under_way)

        def option(action: Action, steer_start: float, brake_start: float) -> Option:
            tried = manoeuvres(steer_start, brake_start, self._parameters.reserve, active)
            best, path, risk = safest(
                problem.outline,
                problem.model,
                problem.powers,
                problem.scene,
                tried,
                self._per_metre,
            )
            if problem.astray and not action.steers:
                risk = risk._replace(departure=problem.astray, harm=risk.harm + problem.astray / 4)
            utility = cost(action) + utilities.per_metre * abs(tried[best, SIDESTEP])
            return Option(action, risk, utility + utilities.harm * risk.harm, tried[best], path)

        late = option(Action.PASS, soon + REACTION_TIME, soon + REACTION_TIME)
        passing = late if late.risk.harm < NEGLIGIBLE else option(Action.PASS, wheel, pedal)
        # Acting comes before warning: only what could still wait is worth warning of.
        looming = lapsing * utilities.left_too_late * utilities.harm
        looming *= min(max(late.risk.harm - passing.risk.harm, 0.0), 1.0)
        warning = passing.utility + utilities.cost(Action.WARN, under_way)
        found = [
            passing._replace(utility=passing.utility + looming),
            passing._replace(
                action=Action.WARN, utility=warning + looming * (1 - utilities.heeded)
            ),
        ]
        desperate = passing.risk.collision > NOTHING_SAFE
        starts = {Action.STEER: (0.0, pedal), Action.BRAKE: (wheel, 0.0), Action.BOTH: (0.0, 0.0)}
        for action, (steer_start, brake_start) in starts.items():
            worthwhile = cost(action) + looming >= max(it.utility for it in found)
            if worthwhile and (problem.can_steer or not action.steers):
                acting = option(action, steer_start, brake_start)
                found.append(acting._replace(utility=acting.utility + looming))
        return found, late.risk

    def gentlest(self, it: Problem, chosen: Option) -> tuple[Command, int | str]:
        """The first command of the nearest safe plan, and the track or the words for its limit."""
        path: Floats = chosen.path
        constraint: int | str = "nothing is safe, so it does the least harm"
        if chosen.risk.collision < NOTHING_SAFE:
            arguments = it.outline, it.model, it.powers, it.scene
            solution = nearest_safe(*arguments, chosen.manoeuvre, path, self._sigmas)
            constraint = "no gentler plan was found to be safe"
            if solution and np.isfinite(solution.path).all():
                risk = assess(
                    it.outline,
                    it.model,
                    it.scene,
                    solution.path,
                    chosen.manoeuvre[SIDESTEP],
                    np.inf,
                    0,
                )
                if risk.harm < chosen.risk.harm + TOLERANCE:
                    path, binding = solution
                    words = {
                        None: "none",
                        GRIP_ROW: "grip",
                        LIMIT_ROW: "the edge of the drivable space",
                    }
                    constraint = words.get(binding, binding or 0)
        return Command(float(path[0, STEERING]), float(path[0, ACCELERATION])), constraint
