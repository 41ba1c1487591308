"""What a run's bag says happened, as arrays and short lists."""

import math
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from guardian.bags.reader import Bag
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.numeric import Floats
from guardian_core.stamps import seconds
from guardian_core.topics import Topic

SAME_EPISODE = 1.0  # s; a pause shorter than this is part of one intervention
LONGEST_DECISION = 0.2  # s for which one decision can count as being in force
MOST_PROBLEMS = 20  # of one node, whose message may hold a count that keeps changing
WARNINGS = ("warning", "takeover", "unprotected", "stack_lost")

TABLES = {
    "decisions": (
        "time", "armed", "intervening", "human_curvature", "output_curvature", "lower", "upper",
        "human_acceleration", "output_acceleration", "risk", "lapsing", "grip", "camera_health",
        "lidar_health", "stamp", "latency",
    ),
    "beliefs": ("time", "mean", "lower", "upper", "trust"),
    "odometry": ("time", "x", "y", "speed"),
}  # fmt: skip


@dataclass
class Episode:
    """Times are in seconds from the start of the run."""

    start: float
    end: float
    reasons: list[str]
    first: msg.Decision


@dataclass
class History:
    start: float = 0.0
    duration: float = 0.0
    counts: dict[str, int] = field(default_factory=dict)
    interventions: list[Episode] = field(default_factory=list)
    warnings: list[tuple[float, str, str]] = field(default_factory=list)
    """The time, kind and reason of each."""
    problems: dict[str, list[str]] = field(default_factory=dict)
    """What each node complained of on /diagnostics."""
    bookmarks: list[float] = field(default_factory=list)
    _rows: dict[str, "array[float]"] = field(
        default_factory=lambda: {name: array("d") for name in TABLES}
    )
    _sounding: str = ""
    _deciding: str = ""
    _dangers: set[str] = field(default_factory=set)

    def table(self, name: str) -> dict[str, Floats]:
        columns = TABLES[name]
        return dict(zip(columns, np.reshape(self._rows[name], (-1, len(columns))).T, strict=True))

    def time_spent(self, flag: str) -> float:
        decisions = self.table("decisions")
        in_force = np.minimum(np.diff(decisions["time"], append=self.duration), LONGEST_DECISION)
        return float(in_force @ decisions[flag])

    @classmethod
    def read(cls, run: Path) -> "History":
        history = cls()
        readers: dict[Topic[Any], Callable[[float, Any], None]] = {
            topics.DECISION: history._read_decision,
            topics.STEERING_BELIEF: history._read_belief,
            topics.ODOMETRY: history._read_odometry,
            topics.BOOKMARK: lambda time, _: history.bookmarks.append(time),
            topics.SOUND: history._read_sound,
            topics.DIAGNOSTICS: history._read_diagnostics,
        }
        with Bag([run]) as bag:
            history.counts = {name: it.count for name, it in sorted(bag.topics.items())}
            if history.counts:
                history.start, history.duration = bag.start, bag.end - bag.start
            for record in bag.records(readers):
                readers[record.topic](record.time - history.start, record.message())
        return history

    def _read_decision(self, time: float, it: msg.Decision) -> None:
        steering = it.human.curvature, it.output.curvature, it.curvature_lower, it.curvature_upper
        speed = it.human.acceleration, it.output.acceleration, it.collision_probability
        audit, stamp = it.audit, seconds(it.header.stamp)
        beliefs = audit.lapsing, audit.grip, audit.camera_health, audit.lidar_health
        timing = stamp, self.start + time - stamp
        self._rows["decisions"].extend(
            (time, it.armed, it.intervening, *steering, *speed, *beliefs, *timing)
        )
        self._deciding = it.reason
        for warning in it.warnings:
            if warning.kind not in self._dangers and it.mode == "parallel":
                self.warnings.append((time, warning.kind, f"probability {warning.probability:.0%}"))
        self._dangers = {warning.kind for warning in it.warnings}
        if it.intervening:
            if not self.interventions or time - self.interventions[-1].end > SAME_EPISODE:
                self.interventions.append(Episode(time, time, [], it))
            episode = self.interventions[-1]
            episode.end = time
            doing = it.reason.partition(":")[0]
            episode.reasons += [doing] * (
                doing not in (*episode.reasons, "handing back", "warning")
            )

    def _read_belief(self, time: float, it: msg.SteeringBelief) -> None:
        lower = min((mode.lower for mode in it.modes), default=math.nan)
        upper = max((mode.upper for mode in it.modes), default=math.nan)
        self._rows["beliefs"].extend((time, it.mean, lower, upper, it.trust))

    def _read_odometry(self, time: float, it: msg.Odometry) -> None:
        position = it.pose.pose.position
        self._rows["odometry"].extend((time, position.x, position.y, it.twist.twist.linear.x))

    def _read_sound(self, time: float, it: msg.Alert) -> None:
        if it.kind != self._sounding and it.kind in WARNINGS and not it.danger:
            # An alert's own reason is the mode's, which says nothing about a warning.
            reason = self._deciding.removeprefix("warning: ") if it.kind == "warning" else it.reason
            self.warnings.append((time, it.kind, reason))
        self._sounding = it.kind

    def _read_diagnostics(self, time: float, it: msg.DiagnosticArray) -> None:
        for status in it.status:
            if status.level != msg.DiagnosticStatus.OK:
                known = self.problems.setdefault(status.name, [])
                if len(known) < MOST_PROBLEMS and status.message not in known:
                    known.append(status.message)
