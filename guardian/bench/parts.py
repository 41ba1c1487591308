"""The parts of `guardian bench`."""

import os
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from guardian.bench import can_frames, commands, control, detector, lidar, routing, runs, steering
from guardian.bench.timing import Timing
from guardian.outputs import progress
from guardian_core.errors import InputError

_ON_ONE_CORE: dict[str, Callable[[Path], Iterator[Timing]]] = {
    "replay": runs.time_replay,
    "sim": runs.time_simulation,
    "steering": steering.time_steering,
    "lidar": lidar.time_lidar,
    "control": control.time_control,
    "can": can_frames.time_can,
    "routing": routing.time_routing,
    "detector": detector.time_detector,
    "commands": commands.time_commands,
}


def measure(part: str | None, data: Path) -> list[Timing]:
    """With no part named: all but the long ones, and `live` only where it can run."""
    can_run_live = find_spec("rclpy") and find_spec("psutil") and (data / "kitti").is_dir()
    names = [part] if part else [*_ON_ONE_CORE, *["live"] * bool(can_run_live)]
    try:
        return [timing for name in progress(names, "timing") for timing in _timings(name, data)]
    except ImportError as error:  # a peer's wheel may need a system library, as Open3D does libusb
        raise InputError(f"a peer cannot be loaded ({error}); install what it lacks") from error


def _timings(part: str, data: Path) -> Iterator[Timing]:
    if part not in _ON_ONE_CORE:
        if not find_spec("psutil"):
            raise InputError(f"`bench {part}` needs psutil; install guardian's [bench] extra")
        from guardian.bench.live import parts

        yield from parts.PARTS[part](data)
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})  # some peers start threads whatever they are told
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        yield from _ON_ONE_CORE[part](data)
    os.sched_setaffinity(0, cores)
