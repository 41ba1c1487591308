"""Where two runs differ."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from guardian import config, origin
from guardian.report.history import SAME_EPISODE, History
from guardian_core import settings
from guardian_core.errors import InputError
from guardian_core.numeric import Bools, Floats, Ints

MOST_SHOWN = 20
# Beyond these, two commands differ by more than the timing of their inputs would explain.
CURVATURE, ACCELERATION = 0.001, 0.5  # 1/m and m/s^2
_RESULTS = (
    "armed_s",
    "interventions",
    "intervening_s",
    "warnings",
    "collisions",
    "road_departures",
)
_DECIDED = ("armed", "intervening", "output_curvature", "output_acceleration", "risk")


@dataclass(frozen=True)
class Difference:
    start_s: float
    end_s: float
    what: list[str]


@dataclass(frozen=True)
class Comparison:
    setup: dict[str, tuple[Any, Any]]
    results: dict[str, tuple[Any, Any]]
    decisions: int
    """Of the first run, in the time that both cover."""
    identical: int
    """Bit for bit."""
    differences: list[Difference]

    @classmethod
    def of(cls, first: Path, second: Path) -> "Comparison":
        setups, results = zip(*map(_facts, (first, second)), strict=True)
        ours, theirs = (History.read(run).table("decisions") for run in (first, second))
        rows, matches = _paired(ours["stamp"], theirs["stamp"])
        a, b = (
            {name: it[index] for name, it in table.items()}
            for table, index in ((ours, rows), (theirs, matches))
        )
        same = [(a[name] == b[name]) | (np.isnan(a[name]) & np.isnan(b[name])) for name in _DECIDED]
        ways = {
            "only the first is armed": a["armed"] > b["armed"],
            "only the second is armed": a["armed"] < b["armed"],
            "only the first intervenes": a["intervening"] > b["intervening"],
            "only the second intervenes": a["intervening"] < b["intervening"],
            "the steering differs": np.abs(a["output_curvature"] - b["output_curvature"])
            > CURVATURE,
            "the acceleration differs": np.abs(a["output_acceleration"] - b["output_acceleration"])
            > ACCELERATION,
        }
        identical = int(np.all(same, axis=0).sum())
        return cls(
            _unlike(*setups), _unlike(*results), len(rows), identical, _spans(a["time"], ways)
        )

    def lines(self) -> Iterator[str]:
        for name, (first, second) in (self.setup | self.results).items():
            yield f"{name}: {first} -> {second}"
        yield f"{self.identical} of {self.decisions} decisions are identical."
        for it in self.differences[:MOST_SHOWN]:
            yield f"{it.start_s:8.2f} to {it.end_s:.2f} s: {'; '.join(it.what)}"
        if len(self.differences) > MOST_SHOWN:
            yield f"--json lists {len(self.differences) - MOST_SHOWN} more."


def _facts(run: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    if not all(
        (run / name).is_file() for name in (config.FILE_NAME, origin.FILE_NAME, "summary.json")
    ):
        raise InputError(f"{run} is not a finished run; give a folder made by sim, replay or drive")
    made, summary = (_read_json(run / name) for name in (origin.FILE_NAME, "summary.json"))
    setup = settings.read(run / config.FILE_NAME) | {"seed": summary["seed"]}
    setup |= {name: made[name] for name in ("version", "code", "model", "libraries")}
    return dict(_leaves(setup, "")), {name: summary[name] for name in _RESULTS}


def _read_json(path: Path) -> Any:
    try:
        return settings.read_json(path)
    except ValueError:
        raise InputError(f"{path} is damaged; replay the run") from None


def _leaves(values: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        yield from (
            _leaves(value, f"{prefix}{key}.")
            if isinstance(value, dict)
            else [(f"{prefix}{key}", value)]
        )


def _unlike(first: dict[str, Any], second: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    pairs = {name: (first.get(name), second.get(name)) for name in first | second}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _paired(ours: Floats, theirs: Floats) -> tuple[Ints, Ints]:
    """Each of our decisions with theirs on the same measurement, or else the one before."""
    if not (len(ours) and len(theirs)):
        return np.arange(0), np.arange(0)
    if theirs.min() > ours.max() or ours.min() > theirs.max():  # another day, or another clock
        theirs = theirs - theirs[0] + ours[0]
    order = np.argsort(theirs, kind="stable")
    rows = np.flatnonzero((ours >= theirs[0]) & (np.maximum.accumulate(ours) < theirs.max()))
    first, after = (np.searchsorted(theirs[order], ours[rows], side) for side in ("left", "right"))
    counters = defaultdict[float, Iterator[int]](itertools.count)
    repeats = [next(counters[stamp]) for stamp in ours[rows].tolist()]
    return rows, order[np.minimum(first + np.array(repeats, int), after - 1)]


def _spans(times: Floats, ways: dict[str, Bools]) -> list[Difference]:
    rows = np.flatnonzero(np.any(list(ways.values()), axis=0))
    spans = np.split(rows, np.flatnonzero(np.diff(times[rows]) > SAME_EPISODE) + 1)
    return [
        Difference(
            round(times[span[0]], 2),
            round(times[span[-1]], 2),
            [way for way, is_so in ways.items() if is_so[span].any()],
        )
        for span in spans
        if len(span)
    ]
