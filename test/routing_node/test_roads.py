import gzip
import heapq
import math
import os
from itertools import pairwise

import numpy as np
import pytest
from street_maps import BLOCK, Highway, at, node, way, write_town

from guardian.fleet.area import Area
from guardian_core.errors import InputError
from guardian_core.geodesy import Place, earth_centred
from routing_node.roads import osm, tags
from routing_node.roads.snapping import Spot
from routing_node.roads.store import load_router


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("50", 50), ("30 mph", 48.28), ("30mph", 48.28), ("60 KM/H", 60), ("70|100", 70),
        ("|80", 80), ("50; 30", 30), ("7,5", 7.5), ("none", math.inf), ("DE:urban", 50),
        ("DE:rural", 100), ("DE:zone30", 30), ("DE:zone:20", 20), ("GB:nsl_single", 97),
        ("walk", 6), ("signals", None), ("0", None), ("-5", None), ("", None),
    ],
)  # fmt: skip
def test_speed_limits_are_read_as_mappers_write_them(text, limit):
    assert tags.speed_limit(text) == pytest.approx(limit, abs=0.01)


@pytest.mark.parametrize(
    ("written", "taxi", "bus"),
    [
        ("", "<>", "<>"),
        ("oneway=yes", ">", ">"),
        ("oneway=Yes", ">", ">"),
        ("oneway=-1", "<", "<"),
        ("oneway=reversible", "", ""),
        ("oneway=yes oneway:bus=no", ">", "<>"),
        ("oneway=yes oneway:psv=no", "<>", "<>"),
        ("oneway=yes oneway:bicycle=no", ">", ">"),
        ("oneway=yes busway=opposite_lane", ">", "<>"),
        ("motor_vehicle:backward=no bus=yes", ">", "<>"),
        ("junction=roundabout", ">", ">"),
        ("junction=roundabout oneway=no", "<>", "<>"),
        ("highway=motorway", ">", ">"),
        ("access=private", "", ""),
        ("access=no psv=yes", "<>", "<>"),
        ("access=no taxi=designated", "<>", ""),
        ("motorcar=no", "", "<>"),
        ("motor_vehicle=delivery;destination", "<>", "<>"),
        ("highway=footway access=yes", "", ""),
        ("highway=construction", "", ""),
        ("highway=pedestrian access=yes", "", ""),
        ("highway=pedestrian bus=yes", "", "<>"),
        ("highway=busway", "", "<>"),
        ("highway=busway bus=no", "", ""),
        ("highway=service area=yes", "", ""),
    ],
)
def test_who_may_drive_which_way(written, taxi, bus):
    tagged = {"highway": "residential"} | dict(it.split("=") for it in written.split())
    for profile, expected in (("taxi", taxi), ("bus", bus)):
        forwards, backwards = tags.speeds(tagged, profile)
        assert "<" * bool(backwards) + ">" * bool(forwards) == expected


def test_each_direction_has_its_limit_and_each_vehicle_its_top_speed():
    tagged = {"highway": "trunk", "maxspeed": "none", "maxspeed:backward": "72"}
    assert tags.speeds(tagged, "taxi") == pytest.approx((130 / 3.6, 20))
    assert tags.speeds(tagged, "bus") == pytest.approx((25, 20))


def blocks(router, start, goal, heading=None):
    return router.between(at(*start), at(*goal), heading).distance / BLOCK


def test_a_route_has_the_length_time_and_turns_of_the_geometry(tmp_path):
    route = load_router(write_town(tmp_path / "t.osm")).between(at(0.5, 0.02), at(2, 0.75))
    assert route.distance == pytest.approx(450, abs=0.1)
    assert route.duration == pytest.approx(45 + 4, abs=0.1)
    assert route.start.distance == pytest.approx(4, abs=0.05)
    assert [(round(it.along), it.turn) for it in route.manoeuvres] == [
        (100, "straight"),
        (300, "left"),
        (450, "arrive"),
    ]
    corners = at(0, 0).offsets(route.line[:, :2])
    assert corners == pytest.approx(np.array([[100, 0], [200, 0], [400, 0], [400, 150]]), abs=0.1)


def test_a_heading_chooses_the_direction_and_nobody_turns_in_the_road(tmp_path):
    router = load_router(write_town(tmp_path / "t.osm"))
    assert blocks(router, (1.5, 1), (1.25, 1), heading=math.pi) == pytest.approx(0.25, abs=0.01)
    assert blocks(router, (1.5, 1), (1.25, 1), heading=0) == pytest.approx(3.75, abs=0.01)


def test_the_fastest_route_may_be_longer_than_the_shortest(tmp_path):
    path = write_town(tmp_path / "t.osm", tags={way((1, 1), (2, 1)): {"maxspeed": "walk"}})
    assert blocks(load_router(path), (0.5, 1), (2.5, 1)) == pytest.approx(4, abs=0.01)
    assert blocks(load_router(path, aim="shortest"), (0.5, 1), (2.5, 1)) == pytest.approx(
        2, abs=0.01
    )


@pytest.mark.parametrize(
    ("barrier", "taxi", "bus"),
    [("bollard", 4, 4), ("bus_trap", 4, 2), ("toll_booth", 2, 2)],
)
def test_barriers_stop_those_they_are_for(tmp_path, barrier, taxi, bus):
    path = write_town(tmp_path / "t.osm", barriers={(2, 0): {"barrier": barrier}}, size=5)
    found = [blocks(load_router(path, it), (0.9, 0), (3.1, 0)) - 0.2 for it in ("taxi", "bus")]
    assert found == pytest.approx([taxi, bus], abs=0.01)


@pytest.mark.parametrize(
    ("rule", "taxi", "bus"),
    [
        ({"restriction": "no_left_turn"}, True, True),
        ({"restriction": "no_left_turn", "except": "bicycle; bus"}, True, False),
        ({"restriction": "no_left_turn", "except": "psv"}, False, False),
        ({"type": "restriction:bus", "restriction:bus": "no_left_turn"}, False, True),
        ({"restriction:hgv": "no_left_turn"}, False, False),
        ({"restriction": "no_left_turn_on_red"}, False, False),
    ],
)
def test_a_restriction_binds_only_those_it_names(tmp_path, rule, taxi, bus):
    left = rule, way((0, 1), (1, 1)), node(1, 1), way((1, 1), (1, 2))
    path = write_town(tmp_path / "t.osm", rules=[left])
    assert [blocks(load_router(path, it), (0.5, 1), (1, 1.5)) > 2 for it in ("taxi", "bus")] == [
        taxi,
        bus,
    ]


def neighbours(point):
    around = [(point[0] + a, point[1] + b) for a, b in ((1, 0), (0, 1), (-1, 0), (0, -1))]
    return [it for it in around if min(it) >= 0 and max(it) < 4]


def fewest_blocks(start, goal, banned):
    """A search that remembers every junction that a rule could be about."""
    frontier, seen = [(0, start)], set()
    while frontier:
        count, walk = heapq.heappop(frontier)
        if walk[-2:] == goal:
            return count
        for onward in (it for it in neighbours(walk[-1]) if it != walk[-2]):
            longer = (*walk, onward)[-5:]
            if longer not in seen and not any(longer[i:] in banned for i in range(3)):
                seen.add(longer)
                heapq.heappush(frontier, (count + 1, longer))
    return None


@pytest.mark.parametrize("seed", range(4))
def test_overlapping_restrictions_by_nodes_and_ways_forbid_just_what_they_say(tmp_path, seed):
    rng, rules, banned = np.random.default_rng(seed), [], set()
    for number in range(16):
        walk = [tuple(rng.integers(4, size=2).tolist())]
        for _ in range(rng.integers(2, 5)):
            choices = [it for it in neighbours(walk[-1]) if it not in walk] or [None]
            walk += filter(None, [choices[rng.integers(len(choices))]])
        first, *vias, last = (way(*it) for it in pairwise(walk))
        only = number < 2 and not any(it[1] == first for it in rules)
        rule = {"restriction": "only_straight_on" if only else "no_u_turn"}
        rules.append((rule, first, vias or node(*walk[1]), last))
        steps = range(2, len(walk))
        strays = {(*walk[:i], it) for i in steps for it in neighbours(walk[i - 1]) if it != walk[i]}
        banned |= strays if only else {tuple(walk)}
    path = write_town(tmp_path / "t.osm", rules=rules)
    router, highway = load_router(path, aim="shortest"), Highway(path)
    sides = [tuple(divmod(it - 100, 10) for it in ends) for ends in router.graph.ends.tolist()]
    free, caught = load_router(write_town(tmp_path / "free.osm"), aim="shortest"), 0
    for start, goal in rng.integers(len(sides), size=(80, 2)).tolist():
        ends = [Spot(start, 100.0)], [Spot(goal, 100.0)]
        route = router.route(*ends)
        assert (route and round(route.distance / BLOCK)) == fewest_blocks(
            sides[start], sides[goal], banned
        )
        if route:
            assert not highway.offences(route)
            if route.cost > free.route(*ends).cost + 1000:
                caught += bool(highway.offences(free.route(*ends)))
    assert caught, "the check of the rules sees a route that ignores them"


@pytest.mark.parametrize("method", ["hierarchy", "dijkstra"])
def test_closures_and_travel_times_change_routes_without_a_rebuild(tmp_path, method):
    router = load_router(write_town(tmp_path / "t.osm"), method=method)
    edges = router.close(at(1.5, 1))
    assert blocks(router, (0.5, 1), (2.5, 1)) == pytest.approx(4, abs=0.01)
    assert blocks(router, (1.5, 1), (2.5, 1)) == pytest.approx(1, abs=0.01)
    with pytest.raises(InputError, match="closure"):
        blocks(router, (0.5, 1), (1.5, 1))
    router.set_speeds(edges, 5.0)
    assert router.between(at(0.5, 1), at(2.5, 1)).duration == pytest.approx(60, abs=0.1)
    router.set_speeds(edges, 1e-9)
    assert blocks(router, (0.5, 1), (2.5, 1)) == pytest.approx(4, abs=0.01)


@pytest.mark.parametrize(("name", "count"), [("malta", 15), ("monaco", 30)])
def test_real_routes_cost_the_same_as_dijkstras_and_keep_the_rules(data, name, count):
    """GUARDIAN_ROUTES=1000 checks that many."""
    path, count = data / f"maps/{name}.osm.pbf", int(os.environ.get("GUARDIAN_ROUTES", count))
    fast, reference, highway = (
        load_router(path),
        load_router(path, method="dijkstra"),
        Highway(path),
    )
    rng, graph = np.random.default_rng(0), fast.graph
    places = [it.moved(*rng.normal(0, 20, 2)) for it in Area(fast).random_places(2 * count, rng)]
    spots = list(map(fast.snapper.snap, places))
    pairs = list(zip(spots[::2], spots[1::2], strict=True))
    for start, goal in pairs:
        route = fast.route(start, goal)
        assert route.cost == reference.route(start, goal).cost
        assert route.duration == pytest.approx(route.cost / 1000, abs=0.2)
        assert not highway.offences(route)
    expected = [[fast.route(a, b).cost / 1000 for b in spots[:3]] for a in spots[:4]]
    for router in fast, reference:
        assert router.table(spots[:4], spots[:3]) == pytest.approx(np.array(expected))
    for _, ways, _ in highway.rules:  # and routes that are tempted to break each restriction
        for start in np.flatnonzero(graph.ways == ways[0]).tolist():
            for goal in np.flatnonzero(graph.ends[:, 0] == graph.ends[start, 1]).tolist():
                route = fast.route([Spot(start, 0.0)], [Spot(goal, 0.1)])
                assert not route or not highway.offences(route)


def test_snapping_finds_the_nearest_of_all_roads(data):
    router, rng = load_router(data / "maps/monaco.osm.pbf"), np.random.default_rng(1)
    graph = router.graph
    usable = np.bincount(graph.districts)[graph.districts[: len(graph.speeds)]] >= 200
    segments = np.setdiff1d(
        np.flatnonzero(np.repeat(usable, np.diff(graph.firsts))), graph.firsts - 1
    )
    points = earth_centred(graph.places)
    starts, runs = points[segments], points[segments + 1] - points[segments]
    for near in rng.choice(graph.places[segments], 40).tolist():
        place = Place(*near).moved(*rng.normal(0, 15, 2))
        seen = earth_centred(np.array([place])) - starts
        shares = np.clip((seen * runs).sum(1) / (runs**2 + 1e-12).sum(1), 0, 1)
        nearest = np.linalg.norm(seen - shares[:, None] * runs, axis=1).min()
        assert router.snapper.snap(place)[0].distance == pytest.approx(nearest, abs=0.01)


def test_a_far_point_and_another_island_are_told_apart(tmp_path):
    router = load_router(write_town(tmp_path / "t.osm", size=2, extra=[[(8, 0), (9, 0)]]))
    with pytest.raises(InputError, match=r"1\.0 km from the nearest usable road"):
        router.between(at(0, 0), at(0.5, -5))
    with pytest.raises(InputError, match="no road leads"):
        router.between(at(0, 0), at(8.5, 0))


def nodes_last(text):
    first, *lines, last = text.splitlines()
    return "\n".join([first, *lines[::-1], last])


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("overpass.osm", lambda it: nodes_last(it).encode()),
        ("editor.osm", lambda it: it.replace('id="', 'id="-').replace('ref="', 'ref="-').encode()),
        ("Town v1.2.OSM.GZ", lambda it: gzip.compress(it.encode())),
        ("cut.xml", lambda it: it.replace(f'<node id="{node(3, 3)}"', '<node id="7"').encode()),
    ],
)
def test_maps_are_read_however_they_were_exported(tmp_path, name, change):
    town = write_town(tmp_path / "t.osm", barriers={(1, 0): {"barrier": "block"}})
    (tmp_path / name).write_bytes(change(town.read_text()))
    assert blocks(load_router(tmp_path / name), (0, 0.5), (2, 0.5)) == pytest.approx(3, abs=0.01)
    assert blocks(load_router(tmp_path / name), (0.5, 0), (1.5, 0)) == pytest.approx(5, abs=0.01)


@pytest.mark.parametrize(
    ("name", "change", "named"),
    [
        ("a.osm", lambda it: it[:900], "not a whole"),
        ("a.osm", lambda it: "", "not a whole"),
        ("a.osm.pbf", lambda it: it, "not a whole"),
        ("a.osm", lambda it: it.replace('lat="48.0', 'lat="north'), "not a whole"),
        ("a.csv", lambda it: it, "not named as a map"),
        ("a.osm", lambda it: it.replace("residential", "footway"), "no road that a taxi may use"),
    ],
)
def test_bad_maps_are_refused_by_cause(tmp_path, name, change, named):
    (tmp_path / name).write_text(change(write_town(tmp_path / "t.osm").read_text()))
    with pytest.raises(InputError, match=named):
        load_router(tmp_path / name)


def test_oversized_maps_are_refused(tmp_path, monkeypatch):
    with (tmp_path / "planet.osm.pbf").open("wb") as file:
        file.truncate(osm.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over 500 MB; cut out"):
        load_router(tmp_path / "planet.osm.pbf")
    monkeypatch.setattr(osm, "MOST_POINTS", 10)
    with pytest.raises(InputError, match="over 10 road points; cut out"):
        load_router(write_town(tmp_path / "t.osm"))


def test_the_cache_serves_a_map_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    load_router(path := write_town(tmp_path / "t.osm"))
    with monkeypatch.context() as patch:
        patch.delattr("routing_node.roads.store.read_extract")
        assert blocks(load_router(path), (0.5, 1), (2.5, 1)) == pytest.approx(2, abs=0.01)
    write_town(path, tags={way((1, 1), (2, 1)): {"oneway": "-1"}})
    assert blocks(load_router(path), (0.5, 1), (2.5, 1)) == pytest.approx(4, abs=0.01)
    assert len(list(tmp_path.rglob("*graph*.npz"))) == 1
