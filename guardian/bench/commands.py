"""The commands that users wait for, each as a process of its own, start-up included."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from guardian.bench import command_inputs as inputs
from guardian.bench.timing import Timing

LARGER = 10
_COMPILING = ("sim", "evaluate", "map", "route", "tour")


class _Cost(NamedTuple):
    wall_ms: int
    cpu_ms: int


def time_commands(data: Path) -> Iterator[Timing]:
    """Each on a large input, against ten times the small one: a ratio under 1 is a bad sign."""
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        few, many = _prepare(small, 1), _prepare(large, LARGER)
        yield Timing("guardian --help", _run("--help", small).wall_ms, "", None)
        for (_, first), (size, second) in zip(few, many, strict=True):
            verb = first.split()[0]
            if verb == "train" and not find_spec("torch"):
                continue
            if verb in _COMPILING:  # fills numba's cache, as a user's first run does
                _run(first, small, cache="warming")
            brief, long = _run(first, small), _run(second, large)
            name = " ".join(first.split()[: 1 + (verb == "import")])
            yield Timing(
                f"guardian {name}, {size}",
                long.wall_ms,
                "ten times the small one",
                LARGER * brief.wall_ms,
                f"CPU {brief.cpu_ms} ms small, {long.cpu_ms} ms large",
            )


def _prepare(folder: Path, scale: int) -> list[tuple[str, str]]:
    """Writes the inputs, and gives each command after its size. Some read what others wrote."""
    folder.mkdir()
    inputs.write_scenario(folder / "road.yaml", scale)
    inputs.write_video(folder / "video.mp4", folder / "labels.csv", scale)
    inputs.write_can_log(folder / "can.log", scale)
    inputs.write_nmea(folder / "gnss.nmea", scale)
    inputs.write_pcap(folder / "lidar.pcap", scale)
    inputs.write_kitti(folder / "drive", scale)
    inputs.write_comma2k19(folder / "segment", scale)
    inputs.write_matrix(folder / "costs.csv", scale)
    start, goal = inputs.write_town(folder / "town.osm", scale)
    drive, frames = f"{inputs.SECONDS * scale} s drive", f"{120 * scale} frames"
    return [
        (f"{4 * scale} scans and images", "import kitti drive --out kitti"),
        (frames, "import video video.mp4 --labels labels.csv --out video"),
        (f"{6 * scale} s", "import comma2k19 segment --out comma"),
        (f"{20_000 * scale} frames", "import can can.log --out can"),
        (f"{1000 * scale} fixes", "import nmea gnss.nmea --out nmea"),
        (f"{1500 * scale} packets", "import pcap lidar.pcap --out pcap"),
        (drive, "sim road.yaml --out run --overwrite"),
        (drive, "info run"),
        (drive, "replay run --out replay"),
        (drive, f"explain run --at {inputs.SECONDS * scale - 1}"),
        (drive, "compare run replay"),
        (drive, "map run --out map --overwrite"),
        (frames, "evaluate video"),
        (f"{frames}, 2 steps", "train video --steps 2 --out model"),
        (f"{1000 * scale} junctions, first use", f"route town.osm --from {start} --to {goal}"),
        (f"{50 * scale} stops", "tour --matrix costs.csv"),
    ]


def _run(command: str, folder: Path, cache: str = "cache") -> _Cost:
    """With a cache of its own, so that no road graph is found there or left in the user's."""
    started, cpu = time.perf_counter(), _children_cpu()
    done = subprocess.run(
        [sys.executable, "-m", "guardian", *command.split()],
        cwd=folder,
        env=os.environ | {"XDG_CACHE_HOME": str(folder / cache)},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise RuntimeError(f"`guardian {command}` failed: {done.stderr}")
    wall = time.perf_counter() - started
    return _Cost(round(1000 * wall), round(1000 * (_children_cpu() - cpu)))


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
