"""`guardian bench live`, `soak` and `flood`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from guardian.bench.live.graphs import DETECTOR, Variant, record
from guardian.bench.live.measuring import Measured, run_live, run_lockstep
from guardian.bench.live.stand_ins import COMPLAINTS
from guardian.bench.timing import Timing
from guardian_core.errors import InputError
from guardian_core.numeric import Floats

Latencies = dict[str, Floats]
SHORT, LONG = 30.0, 1800.0  # s
ALLOWANCE, LATE = 0.005, 0.005  # s
THROUGHOUT = 0.995  # of a run, as it lets go at the end, when the sensors stop
PERCENTILES = {"median": 50, "99th percentile": 99}


def time_live(data: Path) -> Iterator[Timing]:
    with _recording(data) as folder:
        has_peers = all(map(find_spec, ("torch", "sklearn", "open3d", "pypatchworkpp", "kiss_icp")))
        usual = _measure("usual", folder, SHORT) if has_peers else None
        yield _time_to_ready(folder)
        modelled, work = run_lockstep(folder, SHORT / 2)
        ours, floor = _measure("ours", folder, 2 * SHORT), _measure("floor", folder, SHORT)
        watching = _measure("detector", folder, SHORT) if os.environ.get(DETECTOR) else None
    for sensor, latencies in ours.latencies.items():
        for words, share in PERCENTILES.items():
            name, took = f"{sensor} to CAN, {words}", _ms(latencies, share)
            least, own = _ms(floor.latencies[sensor], share), _ms(work[sensor], share)
            peer = f"the floor ({least:.1f}), computing ({own:.1f}) and 5 ms"
            yield Timing(name, took, peer, least + own + 1000 * ALLOWANCE, _dropped(latencies))
            if usual:
                theirs = usual.latencies[sensor]
                yield Timing(name, took, "the usual recipe", _ms(theirs, share), _dropped(theirs))
    yield from _latencies("in lockstep", modelled.latencies, "live", ours.latencies)
    if watching:
        yield from _latencies("with the detector", watching.latencies, "without", ours.latencies)
    yield from _resources(ours)


def time_soak(data: Path) -> Iterator[Timing]:
    with _recording(data) as folder:
        ours = _measure("ours", folder, LONG)
        # A shared host changes speed within half an hour, and that would pass for growth.
        fresh = _measure("ours", folder, 2 * SHORT)
    first, last = (
        {sensor: np.array_split(it, 6)[sixth] for sensor, it in ours.latencies.items()}
        for sixth in (0, -1)
    )
    yield from _latencies("in the last 5 of 30 minutes", last, "the first 5", first)
    yield from _latencies("in the last 5 of 30 minutes", last, "a new run next", fresh.latencies)
    worst = max(np.array_split(ours.lateness, 6), key=lambda it: np.mean(it > LATE))
    name = "lateness of CAN frames in the worst 5 minutes, 99.9th percentile"
    yield Timing(name, _ms(worst, 99.9), "", None, f"{np.mean(worst > LATE):.3%} over 5 ms")
    yield from _resources(ours)


def time_flood(data: Path) -> Iterator[Timing]:
    with _recording(data) as folder:
        ours = _measure("flood", folder, SHORT)
        complaints = (folder / "flood" / COMPLAINTS).read_text()
    yield from _latencies("at three times the rates", ours.latencies, note=complaints)
    yield from _resources(ours)


PARTS = {"live": time_live, "soak": time_soak, "flood": time_flood}


@contextmanager
def _recording(data: Path) -> Iterator[Path]:
    if not (data / "kitti").is_dir():
        raise InputError(
            f"the live benchmark plays real scans; put a KITTI drive in {data / 'kitti'}"
        )
    with tempfile.TemporaryDirectory() as folder:
        record(data / "kitti", Path(folder))
        yield Path(folder)


def _measure(variant: Variant, folder: Path, duration: float) -> Measured:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(run_live, variant, folder, duration).result()


def _time_to_ready(folder: Path) -> Timing:
    """The simulator stands in for the car, and so has to start too."""
    command = [sys.executable, "-m", "guardian", "sim", "stopped_car", "--live", "--overwrite"]
    times = []
    for _ in range(3):
        launched = time.monotonic()
        arguments = [*command, "--out", str(folder / "start")]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            next(line for line in run.stderr or () if line.startswith(b"Running"))
            times.append(time.monotonic() - launched)
            run.terminate()
            run.communicate()
    return Timing("from `guardian sim --live` to running", _ms(np.array(times), 50), "", None)


def _latencies(
    when: str, ours: Latencies, peer: str = "", theirs: Latencies | None = None, note: str = ""
) -> Iterator[Timing]:
    for (sensor, latencies), (words, share) in product(ours.items(), PERCENTILES.items()):
        name, beside = (
            f"{sensor} to CAN {when}, {words}",
            _ms(theirs[sensor], share) if theirs else None,
        )
        yield Timing(
            name, _ms(latencies, share), peer, beside, f"{_dropped(latencies)} {note}".strip()
        )


def _resources(it: Measured) -> Iterator[Timing]:
    first, last = it.samples[0], it.samples[-1]
    _, busy, _, stolen = np.subtract(last, first) / (last.time - first.time)
    sixths = np.array_split([sample.memory / 1e6 for sample in it.samples], min(6, len(it.samples)))
    memory = f"{sixths[0].mean():.0f} MB at first and {sixths[-1].mean():.0f} MB at last"
    yield Timing("CPU time in each second", round(1000 * busy), "", None, memory)
    late = f"{np.mean(it.lateness > LATE):.3%} over 5 ms; {stolen:.2%} of time stolen"
    late += f"; engaged for {it.engaged:.0%}" + f" ({it.reason})" * bool(it.engaged < THROUGHOUT)
    yield Timing(
        "lateness of CAN frames, 99.9th percentile", _ms(it.lateness, 99.9), "", None, late
    )


def _ms(times: Floats, percentile: float) -> float:
    """Infinite if nothing arrived."""
    arrived = times[np.isfinite(times)]
    return round(1000 * float(np.percentile(arrived, percentile)), 2) if len(arrived) else np.inf


def _dropped(latencies: Floats) -> str:
    return f"{np.isnan(latencies).sum()} of {len(latencies)} dropped"
