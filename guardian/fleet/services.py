"""Who fetches whom: the rule for taxis, and the rule for buses."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from guardian.fleet.area import Area
from guardian.fleet.rides import Ride
from guardian.fleet.vehicles import DWELL, Vehicle
from guardian_core.numeric import Floats
from routing_node.roads.rounds import plan_round
from routing_node.roads.route import Route
from routing_node.roads.router import Spots

FIRST_ROUND = 1800.0  # s that a bus's trip is taken to last, until it has planned one


class Trip(NamedTuple):
    ride: Ride
    start: Spots
    goal: Spots
    direct: Route


@dataclass
class Service(ABC):
    area: Area
    vehicles: Sequence[Vehicle]

    @abstractmethod
    def assign(self, now: float, waiting: Sequence[Trip]) -> list[tuple[Trip, Vehicle]]:
        """Adds stops to vehicles for as many trips as it can. They come oldest first."""

    @abstractmethod
    def estimate(self, now: float, trip: Trip, waiting: Sequence[Trip]) -> list[float]:
        """s to the pick-up and to the arrival of a trip with no vehicle; empty if there is none."""

    def if_just_missed(self, now: float, trip: Trip) -> float:
        """s by which the wait could be longer than now, for a rider who leaves at a bad moment."""
        return 0.0

    def group(self, trip: Trip) -> Hashable:
        """Trips of one group wait alike."""
        return trip.ride.kind


class Taxis(Service):
    """The riders of a batch get the taxis that make their waits least in sum. A busy taxi counts
    from when and where it will be free, so that no rider is left without one."""

    def assign(self, now: float, waiting: Sequence[Trip]) -> list[tuple[Trip, Vehicle]]:
        taxis = [it for it in self.vehicles if it.in_service(now)]
        batch, assigned = waiting[: len(taxis)], []
        if batch:
            for row, column in zip(
                *linear_sum_assignment(self._waits(now, taxis, batch)), strict=True
            ):
                taxi, trip = taxis[row], batch[column]
                taxi.add_stop(now, trip.start, [trip.ride], boarding=True)
                taxi.add_stop(now, trip.goal, [trip.ride], boarding=False)
                assigned.append((trip, taxi))
        return assigned

    def estimate(self, now: float, trip: Trip, waiting: Sequence[Trip]) -> list[float]:
        if not (taxis := [it for it in self.vehicles if it.in_service(now)]):
            return []
        wait = float(self._waits(now, taxis, [trip]).min())
        return [wait, wait + DWELL + trip.direct.duration]

    def _waits(self, now: float, taxis: Sequence[Vehicle], trips: Sequence[Trip]) -> Floats:
        drives = self.area.router.table([it.last_spots for it in taxis], [it.start for it in trips])
        return drives + np.array([[it.planned(now)] for it in taxis])


class Buses(Service):
    """Each has a sector. Whenever it is free it fetches those who have waited longest there, as
    many as it has seats, in the order of the quickest tour from the centre and back."""

    def __init__(self, area: Area, vehicles: Sequence[Vehicle], seats: int) -> None:
        super().__init__(area, vehicles)
        self._seats, self._terminus = seats, area.spots(area.centre)[:1]
        self._rounds = [FIRST_ROUND] * len(vehicles)
        self._sectors: dict[Ride, int] = {}

    def assign(self, now: float, waiting: Sequence[Trip]) -> list[tuple[Trip, Vehicle]]:
        self._sectors = {it.ride: self.group(it) for it in waiting}
        assigned = []
        for sector in sorted(set(self._sectors.values())):
            bus = self.vehicles[sector]
            if bus.planned(now):
                continue
            trips = [it for it in waiting if self.group(it) == sector][: self._seats]
            tour, legs = plan_round(self.area.router, [self._terminus, *(it.start for it in trips)])
            for stop, leg in zip(tour.order[1:], legs, strict=False):
                bus.add_stop(now, [leg.end], [trips[stop - 1].ride], boarding=True)
            bus.add_stop(now, self._terminus, [it.ride for it in trips], boarding=False)
            self._rounds[sector] = bus.planned(now)
            assigned += [(it, bus) for it in trips]
        return assigned

    def estimate(self, now: float, trip: Trip, waiting: Sequence[Trip]) -> list[float]:
        sector, since = self.group(trip), trip.ride.requested
        ahead = sum(it.ride.requested < since and self.group(it) == sector for it in waiting)
        leaves = self.vehicles[sector].planned(now) + ahead // self._seats * self._rounds[sector]
        detours = self._rounds[sector] if ahead else 0.0
        half = max(trip.direct.duration, detours / 2)
        return [leaves + half, leaves + 2 * half + DWELL]

    def if_just_missed(self, now: float, trip: Trip) -> float:
        sector = self.group(trip)
        return max(self._rounds[sector] - self.vehicles[sector].planned(now), 0.0)

    def group(self, trip: Trip) -> int:
        known = self._sectors.get(trip.ride)
        return self.area.sector(trip.ride.start, len(self.vehicles)) if known is None else known
