"""Preparing a map, routes, tours, and a day of the fleet."""

import statistics
import time
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np

from guardian.bench import routing_peers, tsplib
from guardian.bench.timing import Timing, median_ms, missing
from guardian.fleet.area import Area
from guardian.fleet.day import simulate_day
from guardian.fleet.setting_up import Makeup, services_on
from guardian_core.geodesy import Place
from guardian_core.numeric import Floats
from routing_node.roads.engines import Hierarchy, contraction_order
from routing_node.roads.graph import build_graph
from routing_node.roads.osm import read_extract
from routing_node.roads.router import Router
from routing_node.roads.store import QUICKEST
from routing_node.tours import MOST_STOPS, Method, best_tour

ROUTES, ROUNDS, SEEDS = 1000, 5, 5
METHODS: tuple[Method, ...] = "brute-force", "nearest-neighbour", "auto"
SCATTER = 20.0  # m from a junction to where a query starts or ends


def time_routing(data: Path) -> Iterator[Timing]:
    """With no map in `data` it times only tours; random points stand in for TSPLIB."""
    maps = sorted(data.glob("maps/*.pbf"))
    for path in maps:
        yield from _time_map(path)
    if (data / "tsplib").is_dir():
        problems = tsplib.instances(data / "tsplib")
    else:
        points = np.random.default_rng(0).uniform(0, 10_000, (100, 2))
        costs = np.linalg.norm(points[:, None] - points, axis=2).round()
        problems = {"random points": (costs, best_tour(costs).cost)}
    for name, (costs, best) in problems.items():
        yield from _time_tour(f"tour of {name} ({len(costs)} stops)", costs, best)
    yield from _time_methods()
    for path in maps[:1]:
        yield _time_day(path)


def _time_map(path: Path) -> Iterator[Timing]:
    started = time.perf_counter()
    graph = build_graph(read_extract(path, "taxi"))
    if QUICKEST == "hierarchy":
        router = Router(graph, engine=partial(Hierarchy, order=contraction_order(graph)))
    else:
        router = Router(graph)
    prepared = 1000 * (time.perf_counter() - started)
    area, rng = Area(router), np.random.default_rng(0)
    places = [it.moved(*rng.normal(0, SCATTER, 2)) for it in area.random_places(2 * ROUTES, rng)]
    pairs = list(zip(places[::2], places[1::2], strict=True))

    def query_ms() -> float:
        return statistics.median(_route_ms(router, *it) for it in pairs)

    preparing, routing = f"prepare {path.name}", f"route with snapping and its line, {path.name}"
    with routing_peers.osrm(path) as peer:
        if peer:
            rounds = [(query_ms(), peer[1](pairs)) for _ in range(ROUNDS)]
            ours, theirs = np.median(rounds, axis=0).round(4).tolist()
            yield Timing(preparing, round(prepared), "OSRM's extract and contract", round(peer[0]))
            yield Timing(routing, ours, "OSRM", theirs)
        else:
            absent = f"OSRM (set {routing_peers.OSRM_PYTHON} to a Python with osrm-bindings)"
            yield Timing(preparing, round(prepared), absent, None)
            yield Timing(routing, round(query_ms(), 4), absent, None)


def _time_tour(name: str, costs: Floats, best: float) -> Iterator[Timing]:
    """PyVRP is stopped when it has our cost. Our search is timed both so and whole."""
    cost = best_tour(costs).cost
    whole = f"{name}, whole search, {cost / best - 1:.2%} over the best"
    if not find_spec("pyvrp"):
        yield missing(whole, lambda: best_tour(costs), "PyVRP")
        return
    peer_ms = statistics.median(routing_peers.pyvrp_ms(costs, cost, seed) for seed in range(SEEDS))
    peer = "PyVRP" + " (gave up)" * (peer_ms > 1000 * routing_peers.PATIENCE)
    # Numbering the stops afresh does for our search what another seed does for PyVRP.
    orders = [np.random.default_rng(seed).permutation(len(costs)) for seed in range(SEEDS)]
    searches = [partial(best_tour, costs[np.ix_(it, it)], enough=cost) for it in orders]
    times = median_ms(*searches, lambda: best_tour(costs), rounds=1, calls=3)
    reaching = [
        ms if it().cost <= cost else np.inf for ms, it in zip(times, searches, strict=False)
    ]
    yield Timing(
        f"{name}, until it has its cost", statistics.median(reaching), peer, round(peer_ms, 4)
    )
    yield Timing(whole, times[-1], peer, round(peer_ms, 4))


def _time_methods() -> Iterator[Timing]:
    """On random points, with each leg up to 40% longer than the straight line."""
    rng = np.random.default_rng(0)
    points = rng.uniform(0, 1000, (200, 2))
    costs = np.linalg.norm(points[:, None] - points, axis=2) * rng.uniform(1, 1.4, (200, 200))
    for count, method in product((8, 12, 18, 200), METHODS):
        if count <= MOST_STOPS[method]:
            solve = partial(best_tour, costs[:count, :count], method)
            name = f"tour of {count} stops by {method}, costing {solve().cost:.0f}"
            yield Timing(name, median_ms(solve, rounds=1, calls=3)[0], "", None)


def _time_day(path: Path) -> Timing:
    services, started = services_on(path, Makeup(taxis=200, buses=10)), time.perf_counter()
    lost = simulate_day(services, 10_000, seed=0)["lost"]
    name = f"day of 10,000 requests on {path.name}, {lost} lost"
    return Timing(name, round(1000 * (time.perf_counter() - started)), "", None)


def _route_ms(router: Router, start: Place, goal: Place) -> float:
    started = time.perf_counter()
    _ = router.between(start, goal).line
    return 1000 * (time.perf_counter() - started)
