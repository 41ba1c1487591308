"""A ride, and the SQLite file that keeps every one."""

import secrets
import sqlite3
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Any, Literal

from guardian_core.errors import InputError
from guardian_core.geodesy import Place
from routing_node.roads.tags import Profile

Status = Literal["waiting", "assigned", "riding", "done", "cancelled"]

APPLICATION, VERSION = int.from_bytes(b"GFLT", "big"), 1
_PLAIN = "id", "kind", "status", "vehicle", "requested", "picked_up", "arrived"
_SCHEMA = f"""
BEGIN;
CREATE TABLE rides (
    id TEXT PRIMARY KEY, kind TEXT NOT NULL, status TEXT NOT NULL, vehicle TEXT,
    requested REAL NOT NULL, picked_up REAL, arrived REAL,
    start_latitude REAL, start_longitude REAL, goal_latitude REAL, goal_longitude REAL
);
CREATE INDEX by_status ON rides (status);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


@dataclass(eq=False)
class Ride:
    kind: Profile
    start: Place
    goal: Place
    requested: float
    status: Status = "waiting"
    vehicle: str | None = None
    picked_up: float | None = None
    arrived: float | None = None
    id: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    """Nobody can guess it, so it is also the rider's right to see and cancel the ride."""


class Store:
    """Whatever `save` has returned from is on the disk. Only one process can have the file."""

    def __init__(self, path: Path | Literal[":memory:"]) -> None:
        try:
            self._db = sqlite3.connect(path, timeout=0)
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if not self._one("SELECT count(*) FROM sqlite_master"):
                self._db.executescript(_SCHEMA)
            found = self._one("PRAGMA application_id"), self._one("PRAGMA user_version")
        except sqlite3.Error as error:
            raise InputError(
                f"{path}: {error}; choose another --store, or stop the fleet that uses it"
            ) from None
        if found != (APPLICATION, VERSION):
            self.close()
            raise InputError(f"{path}: not a fleet's store of version {VERSION}; choose another")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

    def save(self, *rides: Ride) -> None:
        rows = [(*attrgetter(*_PLAIN)(it), *it.start, *it.goal) for it in rides]
        with self._db:
            self._db.executemany("REPLACE INTO rides VALUES (?,?,?,?,?,?,?,?,?,?,?)", rows)

    def find(self, ride_id: str) -> Ride | None:
        return next(
            map(_ride, self._db.execute("SELECT * FROM rides WHERE id = ?", [ride_id])), None
        )

    def with_status(self, *statuses: Status) -> list[Ride]:
        """Oldest first."""
        marks = ",".join("?" * len(statuses))
        query = f"SELECT * FROM rides WHERE status IN ({marks}) ORDER BY requested"
        return list(map(_ride, self._db.execute(query, statuses)))

    def close(self) -> None:
        self._db.close()

    def _one(self, query: str) -> int:
        return self._db.execute(query).fetchone()[0]


def _ride(row: tuple[Any, ...]) -> Ride:
    plain = dict(zip(_PLAIN, row, strict=False))
    return Ride(start=Place(*row[-4:-2]), goal=Place(*row[-2:]), **plain)
