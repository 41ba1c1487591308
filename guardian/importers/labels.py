"""The CSV file of steering angles that goes with a video."""

import math
from dataclasses import dataclass
from pathlib import Path

from guardian.importers.tables import Table, number
from guardian_core.errors import InputError

_RADIANS_PER_UNIT = {"steering_wheel_rad": 1.0, "steering_wheel_deg": math.pi / 180}
MAX_WHEEL_ANGLE = 4 * math.pi  # no car's wheel turns twice round from the middle
FRAME_PERIODS = 0.001, 10.0  # s; outside these, the stamps are in some other unit
MAX_FILE_BYTES = 100_000_000


@dataclass(frozen=True, slots=True)
class Label:
    wheel_angle: float | None
    """rad, with the file's own sign; None where the cell is empty."""
    time: float | None
    speed: float | None


def read_labels(path: Path) -> dict[int, Label]:
    """By frame number. Rows count from 0 where the file has no `frame` column."""
    table = Table(path, MAX_FILE_BYTES)
    labels: dict[int, Label] = {}
    for line, values in table.records(_RADIANS_PER_UNIT):
        with table.blaming(line):
            frame, label = _parse(values, len(labels))
            if labels.setdefault(frame, label) != label:
                raise ValueError(f"frame {frame} is listed twice with different values; keep one")
    if not labels:
        raise InputError(f"{path}: no rows below the header; add one for each frame")
    _check_clock(path, labels)
    return labels


def _check_clock(path: Path, labels: dict[int, Label]) -> None:
    times = {frame: it.time for frame, it in labels.items() if it.time is not None}
    if len(times) > 1:
        period = (times[max(times)] - times[min(times)]) / (max(times) - min(times))
        if period > 0 and not FRAME_PERIODS[0] <= period <= FRAME_PERIODS[1]:
            raise InputError(
                f"{path}: timestamp_ns puts frames {period:.2g} s apart; give it in nanoseconds"
            )


def _parse(values: dict[str, str], row: int) -> tuple[int, Label]:
    unit = next(name for name in _RADIANS_PER_UNIT if name in values)
    angle, frame, nanoseconds, speed = (
        _number(name, values.get(name, "")) for name in (unit, "frame", "timestamp_ns", "speed_mps")
    )
    if angle is not None:
        angle *= _RADIANS_PER_UNIT[unit]
        if abs(angle) > MAX_WHEEL_ANGLE:
            raise ValueError(
                f"{unit} {values[unit]} is over two turns of the wheel; check the unit"
            )
    if "frame" in values and (frame is None or frame < 0 or not frame.is_integer()):
        raise ValueError(f"frame {values.get('frame', '')!r} is no frame number; count from 0")
    time = None if nanoseconds is None else nanoseconds / 1e9
    return row if frame is None else int(frame), Label(angle, time, speed)


def _number(column: str, cell: str) -> float | None:
    value = number(column, cell)
    return value if math.isfinite(value) else None
