"""OSRM and PyVRP, on the same inputs as ours."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from guardian_core.numeric import Floats

OSRM_PYTHON = "GUARDIAN_OSRM_PYTHON"
PATIENCE = 2.0  # s for PyVRP to reach a cost


@contextmanager
def osrm(path: Path) -> Iterator[tuple[float, Callable[[Any], float]] | None]:
    """The ms that OSRM took to prepare a map, and a call that times it on pairs of places."""
    if OSRM_PYTHON not in os.environ:
        yield None
        return
    script = Path(__file__).with_name("routing_osrm.py")
    with tempfile.TemporaryDirectory() as folder:
        command = [os.environ[OSRM_PYTHON], "-I", str(script), str(path.resolve()), folder]
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=sys.__stderr__, text=True
        ) as peer:
            assert peer.stdin
            assert peer.stdout
            questions, answers = peer.stdin, peer.stdout

            def query_ms(pairs: Any) -> float:
                print(json.dumps(pairs), file=questions, flush=True)
                return float(answers.readline())

            prepared = answers.readline()
            yield (float(prepared), query_ms) if prepared else None


def pyvrp_ms(costs: Floats, target: float, seed: int) -> float:
    """Until PyVRP has a tour of that cost, or `PATIENCE` runs out. Its set-up is not counted."""
    pyvrp = import_module("pyvrp")
    matrix = np.where(np.eye(len(costs), dtype=bool), 0, costs).astype(np.int64)
    problem = pyvrp.ProblemData(
        [pyvrp.Location(0, 0) for _ in costs],
        [pyvrp.Client(stop) for stop in range(1, len(costs))],
        [pyvrp.Depot(0)],
        [pyvrp.VehicleType(1)],
        [matrix],
        [np.zeros_like(matrix)],
    )
    started = time.perf_counter()

    def enough(best_cost: float) -> bool:
        return best_cost <= target or time.perf_counter() - started > PATIENCE

    pyvrp.solve(problem, enough, seed, collect_stats=False)
    return 1000 * (time.perf_counter() - started)
