"""The parts of `guardian bench`."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from guardian.bench import can_frames, control, lidar, routing, runs, steering
from guardian.bench.timing import Timing
from guardian.outputs import progress

_PARTS: dict[str, Callable[[Path], Iterator[Timing]]] = {
    "replay": runs.time_replay,
    "sim": runs.time_simulation,
    "steering": steering.time_steering,
    "lidar": lidar.time_lidar,
    "control": control.time_control,
    "can": can_frames.time_can,
    "routing": routing.time_routing,
}


def measure(part: str | None, data: Path) -> list[Timing]:
    if hasattr(os, "sched_setaffinity"):  # some peers start threads whatever they are told
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        return [
            timing
            for name in progress([part] if part else list(_PARTS), "timing")
            for timing in _PARTS[name](data)
        ]
