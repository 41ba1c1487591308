import math

import numpy as np
import pytest

from guardian_core.geodesy import Place
from routing_node.navigator import Navigator
from routing_node.roads.matching import Matcher
from routing_node.roads.store import load_router

CORNER = Place(47.0, 8.0)


def town(folder, streets):
    points = sorted({point for street in streets.values() for point in street})
    nodes = [
        '<node id="{}" lat="{}" lon="{}"/>'.format(number, *CORNER.moved(*point))
        for number, point in enumerate(points, 1)
    ]
    ways = [
        f'<way id="{number}">'
        + "".join(f'<nd ref="{points.index(point) + 1}"/>' for point in street)
        + f'<tag k="highway" v="residential"/><tag k="name" v="{name}"/></way>'
        for number, (name, street) in enumerate(streets.items(), 1)
    ]
    (folder / "town.osm").write_text(f'<osm version="0.6">{"".join(nodes + ways)}</osm>')
    return load_router(folder / "town.osm", method="dijkstra")


@pytest.fixture
def navigator(tmp_path):
    """Going east along Row 0 of a grid, for a goal up Column 1."""
    steps = range(0, 400, 100)
    streets = {f"Row {y // 100}": [(x, y) for x in steps] for y in steps}
    streets |= {f"Column {x // 100}": [(x, y) for y in steps] for x in steps}
    navigator = Navigator(town(tmp_path, streets))
    navigator.head_for(CORNER.moved(100, 250))
    drive(navigator, 20, 60)
    return navigator


def drive(navigator, start, end):
    for x in range(start, end + 1, 2):
        navigator.move_to(CORNER.moved(x, -2), 0.0)


def test_it_counts_down_to_the_next_turn(navigator):
    turn, road, distance, remaining = navigator.next_step()
    assert (turn, road) == ("left", "Column 1")
    assert (distance, remaining) == pytest.approx((40, 290), abs=0.5)


def test_it_finds_another_way_after_a_wrong_turn(navigator):
    drive(navigator, 62, 130)
    assert navigator.next_step()[:2] == ("left", "Column 2")


def test_it_goes_round_a_closure_until_that_is_lifted(navigator):
    navigator.avoid([CORNER.moved(100, 50)])
    drive(navigator, 62, 62)
    assert navigator.next_step()[::3] == ("straight", pytest.approx(488, abs=0.5))
    navigator.avoid([])
    drive(navigator, 64, 64)
    assert navigator.next_step()[0] == "left"


def test_it_leads_only_as_far_as_a_closure_that_cuts_off_the_goal(navigator):
    navigator.avoid([CORNER.moved(100, 250)])
    drive(navigator, 62, 62)
    assert navigator.problem == "no open road leads to the goal"
    assert navigator.next_step()[3] == pytest.approx(38 + 200 - 14, abs=0.5)


def test_a_closure_does_not_change_an_exit_that_is_too_near(navigator):
    navigator.avoid([CORNER.moved(100, 50)])
    navigator.move_to(CORNER.moved(62, -2), 0.0, speed=13.0)
    assert navigator.next_step()[0] == "left"


@pytest.mark.parametrize("seed", range(3))
def test_a_nearer_road_that_cannot_be_reached_does_not_fool_the_matcher(tmp_path, seed):
    streets = {"Ours": [(0, 0), (600, 0)], "Theirs": [(0, 12), (600, 12)]}
    streets |= {name: [(x, 0), (x, 12)] for name, x in (("West", 0), ("East", 600))}
    router, rng = town(tmp_path, streets), np.random.default_rng(seed)
    matcher, ways = Matcher(router), {"matched": set(), "nearest": set()}
    for x in range(100, 500, 5):
        place = CORNER.moved(x, rng.normal(4 * math.sin((x - 100) / 130), 2.5))
        ways["matched"].add(router.graph.ways[matcher.update(place, 0.0, 5.0).edge])
        ways["nearest"].add(router.graph.ways[router.snapper.near(place)[0].edge])
    assert ways == {"matched": {1}, "nearest": {1, 2}}
