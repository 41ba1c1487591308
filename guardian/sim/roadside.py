"""What the car's radio hears: other cars, traffic signals and a closure."""

from collections.abc import Iterator

import numpy as np

from guardian.sim.habits import Wander
from guardian.sim.path import Pose
from guardian.sim.scenario import Scenario
from guardian.sim.world import World
from guardian_core.geodesy import Place
from routing_node.v2x.encoding import encode
from routing_node.v2x.reports import Approach, Hazard, Layout, Phases, Report, Vehicle

RATE = 10  # Hz; layouts and hazards are sent once a second
LOST = 0.1  # of the packets
SIGMA, DRIFT_TIME = 1.0, 30.0  # m and s, of another car's GNSS
FIRST_STATION = 100


class Roadside:
    def __init__(self, scenario: Scenario, world: World, rng: np.random.Generator) -> None:
        self._scenario, self._world, self._rng = scenario, world, rng
        self._senders = [it for it in world.actors if it.plan.broadcasts]
        self._errors = [[Wander(SIGMA, DRIFT_TIME, rng) for _ in "xy"] for _ in self._senders]
        self._calls = 0

    def packets(self, now: float, elapsed: float, along: float) -> list[bytes]:
        reports = list(self._reports(now, elapsed, along, self._calls % RATE == 0))
        self._calls += 1
        return [encode(it) for it in reports if self._rng.random() > LOST]

    def _reports(self, now: float, elapsed: float, along: float, slow: bool) -> Iterator[Report]:
        road, town = self._world.road, self._scenario.road.town
        for number, (it, errors) in enumerate(zip(self._senders, self._errors, strict=True)):
            bumper = self._place(it.pose.ahead(it.size[0] / 2))
            bumper = bumper.moved(*(error.step(1 / RATE) for error in errors))
            yield Vehicle(
                FIRST_STATION + number, now, bumper, SIGMA, it.pose.yaw, it.speed, *it.size
            )
        for number, signal in enumerate(self._scenario.signals):
            yield Phases(number, now, {1: elapsed >= signal.red_until})
            line, upstream = (self._place(road.lane_pose(signal.at - back)) for back in (0, 15))
            yield from [Layout(number, (Approach(line, upstream, (1,)),))] * slow
        if slow and town and town.closure and along >= town.closure.heard_at:
            yield Hazard(FIRST_STATION - 1, 0, now, Place(*town.closure.place), 600.0, True)

    def _place(self, pose: Pose) -> Place:
        return self._world.road.origin.moved(pose.x, pose.y)
