"""Keeps the reports that are fresh and plausible. Nobody vouches for any of them."""

import math
from typing import Generic, TypeVar

from guardian_core.geodesy import Place
from routing_node.v2x.reports import Hazard, Layout, Phases, Report, Vehicle

OLDEST, EARLIEST = 1.1, 0.2  # s; a CAM may be a second after the last, and clocks differ
LAYOUT_LIFETIME, LONGEST_HAZARD = 300.0, 3600.0  # s
RADIO_RANGE, HAZARD_RANGE = 1000.0, 20_000.0  # m; hazards are passed on from car to car
FASTEST, VAGUEST, HARDEST = 70.0, 5.0, 12.0  # m/s, m and m/s^2
MOST_KEPT = 256  # of each kind

_Kept = TypeVar("_Kept", bound=Report)


class _Shelf(Generic[_Kept]):
    def __init__(self) -> None:
        self._kept: dict[object, tuple[float, _Kept]] = {}

    def get(self, key: object) -> _Kept | None:
        return self._kept[key][1] if key in self._kept else None

    def put(self, key: object, report: _Kept, until: float) -> bool:
        if has_room := key in self._kept or len(self._kept) < MOST_KEPT:
            self._kept[key] = until, report
        return has_room

    def current(self, now: float) -> list[_Kept]:
        self._kept = {key: it for key, it in self._kept.items() if now < it[0]}
        return [report for _, report in self._kept.values()]


class Board:
    def __init__(self) -> None:
        self.vehicles, self.hazards = _Shelf[Vehicle](), _Shelf[Hazard]()
        self.layouts, self.phases = _Shelf[Layout](), _Shelf[Phases]()

    def add(self, it: Report, here: Place, now: float) -> bool:
        """Whether it was believed."""
        if isinstance(it, Layout):
            near = all(_distance(here, lane.stop_line) < RADIO_RANGE for lane in it.approaches)
            return near and self.layouts.put(it.junction, it, now + LAYOUT_LIFETIME)
        if it.time > now + EARLIEST:
            return False
        if isinstance(it, Hazard):
            key, until = (it.station, it.number), min(it.time + it.lasts, now + LONGEST_HAZARD)
            if not it.lasts:  # remembered, or a repeat of the original would bring it back
                it, until = it._replace(blocks=False), now + LONGEST_HAZARD
            near = _distance(here, it.place) < HAZARD_RANGE
            return near and _is_news(it, self.hazards.get(key)) and self.hazards.put(key, it, until)
        if it.time < now - OLDEST:
            return False
        if isinstance(it, Phases):
            is_news = _is_news(it, self.phases.get(it.junction))
            return is_news and self.phases.put(it.junction, it, it.time + OLDEST)
        before = self.vehicles.get(it.station)
        possible = abs(it.speed) < FASTEST and it.sigma < VAGUEST and _follows(it, before)
        near = _distance(here, it.bumper) < RADIO_RANGE
        return possible and near and self.vehicles.put(it.station, it, it.time + OLDEST)


def _is_news(it: Hazard | Phases, before: Hazard | Phases | None) -> bool:
    return before is None or it.time >= before.time


def _follows(it: Vehicle, before: Vehicle | None) -> bool:
    if before is None:
        return True
    dt = it.time - before.time
    reach = max(abs(it.speed), abs(before.speed)) * dt + 3 * (it.sigma + before.sigma) + 1
    smooth = abs(it.speed - before.speed) < HARDEST * dt + 1
    return dt > 0 and smooth and _distance(before.bumper, it.bumper) < reach


def _distance(start: Place, end: Place) -> float:
    return start.distance(end) if end.on_earth else math.inf
