"""Fills the caches of compiled kernels."""

from guardian.config import load_config
from guardian.sim.node import Simulation
from guardian.sim.scenario import load_scenario
from guardian.suites.harness import simulated

if __name__ == "__main__":
    with simulated(load_config(), Simulation(load_scenario("stopped_car"))) as (runner, _):
        runner.run(until=1)
