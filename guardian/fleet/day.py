"""A simulated day of requests, as fast as it can be worked out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from guardian.fleet.dispatch import Fleet
from guardian.fleet.forecasts import Interval
from guardian.fleet.rides import Ride, Store
from guardian.fleet.services import Service
from guardian.outputs import progress
from guardian_core.errors import InputError
from guardian_core.geodesy import Place
from routing_node.roads.tags import Profile

BATCH, LATE_BATCH = 10.0, 120.0  # s, and s once no more requests come
BY_BUS = 0.1  # of the requests, where there are taxis too
ASKING, NOTICE, CHANCE = 5, 900.0, 0.9  # every fifth asks, 900 s ahead, how to be 90% sure
# The share of each hour from midnight, with a morning and an evening peak.
HOURLY = np.array(
    [2, 1, 1, 1, 1, 3, 7, 14, 16, 11, 9, 9, 10, 10, 9, 10, 13, 16, 14, 10, 8, 7, 5, 3]
)


class _Request(NamedTuple):
    time: float
    kind: Profile
    start: Place
    goal: Place | None


def simulate_day(services: Mapping[Profile, Service], count: int, seed: int) -> dict[str, Any]:
    """Runs on past midnight until nobody is left, and then counts what the store holds."""
    store, now = Store(":memory:"), 0.0
    fleet, refused = Fleet(services, store, now), 0
    requests = list(_requests(services, count, np.random.default_rng(seed)))
    orders, questions = defaultdict(list), defaultdict(list)
    for number, it in enumerate(requests):
        orders[int(it.time // BATCH)].append(it)
        if number % ASKING == 0:
            questions[int((it.time - NOTICE) // BATCH)].append(it)
    rides: dict[_Request, Ride] = {}
    pickups: dict[str, Interval] = {}
    allowances: dict[_Request, float] = {}
    for batch in progress(range(int(24 * 3600 / BATCH)), "the day"):
        now, booked = (batch + 1) * BATCH, []
        for request in orders[batch]:
            try:
                fleet.book(trip := fleet.trip(*request))
                booked.append(trip)
                rides[request] = trip.ride
            except InputError:
                refused += 1
        fleet.step(now)
        pickups |= {
            it.ride.id: fleet.times(now, it).get("pickup", Interval(now, now, now)) for it in booked
        }
        for request in questions[batch]:
            allowances[request] = -fleet.leave_by(now, fleet.trip(now, *request[1:]), 0.0, CHANCE)
    allowed = {rides[request].id: it for request, it in allowances.items() if request in rides}
    for _ in progress(repeat(None), "after midnight"):
        if not (fleet.open and any(it.planned(now) for it in fleet.vehicles.values())):
            break
        fleet.step(now := now + LATE_BATCH)
    done = store.with_status("done")
    store.close()
    return {
        "requests": count,
        "served": len(done),
        "refused": refused,
        "lost": count - refused - len(done),
        "ended_h": round(now / 3600, 1),
        **{
            kind: _figures([it for it in done if it.kind == kind], pickups, allowed)
            for kind in services
        },
    }


def in_words(result: Mapping[str, Any]) -> Iterator[str]:
    for kind in ("taxi", "bus"):
        if (it := result.get(kind)) and it["rides"]:
            yield (
                f"By {kind}: {it['rides']} rides; median wait {it['median_wait_min']:.1f} min, "
                f"longest {it['longest_wait_min']:.0f}; {it['within_interval']} picked up "
                f"within the interval; {it['on_time']} of {it['advised']} who asked when to leave "
                "were on time."
            )
    yield "{served} of {requests} served, {refused} refused, {lost} lost.".format_map(result)


def _requests(
    services: Mapping[Profile, Service], count: int, rng: np.random.Generator
) -> Iterator[_Request]:
    hours = rng.choice(24, count, p=HOURLY / HOURLY.sum()) + rng.random(count)
    for time in np.sort(3600 * hours).tolist():
        by_bus = "taxi" not in services or ("bus" in services and rng.random() < BY_BUS)
        kind: Profile = "bus" if by_bus else "taxi"
        start, goal = services[kind].area.random_places(2, rng)
        yield _Request(time, kind, start, None if by_bus else goal)


def _figures(
    rides: list[Ride], pickups: Mapping[str, Interval], allowed: Mapping[str, float]
) -> dict[str, float]:
    if not rides:
        return {"rides": 0}
    times = [(it.requested, it.picked_up, it.arrived, allowed.get(it.id, np.nan)) for it in rides]
    requested, picked_up, arrived, allowance = np.array(times, float).T
    earliest, _, latest = np.array([pickups[it.id] for it in rides]).T
    advised = int(np.isfinite(allowance).sum())
    return {
        "rides": len(rides),
        "median_wait_min": round(float(np.median(picked_up - requested)) / 60, 1),
        "longest_wait_min": round(float(np.max(picked_up - requested)) / 60, 1),
        "within_interval": int(((earliest <= picked_up) & (picked_up <= latest)).sum()),
        "advised": advised,
        "on_time": int((arrived - requested <= allowance).sum()),
    }
