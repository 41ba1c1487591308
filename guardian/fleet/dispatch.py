"""The fleet: takes requests, moves its vehicles on, and says when they will come.

It reads no clock, and is used from one thread.
"""

from collections import defaultdict
from collections.abc import Mapping

from guardian.fleet.forecasts import Delays, Interval, Trips
from guardian.fleet.rides import Ride, Store
from guardian.fleet.services import Service, Trip
from guardian.fleet.vehicles import LiveCar, Stop, Vehicle
from guardian_core.errors import InputError
from guardian_core.geodesy import Place
from routing_node.roads.tags import Profile

MOST_OPEN = 5000  # rides

_PlanKind = tuple[Profile, str, str]
"""The vehicle, what the plan rests on, and the event."""


class Fleet:
    def __init__(self, services: Mapping[Profile, Service], store: Store, now: float) -> None:
        self.services, self._store, self._started = services, store, now
        self.vehicles = {it.name: it for service in services.values() for it in service.vehicles}
        self.cars = {name: it for name, it in self.vehicles.items() if isinstance(it, LiveCar)}
        self.open: dict[str, Trip] = {}
        self._delays, self._trips = Delays(), Trips()
        self._promises: dict[Ride, dict[_PlanKind, tuple[float, float]]] = defaultdict(dict)
        for ride in store.with_status("waiting", "assigned", "riding"):
            self._resume(now, ride)

    def trip(self, now: float, kind: Profile, start: Place, goal: Place | None) -> Trip:
        """Checks a wish, and books nothing."""
        if kind not in self.services:
            raise InputError(f"this fleet has no {kind}; ask for a {next(iter(self.services))}")
        if (goal is None) != (kind == "bus"):
            raise InputError("give a goal for a taxi, and none for a bus, which ends at the centre")
        return self._routed(Ride(kind, start, goal or self.services[kind].area.centre, now))

    def book(self, trip: Trip) -> None:
        if len(self.open) >= MOST_OPEN:
            raise InputError(f"{MOST_OPEN} rides are open already; try again later")
        self._store.save(trip.ride)
        self.open[trip.ride.id] = trip

    def find(self, ride_id: str) -> Ride | None:
        return self.open[ride_id].ride if ride_id in self.open else self._store.find(ride_id)

    def cancel(self, now: float, ride: Ride) -> None:
        if ride.status in ("riding", "done"):
            raise InputError("the rider has been picked up, so it is too late to cancel")
        if ride.status != "cancelled":
            self._release(now, ride)
            ride.status = "cancelled"
            self._store.save(ride)
            del self.open[ride.id]

    def step(self, now: float) -> None:
        """Moves every vehicle on, and then assigns together all who are waiting."""
        changed = []
        for vehicle in self.vehicles.values():
            for stop, time in vehicle.arrivals(now) if vehicle.stops else ():
                self._serve(stop, time)
                changed += stop.rides
        for car in (it for it in self.cars.values() if not it.in_service(now)):
            for ride in [ride for it in car.stops if it.boarding for ride in it.rides]:
                self._release(now, ride)
                changed.append(ride)
        for kind, service in self.services.items():
            for trip, vehicle in service.assign(now, self._waiting(kind)):
                trip.ride.status, trip.ride.vehicle = "assigned", vehicle.name
                self._promise(now, trip)
                changed.append(trip.ride)
            for trip in self._waiting(kind):
                if not self._promises.get(trip.ride):
                    self._promise(now, trip)
        if changed:
            self._store.save(*changed)

    def times(self, now: float, trip: Trip) -> dict[str, Interval]:
        """Of the `pickup` and the `arrival`, as far as they are to come and can be told."""
        return {key[-1]: self._delays.interval(key, now, it) for key, it in self._plan(now, trip)}

    def leave_by(self, now: float, trip: Trip, deadline: float, chance: float) -> float:
        """The last moment to order the ride, so as to arrive by the deadline with that chance.

        By then other vehicles will be near than now, so it allows for the worse of the present
        plan and of what the latest riders have met.
        """
        service, direct = self.services[trip.ride.kind], trip.direct.duration
        kind, planned = next(iter(self._plan(now, trip)), (None, direct))
        present = self._delays.allowance(kind, planned + service.if_just_missed(now, trip), chance)
        lately = self._trips.allowance(service.group(trip), direct, planned, chance)
        return deadline - max(present, lately)

    def vehicle_of(self, ride: Ride) -> Vehicle | None:
        return self.vehicles.get(ride.vehicle or "") if ride.id in self.open else None

    def _routed(self, ride: Ride) -> Trip:
        area = self.services[ride.kind].area
        start, goal = area.spots(ride.start), area.spots(ride.goal)
        return Trip(ride, start, goal, area.route(start, goal))

    def _waiting(self, kind: Profile) -> list[Trip]:
        rides = self.open.values()
        return [it for it in rides if it.ride.status == "waiting" and it.ride.kind == kind]

    def _plan(self, now: float, trip: Trip) -> list[tuple[_PlanKind, float]]:
        """s to each of the ride's events that is still to come, under the kind of that plan."""
        ride = trip.ride
        if vehicle := self.vehicle_of(ride):
            times = vehicle.planned_for(now, ride)
        else:
            times = self.services[ride.kind].estimate(now, trip, self._waiting(ride.kind))
        # A taxi is chosen within moments, and then does what was estimated.
        basis = "queue" if ride.kind == "bus" and not vehicle else "route"
        events = zip(("arrival", "pickup"), reversed(times), strict=False)
        return [((ride.kind, basis, event), time) for event, time in events]

    def _promise(self, now: float, trip: Trip) -> None:
        self._promises[trip.ride] |= {key: (now, it) for key, it in self._plan(now, trip)}

    def _serve(self, stop: Stop, time: float) -> None:
        for ride in stop.rides:
            for key, (since, planned) in self._promises[ride].items():
                if key[-1] == ("pickup" if stop.boarding else "arrival"):
                    self._delays.learn(key, planned, time - since)
            if stop.boarding:
                ride.status, ride.picked_up = "riding", time
                continue
            ride.status, ride.arrived, trip = "done", time, self.open.pop(ride.id)
            del self._promises[ride]
            if ride.picked_up is not None and ride.requested >= self._started:
                group, wait = self.services[ride.kind].group(trip), ride.picked_up - ride.requested
                self._trips.learn(group, wait, trip.direct.duration, time - ride.picked_up)

    def _release(self, now: float, ride: Ride) -> None:
        if vehicle := self.vehicle_of(ride):
            vehicle.drop(now, ride)
        ride.status, ride.vehicle = "waiting", None
        self._promises.pop(ride, None)

    def _resume(self, now: float, ride: Ride) -> None:
        """Riders who were aboard stay with their vehicle. All others are assigned afresh."""
        try:
            if ride.kind not in self.services:
                raise InputError(f"there is no {ride.kind}")
            trip = self.open[ride.id] = self._routed(ride)
        except InputError as error:
            raise InputError(
                f"the store has an open ride that this fleet cannot serve ({error}). "
                "Use the map and vehicles that it was made with, or another --store"
            ) from None
        if ride.status == "riding" and (vehicle := self.vehicle_of(ride)):
            vehicle.resume(now, trip.start, trip.goal, ride)
        else:
            ride.status, ride.vehicle, ride.picked_up = "waiting", None, None
            self._store.save(ride)
