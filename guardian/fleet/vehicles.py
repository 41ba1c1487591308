"""Vehicles, each with the stops that it is to make: simulated ones, and live cars that report."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from guardian.fleet.area import Area
from guardian.fleet.rides import Ride
from guardian_core.geodesy import Place
from routing_node.roads.route import Route
from routing_node.roads.router import Spots

DWELL = 30.0  # s at each stop
PACE, PACE_SPREAD = 1.1, 0.15  # a simulated leg takes so many times its planned time, log-normally
SILENCE = 15.0  # s after which a live car is out of service
AT_STOP, STANDING = 30.0, 0.3  # m and m/s, within which a live car has arrived
HEADING_BASE = 3.0  # m that a live car must move to show its heading


@dataclass
class Stop:
    spots: Spots
    rides: list[Ride]
    boarding: bool
    """Whether the riders get in here, or out."""
    route: Route
    """From the stop before."""


class Vehicle(ABC):
    def __init__(self, name: str, area: Area, spots: Spots) -> None:
        self.name, self.area = name, area
        self.stops: list[Stop] = []
        self._spots = spots
        self._leaves = -math.inf

    @abstractmethod
    def arrivals(self, now: float) -> Iterator[tuple[Stop, float]]:
        """Takes off the stops that it has reached, and gives them with their times."""

    @abstractmethod
    def place(self, now: float) -> Place: ...

    def in_service(self, now: float) -> bool:
        return True

    @property
    def last_spots(self) -> Spots:
        """Where it will be when it is free."""
        return [self.stops[-1].route.end] if self.stops else self._spots

    def add_stop(self, now: float, spots: Spots, rides: list[Ride], boarding: bool) -> None:
        if not self.stops:
            self._leaves = max(self._leaves, now)
        self.stops.append(Stop(spots, rides, boarding, self.area.route(self.last_spots, spots)))

    def resume(self, now: float, start: Spots, goal: Spots, ride: Ride) -> None:
        """Takes a rider on from the pick-up after a restart. All aboard have the same goal."""
        if self.stops:
            self.stops[-1].rides.append(ride)
        else:
            self._spots = start[:1]
            self.add_stop(now, goal, [ride], boarding=False)

    def drop(self, now: float, ride: Ride) -> None:
        self._replan(now, self._spots_now(now), ride)

    def planned(self, now: float, stops: int | None = None) -> float:
        """s until it has made so many of its stops, or all, and can drive on."""
        time = max(self._leaves - now, 0.0)
        if self.stops:
            time -= self._share(now) * self.stops[0].route.duration
            time += sum(it.route.duration + DWELL for it in self.stops[:stops])
        return time

    def planned_for(self, now: float, ride: Ride) -> list[float]:
        """s to each stop that is left of a ride."""
        stops = [count for count, it in enumerate(self.stops, 1) if ride in it.rides]
        return [self.planned(now, count) - DWELL for count in stops]

    def line_to(self, now: float, ride: Ride) -> list[list[float]]:
        """The way to the ride's next stop."""
        count = 1 + len(list(takewhile(lambda it: ride not in it.rides, self.stops)))
        first, *others = (it.route.line for it in self.stops[:count])
        ahead = first[first[:, 2] > self._share(now) * first[-1, 2]]
        return [list(self.place(now)), *np.vstack([ahead, *others])[:, :2].round(6).tolist()]

    def _share(self, now: float) -> float:
        """Of the first stop's route, that is behind it."""
        return 0.0

    def _spots_now(self, now: float) -> Spots:
        route = self.stops[0].route
        return (
            [route.spot_at(share * route.distance)] if (share := self._share(now)) else self._spots
        )

    def _replan(self, now: float, spots: Spots, without: Ride | None = None) -> None:
        stops, self.stops, self._spots = self.stops, [], spots
        for stop in stops:
            if rides := [it for it in stop.rides if it is not without]:
                self.add_stop(now, stop.spots, rides, stop.boarding)

    def _arrive(self, time: float) -> tuple[Stop, float]:
        stop = self.stops.pop(0)
        self._spots, self._leaves = [stop.route.end], time + DWELL
        return stop, time


class SimulatedVehicle(Vehicle):
    def __init__(self, name: str, area: Area, spots: Spots, rng: np.random.Generator) -> None:
        super().__init__(name, area, spots[:1])
        self._rng, self._pace = rng, self._new_pace(rng)

    def arrivals(self, now: float) -> Iterator[tuple[Stop, float]]:
        while self.stops and (due := self._due()) <= now:
            self._pace = self._new_pace(self._rng)
            yield self._arrive(due)

    def place(self, now: float) -> Place:
        route = self.stops[0].route if self.stops else self.area.route(self._spots, self._spots)
        return route.place_at(self._share(now) * route.distance if self.stops else 0.0)

    def _share(self, now: float) -> float:
        if now <= self._leaves:
            return 0.0
        return (now - self._leaves) / (due - self._leaves) if now < (due := self._due()) else 1.0

    def _due(self) -> float:
        return self._leaves + self._pace * self.stops[0].route.duration

    @staticmethod
    def _new_pace(rng: np.random.Generator) -> float:
        return PACE * rng.lognormal(0.0, PACE_SPREAD)


class LiveCar(Vehicle):
    """It finds its own way. Its routes here only forecast when it will come."""

    def __init__(self, name: str, area: Area) -> None:
        super().__init__(name, area, area.spots(area.centre))
        self._place, self._heard, self._speed = area.centre, -math.inf, math.inf
        self._mark: Place | None = None
        self._heading: float | None = None

    def report(self, now: float, place: Place) -> None:
        east, north = (self._mark or place).offsets(np.array(place))
        heading, moved = math.atan2(north, east), math.hypot(east, north) > HEADING_BASE
        known = self.in_service(now)
        self._heading = None if not known else heading if moved else self._heading
        spots = self.area.spots(place, self._heading)
        elapsed = now - self._heard
        self._speed = self._place.distance(place) / elapsed if known and elapsed > 0 else math.inf
        self._place, self._heard = place, now
        self._mark = place if moved or not known else self._mark
        self._replan(now, spots)

    def goal(self, now: float) -> Place | None:
        if not self.stops or now < self._leaves:
            return None
        return self.stops[0].route.place_at(math.inf)

    def arrivals(self, now: float) -> Iterator[tuple[Stop, float]]:
        goal, standing = self.goal(now), self.in_service(now) and self._speed < STANDING
        if goal and standing and self._place.distance(goal) < AT_STOP:
            yield self._arrive(now)

    def place(self, now: float) -> Place:
        return self._place

    def in_service(self, now: float) -> bool:
        return now - self._heard < SILENCE
