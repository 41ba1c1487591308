"""Runs cases on every core, each in a folder that is thrown away."""

import random
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar, cast

from guardian.config import Config, load_config
from guardian.lockstep import Lockstep
from guardian.outputs import progress
from guardian.runs import SIMULATION_START, execute, simulation_plan
from guardian.sim.node import Simulation, SimulatorNode
from guardian.sim.truth import Truth
from guardian.workers import Workers
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.topics import Topic

Case = TypeVar("Case")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome:
    name: str
    failures: list[str]
    """Empty for a pass."""
    measured: Mapping[str, Any]

    @classmethod
    def of(cls, name: str, checks: Mapping[str, object], measured: Mapping[str, Any]) -> "Outcome":
        """`checks` has each way to fail, and whether it happened."""
        return cls(name, [failure for failure, happened in checks.items() if happened], measured)


@dataclass(frozen=True)
class Findings:
    outcomes: list[Outcome]
    totals: Mapping[str, object] = field(default_factory=dict)
    missed: Sequence[str] = ()
    """Targets for the suite as a whole."""


@dataclass(frozen=True)
class Drive:
    truth: Truth
    decisions: list[msg.Decision]

    @classmethod
    def of(cls, config: Config, simulation: Simulation, **changes: Any) -> "Drive":
        decisions: list[msg.Decision] = []

        def listen(topic: Topic[Any], message: Any, deliver: Callable[[Any], None]) -> None:
            if topic is topics.DECISION:
                decisions.append(message)
            deliver(message)

        with simulated(config, simulation, **changes) as (runner, simulator):
            runner.intercept = listen
            runner.run()
            return cls(simulator.truth(), decisions)


def driven_live(config: Config, simulation: Simulation) -> Truth:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder) / "run"
        execute(simulation_plan(config, simulation, run), live=True)
        truth = Truth.load(run)
    assert truth
    return truth


def unassisted(simulation: Simulation, vehicle: str = "research") -> Truth:
    """The driver alone, in a car with no sensors, which is much quicker to simulate."""
    config = load_config(mode="manual", vehicle=vehicle, rig={})
    with tempfile.TemporaryDirectory() as folder:
        plan = replace(simulation_plan(config, simulation, Path(folder)), stack=False)
        with Lockstep(plan, SIMULATION_START, recording=False) as runner:
            runner.run()
            return cast(SimulatorNode, runner.nodes["simulator"]).truth()


@contextmanager
def simulated(
    config: Config, simulation: Simulation, **changes: Any
) -> Iterator[tuple[Lockstep, SimulatorNode]]:
    """`changes` are to the plan."""
    with tempfile.TemporaryDirectory() as folder:
        plan = replace(simulation_plan(config, simulation, Path(folder)), **changes)
        with Lockstep(plan, SIMULATION_START, recording=False) as runner:
            yield runner, cast(SimulatorNode, runner.nodes["simulator"])


@dataclass(frozen=True)
class Trial:
    """How a suite is to be run."""

    seed: int = 0
    limit: int | None = None
    vehicle: str = "research"
    model: str = "shipped"
    workers: Workers = field(default_factory=Workers)
    live: bool = False
    """On ROS 2, in real time and so one case at a time."""

    def run(self, run: Callable[[Case], Result], cases: Sequence[Case]) -> list[Result]:
        """`limit` of the cases, from all over the suite and still in order."""
        count = min(self.limit or len(cases), len(cases))
        chosen = sorted(random.Random(self.seed).sample(range(len(cases)), count))
        sample = [cases[index] for index in chosen]
        if self.live:
            return list(map(run, progress(sample, "running")))
        return self.workers.map(run, sample)


@dataclass(frozen=True)
class DriveCase:
    name: str
    simulation: Simulation
    vehicle: str
