"""The CSV file of steering angles that goes with a video."""

import csv
import math
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from pathlib import Path

from guardian_core.errors import InputError

_RADIANS_PER_UNIT = {"steering_wheel_rad": 1.0, "steering_wheel_deg": math.pi / 180}
MAX_WHEEL_ANGLE = 4 * math.pi  # no car's wheel turns twice round from the middle
MAX_FILE_BYTES = 200_000_000


@dataclass(frozen=True, slots=True)
class Label:
    wheel_angle: float | None
    """rad, with the file's own sign; None where the cell is empty."""
    time: float | None
    speed: float | None


def read_labels(path: Path) -> dict[int, Label]:
    """By frame number. Rows count from 0 where the file has no `frame` column."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: over {MAX_FILE_BYTES // 10**6} MB; split the recording")
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    header_line, delimiter, columns = _find_header(path, lines)
    labels: dict[int, Label] = {}
    rows = csv.reader(lines[header_line:], delimiter=delimiter, skipinitialspace=True)
    for cells in rows:
        if not "".join(cells).strip() or _names(cells) == columns:
            continue
        try:
            frame, label = _parse(columns, cells, len(labels))
            if labels.setdefault(frame, label) != label:
                raise ValueError(f"frame {frame} is listed twice with different values; keep one")
        except ValueError as error:
            raise InputError(f"{path}, line {header_line + rows.line_num}: {error}") from None
    if not labels:
        raise InputError(f"{path}: no rows below the header; add one for each frame")
    return labels


def _names(cells: list[str]) -> list[str]:
    return ["_".join(cell.lower().replace("-", " ").split()) for cell in cells]


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:50]):
        for delimiter in ",;\t|":
            columns = _names(next(csv.reader([line[:9999]], delimiter=delimiter), []))
            if _RADIANS_PER_UNIT.keys() & columns:
                return number, delimiter, columns
    raise InputError(
        f"{path}: no header names {' or '.join(_RADIANS_PER_UNIT)}; name the column so"
    )


def _parse(columns: list[str], cells: list[str], row: int) -> tuple[int, Label]:
    if "".join(cells[len(columns) :]).strip():
        raise ValueError("more cells than the header has; quote numbers that have a decimal comma")
    values = dict(zip(columns, cells, strict=False))
    unit = next(name for name in _RADIANS_PER_UNIT if name in columns)
    angle, frame, nanoseconds, speed = (
        _number(name, values.get(name, "")) for name in (unit, "frame", "timestamp_ns", "speed_mps")
    )
    if angle is not None:
        angle *= _RADIANS_PER_UNIT[unit]
        if abs(angle) > MAX_WHEEL_ANGLE:
            raise ValueError(
                f"{unit} {values[unit]} is over two turns of the wheel; check the unit"
            )
    if "frame" in columns and (frame is None or frame < 0 or not frame.is_integer()):
        raise ValueError(f"frame {values.get('frame', '')!r} is no frame number; count from 0")
    time = None if nanoseconds is None else nanoseconds / 1e9
    return row if frame is None else int(frame), Label(angle, time, speed)


def _number(column: str, cell: str) -> float | None:
    text = cell.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    try:
        value = float(Decimal(text or "nan"))
    except InvalidOperation:
        raise ValueError(f"{column} {cell!r} is not a number; write plain digits") from None
    return value if math.isfinite(value) else None
