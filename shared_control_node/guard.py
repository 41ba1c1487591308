"""Guards one command at a time: leaves it alone, or changes it by the least that is safe."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from pydantic import Field

from guardian_core import messages as msg
from guardian_core.car import Car
from guardian_core.numeric import Floats, clamp
from guardian_core.settings import Settings
from shared_control_node import forecast as fc
from shared_control_node import surroundings
from shared_control_node.beliefs import Beliefs
from shared_control_node.choice import Action, Utilities
from shared_control_node.dynamics import CRAWL
from shared_control_node.evidence import Detector, DetectorParameters
from shared_control_node.intent import Bounds, BoundsParameters, Concern, intervention_bounds
from shared_control_node.planner import Planner, PlannerParameters, Problem
from shared_control_node.risk import NO_CULPRIT, Outline, Risk, Scene
from shared_control_node.road import LEFT, RIGHT
from shared_control_node.situation import PARKING_SPEED, Command, Situation

STEERING_EASE, BRAKING_EASE = 5.0, 12.0  # m/s^3 at which each axis goes back to the driver
LONGEST_EASE = 0.15  # s: a time constant, since steering that lingers turns the car on
ANSWERABLE_TIME = 3.0  # s after steering, in which it answers for where the car goes
UNSEEN_TIME = 1.0  # s with no boundary on a side, before the bounds stand in for one
CALM_TIME = 1.0  # s that must pass with nothing amiss, before it steers an overruling driver again
ROLLING_BACK = -0.1  # m/s; only what is ahead is guarded
PARKING_GAP = 0.25  # m, where there are sensors to measure it
ALARMING = 0.5  # the chance of a collision that a driver who is attending would be answering


class GuardParameters(Settings):
    slowest_steering: float = Field(3.0, ge=1, le=20)
    """m/s below which the driver is manoeuvring, and keeps the wheel."""
    bounds: BoundsParameters = BoundsParameters()
    planner: PlannerParameters = PlannerParameters()
    detector: DetectorParameters = DetectorParameters()
    utilities: Utilities = Utilities()


class Changes(NamedTuple):
    """None leaves an axis as it was asked for."""

    curvature: float | None = None
    acceleration: float | None = None


class Looming(NamedTuple):
    """A collision that a driver who has yet to notice it could not easily avoid."""

    probability: float = 0.0
    track: Floats | None = None


@dataclass(frozen=True)
class Verdict:
    changes: Changes = field(default_factory=Changes)
    warn: bool = False
    bounds: Bounds = field(default_factory=Bounds)
    collision_probability: float = math.nan
    audit: msg.Audit | None = None
    looming: Looming = field(default_factory=Looming)


class Guard:
    def __init__(self, parameters: GuardParameters, car: Car, beliefs: Beliefs) -> None:
        self._parameters, self._car, self._beliefs = parameters, car, beliefs
        self._planner = Planner(parameters.planner, parameters.utilities)
        self._time = self._calm_from = self._steered_at = -math.inf
        self._seen_at = {LEFT: -math.inf, RIGHT: -math.inf}
        self._action, self._changes = Action.PASS, Changes()
        self._parking = False
        self.concern = Concern()
        self.overruled = False
        """The driver has taken the wheel from it by force, and has not been on course since."""

    @property
    def steering(self) -> bool:
        return self._changes.curvature is not None

    def release(self) -> None:
        self._action, self._changes = Action.PASS, Changes()

    def check(self, situation: Situation, request: Command, human: bool) -> Verdict:
        """A request that is not `human` is the stack's own, which means wherever it steers."""
        dt, self._time = clamp(situation.time - self._time, 0.0, 0.1), situation.time
        if situation.ego.speed < ROLLING_BACK:
            self.release()
            return Verdict()
        if not self._action.brakes:  # a stop that began at speed keeps its wider gap
            self._parking = bool(situation.parking) and situation.ego.speed < PARKING_SPEED
        lapsing = self._beliefs.attention.lapsing if human else 0.0
        bounds = self._bounds(situation, request) if human else Bounds()
        straying = self._straying(situation, request, bounds)
        problem, detector, occluders = self._set_out(situation, request, bounds, straying, lapsing)
        unchanged = self._planner.unchanged(problem)
        self._watch(situation, Concern(bool(straying), unchanged.collision > ALARMING))

        options, late = self._planner.options(problem, self._action, lapsing)
        chosen = max(options, key=lambda it: (it.utility, it.action is self._action))
        self._action, wanted, constraint = chosen.action, Changes(), ""
        if chosen.action.steers or chosen.action.brakes:
            command, limit = self._planner.gentlest(problem, chosen)
            constraint = limit if isinstance(limit, str) else _name(problem.scene.tracks[limit])
            if problem.astray and chosen.action.steers:
                lower, upper, _ = bounds.narrowed()
                command = command._replace(curvature=clamp(command.curvature, lower, upper))
                constraint = "the learned steering bounds"
            wanted = Changes(
                command.curvature if chosen.action.steers else None,
                command.acceleration if chosen.action.brakes else None,
            )
        self._changes = self._eased(wanted, request, situation, dt)

        beliefs = self._beliefs
        audit = msg.Audit(
            prior=detector.prior,
            evidence=unchanged.collision,
            hit_rate=detector.hit_rate,
            false_alarm_rate=detector.false_alarm_rate,
            lapsing=lapsing,
            wet=beliefs.road.wet,
            icy=beliefs.road.icy,
            grip=beliefs.road.grip,
            camera_health=beliefs.camera.sound,
            lidar_health=beliefs.lidar.sound,
            occluders=min(occluders, 255),
            can_steer=problem.can_steer,
            options=[msg.Option(it.action.value, *it.risk[:3], it.utility) for it in options],
            action=chosen.action.value,
            hazard=_hazard(problem, options[0].risk, unchanged)
            * (chosen.action is not Action.PASS),
            constraint=constraint,
        )
        blind = situation.tracks is None
        probability = math.nan if blind else detector.posterior(unchanged.collision)
        culprit = None if late.culprit == NO_CULPRIT else problem.scene.tracks[late.culprit]
        looming, warn = Looming(late.collision, culprit), chosen.action is Action.WARN
        return Verdict(self._changes, warn, bounds, probability, audit, looming)

    def _bounds(self, situation: Situation, request: Command) -> Bounds:
        if not (mode := situation.nearest_mode(request.curvature)):
            return Bounds()
        health, speed = self._beliefs.camera.sound, situation.ego.speed
        return intervention_bounds(mode, situation.doubt, speed, health, self._parameters.bounds)

    def _set_out(
        self, situation: Situation, request: Command, bounds: Bounds, straying: int, lapsing: float
    ) -> tuple[Problem, Detector, int]:
        parameters, car, beliefs, ego = self._parameters, self._car, self._beliefs, situation.ego
        for limit in situation.road.limits if situation.road else ():
            self._seen_at[limit.side] = situation.time
        astray = self._unbounded(situation, straying)
        road = (not astray and situation.road) or surroundings.implied_road(situation, bounds)
        model = surroundings.car_on(road, situation, car, beliefs.road.grip)
        powers = surroundings.powers_over(request, car, model)
        seen = fc.track_rows([]) if situation.tracks is None else situation.tracks
        tracks = fc.on_road(fc.hypotheses(seen), road.curvature, road.heading, ego.speed)
        steps = surroundings.steps_to_stop(model, powers, parameters.planner.reserve)
        occluders = surroundings.count_occluders(tracks, 2 * ego.speed + 2 * car.body.front)
        detector = Detector.given(parameters.detector, beliefs, occluders)
        self._steered_at = situation.time if self.steering else self._steered_at
        answerable = situation.time - self._steered_at < ANSWERABLE_TIME and not self.overruled
        limits = surroundings.limit_rows(
            road, situation, straying, lapsing, car.body.width / 2, answerable
        )
        scene = Scene(
            tracks, fc.forecast(tracks, steps, ego.speed_sigma), limits, detector.credence
        )
        # It steers only where it knows the road, and can see what it would be steering into.
        can_steer = bool(road.limits or astray) and situation.tracks is not None
        can_steer &= situation.may_steer and not self.overruled
        can_steer &= ego.speed >= parameters.slowest_steering
        problem = Problem(self._outline(), model, powers, scene, can_steer, lapsing * astray)
        return problem, detector, occluders

    def _straying(self, situation: Situation, request: Command, bounds: Bounds) -> int:
        """The side to which the request is outside the bounds, with no reason for it in sight."""
        if self.steering:  # it lets go inside narrower bounds, and so never dithers
            bounds = bounds.narrowed()
        side = bounds.side_exceeded(request.curvature)
        if not side or situation.signal == side:
            return 0
        road = situation.road or surroundings.implied_road(situation, bounds)
        return 0 if surroundings.is_going_round(situation, road, side) else side

    def _unbounded(self, situation: Situation, side: int) -> bool:
        """Whether only the learned bounds can tell where the road ends on that side."""
        unseen = bool(side) and situation.time - self._seen_at[side] > UNSEEN_TIME
        return unseen and situation.ego.speed <= self._parameters.bounds.fastest

    def _outline(self) -> Outline:
        body, it = self._car.body, self._parameters.planner
        wider = 2 - self._beliefs.lidar.sound
        shape = body.front, body.rear, body.width / 2, self._car.steering.wheelbase
        gap = min(it.gap, PARKING_GAP) if self._parking else it.gap
        return Outline(
            *shape, wider * gap, wider * it.side_gap, wider * it.people_gap, it.accepted_risk
        )

    def _watch(self, situation: Situation, concern: Concern) -> None:
        self.concern = concern
        self.overruled |= self.steering and not situation.may_steer
        if any(concern) or not situation.may_steer:
            self._calm_from = situation.time
        self.overruled &= situation.time - self._calm_from < CALM_TIME

    def _eased(self, wanted: Changes, request: Command, situation: Situation, dt: float) -> Changes:
        """Takes hold at once, and lets go gradually."""
        (curvature, acceleration), (steered, braked) = wanted, self._changes
        if curvature is None and steered is not None and situation.may_steer:
            step = STEERING_EASE * dt / max(situation.ego.speed, CRAWL) ** 2
            step = max(step, abs(steered - request.curvature) * dt / LONGEST_EASE)
            eased = clamp(request.curvature, steered - step, steered + step)
            curvature = None if eased == request.curvature else eased
        if braked is not None:
            asked = request.acceleration if acceleration is None else acceleration
            acceleration = min(asked, braked + BRAKING_EASE * dt)
        if acceleration is not None:
            acceleration = max(acceleration, -self._car.authority.braking)
            acceleration = acceleration if acceleration < request.acceleration else None
        return Changes(curvature, acceleration)


def _hazard(problem: Problem, *risks: Risk) -> str:
    if problem.astray:
        return "steering outside the learned bounds"
    for risk in risks:
        if risk.culprit != NO_CULPRIT:
            return _name(problem.scene.tracks[risk.culprit])
        if risk.departure > 0.01:
            return "the edge of the drivable space"
    return "a near miss"


def _name(track: Floats) -> str:
    """As it lies on the road."""
    what = f"track {track[fc.ID]:.0f}" if track[fc.ID] else "a structure"
    ahead = f"{abs(track[fc.X]):.1f} m {'ahead' if track[fc.X] > 0 else 'behind'}"
    side = f"{abs(track[fc.Y]):.1f} m {'left' if track[fc.Y] > 0 else 'right'}"
    return f"{what}, {ahead} and {side}, at {np.hypot(track[fc.VX], track[fc.VY]):.1f} m/s"
