"""Everything outside the car."""

import numpy as np

from guardian.sim.actors import Actor
from guardian.sim.ground import Ground
from guardian.sim.raycast import BOX_COLUMNS
from guardian.sim.road import Road
from guardian.sim.scenario import Scenario
from guardian.sim.scenery import plant_scenery
from guardian.sim.signs import Sign
from guardian_core.numeric import Floats

SIGHT = 150.0  # m: nothing further away is drawn


class World:
    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        self.road = Road(scenario.road)
        self.ground = Ground(self.road)
        self.signs = [Sign.beside(self.road, plan) for plan in scenario.signs]
        self.scenery = np.vstack([plant_scenery(self.road, rng), *(it.post() for it in self.signs)])
        self.actors = [Actor(plan, self.road, rng) for plan in scenario.actors]
        for actor in self.actors:
            self.scenery = self.scenery[~actor.would_pass_through(self.scenery)]

    def step(self, dt: float, car_along: float) -> None:
        for actor in self.actors:
            actor.step(dt, car_along)

    def look_from(self, x: float, y: float) -> Floats:
        """Brings the ground up to date, and returns the boxes in sight."""
        self.ground.follow(x, y)
        moving = np.reshape([box for it in self.actors for box in it.boxes()], (-1, BOX_COLUMNS))
        boxes = np.vstack([moving, self.scenery])
        return boxes[np.hypot(boxes[:, 0] - x, boxes[:, 1] - y) < SIGHT]
