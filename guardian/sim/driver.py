"""A person at the wheel, who is sometimes not looking.

Their arms are a spring towards the angle that they want, so they feel the guardian's steering and
it feels theirs.
"""

import math
from collections import deque

import numpy as np

from guardian.sim.habits import SpeedProfile, Wander, follow_lane
from guardian.sim.plant import Plant, centring
from guardian.sim.scenario import DriverPlan, Lapse
from guardian.sim.world import World
from guardian_core.numeric import clamp
from guardian_core.pursuit import preview_distance
from vehicle_node.description import Vehicle

RELAXED_ARMS, TENSE_ARMS = 4.0, 16.0  # N m/rad
FELT_ANGLE = 0.08  # rad between the wheel and where they want it
FELT_BRAKING = 2.0  # m/s^2 more than they asked for
JERK_ANGLE, JERK_TIME = 0.5, 0.4  # rad and s of a startled pull against the wheel
HAND_LAG = 0.12  # s
SPEED_GAIN = 0.8  # 1/s
HARDEST_BRAKING = 8.0  # m/s^2
STOPPING_GAP = 3.0  # m
NUDGE_TIME = 1.0  # s
SIGNAL_LEAD = 20.0  # m before a lane change
LANE_MARGIN = 0.5  # m beside the car within which something is in the way


class Driver:
    def __init__(
        self,
        plan: DriverPlan,
        vehicle: Vehicle,
        world: World,
        period: float,
        rng: np.random.Generator,
    ) -> None:
        """`think` is to be called every `period` seconds."""
        self._plan, self._world, self._period = plan, world, period
        self._car, self._controls = vehicle.car, vehicle.controls
        self._speeds = SpeedProfile(world.road, plan.speed)
        self._noise = Wander(plan.steering_noise, 1.0, rng)
        delay = round(plan.reaction_time / period) + 1
        self._nerves = deque([(0.0, 0.0)] * delay, maxlen=delay)
        backing = Lapse.model_construct(start=-math.inf, end=math.inf)
        self._lapses = [backing] if plan.reverses else list(plan.lapses)
        self._held: tuple[float, float] | None = None
        self._alarmed_for: float | None = None
        self._arms, self._jerk, self._jerk_left = RELAXED_ARMS, 0.0, 0.0
        self._angle = self._lapsed_for = 0.0
        self.acceleration = 0.0
        self.signal = 0

    @property
    def attentive(self) -> bool:
        return self._held is None

    def torque(self, plant: Plant) -> float:
        wanted = self._angle + (self._jerk if self._jerk_left > 0 else 0.0)
        return centring(plant.speed) * wanted + self._arms * (wanted - plant.wheel_angle)

    def think(self, plant: Plant, along: float, off_road: bool) -> None:
        self._jerk_left -= self._period
        lapse = next((it for it in self._lapses if it.start <= along < it.end), None)
        if lapse is None:
            self._held, self._alarmed_for, self._arms = None, None, RELAXED_ARMS
            self._lapsed_for = 0.0
            self._nerves.append(self._look(plant, along))
        else:
            self._nerves.append(self._carry_on(plant, lapse))
            self._feel(plant, lapse, off_road)
        self.signal = int(np.sign(lapse.drift)) if lapse and lapse.signals else self._signal(along)
        angle, self.acceleration = self._nerves[0]
        angle += self._car.steering.wheel_angle(self._noise.step(self._period))
        self._angle += (angle - self._angle) * min(self._period / HAND_LAG, 1.0)

    def _carry_on(self, plant: Plant, lapse: Lapse) -> tuple[float, float]:
        self._held = angle, speed = self._held or (self._angle, plant.speed)
        self._lapsed_for += self._period
        if lapse.drift and self._lapsed_for < NUDGE_TIME + self._period / 2:
            angle += self._car.steering.wheel_angle(lapse.drift / (speed**2 * NUDGE_TIME))
        if lapse.accelerator is not None:
            return angle, self._controls.acceleration(lapse.accelerator, 0.0)
        return angle, clamp(SPEED_GAIN * (speed - plant.speed), -0.5, 1.0)

    def _offset(self, along: float) -> float:
        """Where they mean to be, m left of the lane's middle."""
        offset = 0.0
        for it in self._plan.lane_changes:
            if along > it.at:
                done = min((along - it.at) / it.length, 1.0)
                offset += (it.offset - offset) * (1 - math.cos(math.pi * done)) / 2
        return offset

    def _signal(self, along: float) -> int:
        for it in self._plan.lane_changes:
            if it.signals and -SIGNAL_LEAD < along - it.at < it.length:
                return 1 if it.offset > self._offset(it.at) else -1
        return 0

    def _feel(self, plant: Plant, lapse: Lapse, off_road: bool) -> None:
        pull = plant.wheel_angle - self._angle
        steered = abs(pull) > FELT_ANGLE
        if steered and self._plan.when_steered == "resists":
            self._arms = TENSE_ARMS
        if self._plan.reverses:
            return
        if self._alarmed_for is not None:
            self._alarmed_for += self._period
            if self._alarmed_for >= self._plan.startle_time:
                self._lapses.remove(lapse)
        elif steered or off_road or plant.acceleration < self.acceleration - FELT_BRAKING:
            self._alarmed_for = 0.0
            if steered and self._plan.when_steered == "startles":
                self._jerk, self._jerk_left = -math.copysign(JERK_ANGLE, pull), JERK_TIME

    def _look(self, plant: Plant, along: float) -> tuple[float, float]:
        """The wheel angle and acceleration for where the car will be when the hands act."""
        lead = self._plan.reaction_time + HAND_LAG
        distance, turn = plant.speed * lead, plant.yaw_rate * lead
        pose = plant.pose.ahead(distance, distance * turn / 2, turn)
        left = self._offset(along + distance + preview_distance(plant.speed))
        curvature = follow_lane(self._world.road, pose, along + distance, plant.speed, left)
        wanted = self._speeds.at(along + plant.speed / SPEED_GAIN)
        acceleration = min(
            SPEED_GAIN * (wanted - plant.speed), self._yielding(plant.speed, along + distance)
        )
        return self._car.steering.wheel_angle(curvature), clamp(acceleration, -HARDEST_BRAKING, 1.5)

    def _yielding(self, speed: float, along: float) -> float:
        """The most acceleration that keeps clear of whoever is, or is about to be, in the lane."""
        most = math.inf
        for actor in self._world.actors:
            gap = actor.along - along - self._car.body.front - actor.size[0] / 2
            if not -2 < gap < 100:
                continue
            onwards = actor.speed * math.cos(actor.heading)
            meeting = gap / max(speed - onwards, 1)
            soon = actor.offset + actor.speed * math.sin(actor.heading) * min(meeting, 4)
            own = self._offset(actor.along + onwards * meeting)
            nearest = clamp(own, min(actor.offset, soon), max(actor.offset, soon)) - own
            if abs(nearest) < (self._car.body.width + actor.size[1]) / 2 + LANE_MARGIN:
                closing = speed - max(onwards, 0.0)
                wanted_gap = STOPPING_GAP + speed * max(1.2 + closing / 4, 0.0)
                most = min(most, 1.5 * (1 - (wanted_gap / max(gap, 0.1)) ** 2))
        return most
