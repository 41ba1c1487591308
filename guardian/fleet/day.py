"""A simulated day of requests, as fast as it can be worked out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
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

BATCH = 10.0  # s
BY_BUS = 0.1  # of the requests, where there are taxis too
CHANCE = 0.9  # with which every rider wants to be on time
# The share of each hour from midnight, with a morning and an evening peak.
HOURLY = np.array(
    [2, 1, 1, 1, 1, 3, 7, 14, 16, 11, 9, 9, 10, 10, 9, 10, 13, 16, 14, 10, 8, 7, 5, 3]
)


class _Request(NamedTuple):
    time: float
    kind: Profile
    start: Place
    goal: Place | None


class _Told(NamedTuple):
    pickup: Interval | None
    allowance: float


def simulate_day(services: Mapping[Profile, Service], count: int, seed: int) -> dict[str, Any]:
    """Runs on past midnight until nobody is left, and then counts what the store holds."""
    store, now = Store(":memory:"), 0.0
    fleet, told, refused = Fleet(services, store, now), {}, 0
    batches = defaultdict(list)
    for request in _requests(services, count, np.random.default_rng(seed)):
        batches[int(request.time // BATCH)].append(request)
    for batch in progress(range(int(24 * 3600 / BATCH)), "the day"):
        now, booked = (batch + 1) * BATCH, []
        for request in batches[batch]:
            try:
                fleet.book(trip := fleet.trip(*request))
                booked.append(trip)
            except InputError:
                refused += 1
        fleet.step(now)
        for trip in booked:
            allowance = -fleet.leave_by(now, trip, 0.0, CHANCE)
            told[trip.ride.id] = _Told(fleet.times(now, trip).get("pickup"), allowance)
    while fleet.open and any(it.stops or it.planned(now - BATCH) for it in fleet.vehicles.values()):
        fleet.step(now := now + BATCH)
    done = store.with_status("done")
    store.close()
    return {
        "requests": count,
        "served": len(done),
        "refused": refused,
        "lost": count - refused - len(done),
        "ended_h": round(now / 3600, 1),
        **{kind: _figures([it for it in done if it.kind == kind], told) for kind in services},
    }


def in_words(result: Mapping[str, Any]) -> Iterator[str]:
    for kind in ("taxi", "bus"):
        if (it := result.get(kind)) and it["rides"]:
            yield (
                f"By {kind}: {it['rides']} rides; median wait {it['median_wait_min']:.1f} min, "
                f"longest {it['longest_wait_min']:.0f}; {it['within_interval']:.0%} picked up "
                f"within the interval; {it['on_time']:.0%} on time when leaving as advised."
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


def _figures(rides: list[Ride], told: Mapping[str, _Told]) -> dict[str, float]:
    if not rides:
        return {"rides": 0}
    requested, picked_up, arrived = np.array(
        [(it.requested, it.picked_up, it.arrived) for it in rides]
    ).T
    earliest, _, latest = np.array([told[it.id].pickup for it in rides]).T
    allowances = np.array([told[it.id].allowance for it in rides])
    figures = {
        "median_wait_min": np.median(picked_up - requested) / 60,
        "longest_wait_min": np.max(picked_up - requested) / 60,
        "within_interval": np.mean((earliest <= picked_up) & (picked_up <= latest)),
        "on_time": np.mean(arrived - requested <= allowances),
    }
    return {"rides": len(rides)} | {name: round(float(it), 3) for name, it in figures.items()}
