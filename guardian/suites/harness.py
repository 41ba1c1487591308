"""Runs cases on every core, each in lockstep and in a folder that is thrown away."""

import os
import random
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar, cast

from guardian.config import Config
from guardian.lockstep import Lockstep
from guardian.outputs import progress
from guardian.runs import SIMULATION_START, simulation_plan
from guardian.sim.node import Simulation, SimulatorNode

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


@contextmanager
def simulated(config: Config, simulation: Simulation) -> Iterator[tuple[Lockstep, SimulatorNode]]:
    with tempfile.TemporaryDirectory() as folder:
        plan = simulation_plan(config, simulation, Path(folder))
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
