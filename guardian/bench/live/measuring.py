"""Runs one graph, and reads its latencies and what it used."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from guardian import runs
from guardian.bench.live.graphs import SOURCES, Variant, plan_for
from guardian.bench.live.rig import STAMPS
from guardian.bench.live.stand_ins import TICKS
from guardian.journal import stamp_of
from guardian.lockstep import Lockstep
from guardian_core.node import Node
from guardian_core.numeric import Floats
from vehicle_node.bus.link import TICK

SETTLING, SAMPLING = 3.0, 4.0  # s
SAME_STAMP = 2e-6  # s
PATHS = {
    "camera": (
        "camera.handle_image",
        "lane.handle_image",
        "steering.handle_image",
        "shared_control.handle_belief",
    ),
    "lidar": (
        "lidar.handle_cloud",
        "obstacles.handle_cloud",
        "tracking.handle_obstacles",
        "shared_control.handle_tracks",
    ),
}
_TUNING = ("FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE", "MALLOC_")


class Sample(NamedTuple):
    time: float
    busy: float
    """The stack's CPU seconds so far."""
    memory: float
    """bytes"""
    stolen: float
    """s so far, from each core"""


@dataclass(frozen=True)
class Measured:
    """Times are in seconds."""

    latencies: dict[str, Floats]
    """Of every message in order; NaN for one that was dropped."""
    lateness: Floats
    engaged: float
    reason: str
    """For the last change of who is in control."""
    samples: list[Sample]


def run_live(variant: Variant, folder: Path, duration: float) -> Measured:
    """Call it in a new process, as a process has only one fork server and so one environment."""
    samples: list[Sample] = []
    done = threading.Event()
    threading.Thread(target=_sample, args=(samples, done), daemon=True).start()
    runs.execute(plan_for(variant, folder, duration), True, _TUNING * (variant == "usual"))
    done.set()
    return _read(folder / variant, samples)


def _read(folder: Path, samples: Sequence[Sample] = ()) -> Measured:
    with np.load(folder / TICKS) as can, np.load(folder / STAMPS) as rig:
        (ticks, engaged), decisions = can["ticks"].T, can["decisions"]
        start, end = ticks[0] + SETTLING, ticks[-1] - 1.0
        stamps, first = np.unique(decisions[:, 0], return_index=True)
        latencies = {}
        for sensor in PATHS:
            published = rig[sensor][(rig[sensor] > start) & (rig[sensor] < end)]
            match = np.searchsorted(stamps, published - SAME_STAMP).clip(max=len(stamps) - 1)
            arrived = np.abs(stamps[match] - published) < SAME_STAMP
            latencies[sensor] = np.where(arrived, decisions[first[match], 1] - published, np.nan)
        return Measured(
            latencies,
            _lateness(ticks[ticks > start]),
            engaged[ticks > start].mean(),
            str(can["reason"]),
            [it for it in samples if start < it.time < end],
        )


def _lateness(ticks: Floats) -> Floats:
    """Of the next frame to go out after each was due, so that a skipped one counts as late."""
    phases = np.exp(2j * np.pi * (ticks - ticks[0]) / TICK)
    usual = ticks[0] + np.angle(phases.mean()) / (2 * np.pi) * TICK
    earliest = np.percentile((ticks - usual + TICK / 2) % TICK - TICK / 2, 1)
    due = np.arange(usual + earliest, ticks[-1], TICK)
    return (ticks[np.searchsorted(ticks, due - TICK / 20)] - due).clip(0)


def _sample(samples: list[Sample], done: threading.Event) -> None:
    while not done.wait(SAMPLING):
        with suppress(psutil.Error):  # the run is ending
            ours = psutil.Process()
            stack = [
                it
                for it in ours.children(recursive=True)
                if it.name() not in (*SOURCES, "recorder")
            ]
            busy = sum(sum(it.cpu_times()[:2]) for it in stack)
            memory = sum(it.memory_full_info().pss for it in (ours, *stack))
            stolen = psutil.cpu_times().steal / (os.cpu_count() or 1)
            samples.append(Sample(time.time(), busy, memory, stolen))


class _Stopwatch(Lockstep):
    spent: dict[str, dict[int, float]]

    def after(
        self, delay: float, action: Callable[[], object], node: Node[Any] | None = None
    ) -> None:
        if node and isinstance(action, partial):
            handler = f"{node.name}.{action.func.__name__}"
            for path in (path for path, handlers in PATHS.items() if handler in handlers):
                action = partial(self._timed, self.spent[path], stamp_of(action.args[0]), action)
        super().after(delay, action, node)

    def _timed(self, spent: dict[int, float], stamp: int, action: Callable[[], object]) -> None:
        started = time.perf_counter()
        action()
        spent[stamp] += time.perf_counter() - started


def run_lockstep(folder: Path, duration: float) -> tuple[Measured, dict[str, Floats]]:
    """Its modelled latencies, and the seconds of work on each message with nothing else running."""
    runner = _Stopwatch(plan_for("ours", folder, duration), runs.SIMULATION_START, recording=False)
    runner.spent = {path: defaultdict(float) for path in PATHS}
    (folder / "ours" / "run").mkdir(exist_ok=True)
    with runner:
        runner.run()
    work = {path: np.array(list(spent.values())[10:]) for path, spent in runner.spent.items()}
    return _read(folder / "ours"), work
