"""Whole runs in lockstep, against the time that they stand for. Start-up is left out."""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from guardian import runs
from guardian.bags.reader import Bag
from guardian.bench.timing import Timing
from guardian.config import FILE_NAME, load_config
from guardian.importers.kitti import import_kitti
from guardian.plan import Plan
from guardian.sim.node import Simulation
from guardian.sim.scenario import load_scenario

REPEATS = 3


def time_simulation(data: Path) -> Iterator[Timing]:
    for scenario in ("showcase", "traffic"):
        with tempfile.TemporaryDirectory() as folder:
            yield _timed(
                f"simulate {scenario}, recording it", _simulation(scenario, Path(folder) / "run")
            )


def time_replay(data: Path) -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        bag = Path(folder) / "bag"
        if (data / "kitti").is_dir():
            name = "replay KITTI drive 0005"
            import_kitti(data / "kitti", bag)
        else:
            name = f"replay a simulated drive (no {data / 'kitti'})"
            runs.execute(_simulation("showcase", bag), live=False)
        yield _timed(
            name, runs.replay_plan(load_config(bag / FILE_NAME), [bag], Path(folder) / "run")
        )


def _simulation(scenario: str, out: Path) -> Plan:
    return runs.simulation_plan(load_config(), Simulation(load_scenario(scenario), seed=7), out)


def _timed(name: str, plan: Plan) -> Timing:
    wall = statistics.median(runs.execute(plan, live=False).wall for _ in range(REPEATS))
    with Bag([plan.folder]) as bag:
        return Timing(name, round(1000 * wall), "real time", round(1000 * (bag.end - bag.start)))
