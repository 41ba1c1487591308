"""guardian from Python. docs/library.md has examples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from guardian import outputs, runs
from guardian.bags.reader import Bag
from guardian.config import FILE_NAME, Config, load_config
from guardian.plan import Plan
from guardian.report.history import TABLES, History
from guardian.report.page import FinishedRun, write_report
from guardian.report.summary import Summary
from guardian.sim.node import Simulation
from guardian.sim.scenario import load_scenario
from guardian.spec import NodeSpec
from guardian_core.node import Node
from guardian_core.numeric import Floats

__all__ = ["Bag", "NodeSpec", "load_config", "read_run", "replay", "simulate"]

Kinds = Mapping[str, type[Node[Any]]]


def read_run(folder: str | Path) -> dict[str, dict[str, Floats]]:
    """The tables `decisions`, `beliefs` and `odometry`, each with an array for each column."""
    history = History.read(Path(folder))
    return {name: history.table(name) for name in TABLES}


def simulate(
    scenario: str | Path,
    out: str | Path,
    config: Config | None = None,
    seed: int = 0,
    add: Sequence[NodeSpec] = (),
    use: Kinds | None = None,
    live: bool = False,
) -> Summary:
    """`add` has nodes to put in the graph, and `use` classes to take the place of the stack's."""
    outputs.check_free(Path(out), overwrite=False)
    simulation = Simulation(load_scenario(str(scenario)), seed)
    plan = runs.simulation_plan(config or load_config(), simulation, Path(out))
    plan = replace(plan, custom=tuple(add), kinds=use or {})
    return run(plan, live, f"Simulation of {Path(scenario).stem}")


def replay(
    bag: str | Path,
    out: str | Path,
    config: Config | None = None,
    add: Sequence[NodeSpec] = (),
    use: Kinds | None = None,
    live: bool = False,
) -> Summary:
    outputs.check_free(Path(out), overwrite=False)
    own = Path(bag, FILE_NAME)
    plan = runs.replay_plan(
        config or load_config(recorded=own if own.is_file() else None), [Path(bag)], Path(out)
    )
    return run(
        replace(plan, custom=tuple(add), kinds=use or {}), live, f"Replay of {Path(bag).name}"
    )


def run(plan: Plan, live: bool, title: str) -> Summary:
    finished = FinishedRun.of(plan, live)
    write_report(title, {"this run": finished})
    return finished.summary
