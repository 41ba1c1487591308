"""Runs cases on every core, each in lockstep and in a folder that is thrown away."""

import os
import random
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar, cast

from guardian.config import Config, load_config
from guardian.lockstep import Lockstep
from guardian.outputs import progress
from guardian.runs import SIMULATION_START, simulation_plan
from guardian.sim.node import Simulation, SimulatorNode
from guardian.sim.truth import Truth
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
    measured: Mapping[str, object]

    @classmethod
    def of(
        cls, name: str, checks: Mapping[str, object], measured: Mapping[str, object]
    ) -> "Outcome":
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


def sample(cases: Sequence[Case], limit: int | None, seed: int) -> list[Case]:
    """`limit` of them, from all over the suite and still in order."""
    chosen = random.Random(seed).sample(range(len(cases)), min(limit or len(cases), len(cases)))
    return [cases[index] for index in sorted(chosen)]


def run_all(run: Callable[[Case], Result], cases: Sequence[Case]) -> list[Result]:
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[variable] = "1"  # for the workers, which have a core each
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        return list(progress(pool.map(run, cases), "simulating", len(cases)))
