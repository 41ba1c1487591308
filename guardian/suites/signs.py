"""What the stack makes of a scenario's signs."""

from collections.abc import Callable
from typing import Any

from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.sim.scenario import Scenario
from guardian.suites.harness import simulated
from guardian_core import topics
from guardian_core.topics import Topic

OTHERS = "no_entry", "no_parking", "no_vehicles", "weight_limit", "red_disc"


def advice(scenario: Scenario, seed: int) -> list[tuple[float, float, float]]:
    """For each message: the car's true x, the limit in km/h, and the stop distance."""
    rows = []
    config = load_config(rig="sharp", vision={"signs": True})
    with simulated(config, Simulation(scenario, seed)) as (runner, simulator):

        def listen(topic: Topic[Any], it: Any, deliver: Callable[[Any], None]) -> None:
            if topic is topics.SIGNS:
                rows.append(
                    (simulator.plant.pose.x, round(3.6 * it.speed_limit, 6), it.stop_distance)
                )
            deliver(it)

        runner.intercept = listen
        runner.run()
    return rows
