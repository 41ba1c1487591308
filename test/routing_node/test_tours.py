import json
from itertools import pairwise, permutations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from street_maps import at, write_town

from guardian.bench import tsplib
from guardian.importers.stops import read_matrix, read_stops
from guardian_core.errors import InputError
from routing_node.roads.rounds import plan_round
from routing_node.roads.store import load_router
from routing_node.tours import best_tour
from support import guardian, guardian_json, refusal


def cost_of(costs, order):
    return sum(costs[leg] for leg in pairwise([*order, order[0]]))


@settings(max_examples=25)
@given(st.integers(2, 7), st.integers(0, 2**32))
def test_the_exact_methods_match_trying_every_order(count, seed):
    costs = np.random.default_rng(seed).integers(0, 9, (count, count)).astype(float)
    least = min(cost_of(costs, (0, *it)) for it in permutations(range(1, count)))
    for method in "auto", "exact", "brute-force":
        tour = best_tour(costs, method)
        assert tour.cost == cost_of(costs, tour.order) == least


@settings(max_examples=25)
@given(st.integers(8, 40), st.integers(0, 2**32), st.booleans(), st.sampled_from([1e-6, 1, 1e9]))
def test_the_search_visits_every_stop_once_and_beats_nearest_neighbour(
    count, seed, symmetric, unit
):
    costs = np.random.default_rng(seed).integers(0, 20, (count, count)) * float(unit)
    costs += costs.T * symmetric
    tour = best_tour(costs, "search")
    assert (tour.order[0], sorted(tour.order)) == (0, list(range(count)))
    assert tour.cost == pytest.approx(cost_of(costs, tour.order))
    assert tour.cost <= best_tour(costs, "nearest-neighbour").cost * (1 + 1e-9)


def test_the_search_reaches_the_published_optima(data):
    for name, (costs, optimum) in tsplib.instances(data / "tsplib").items():
        assert optimum <= best_tour(costs).cost <= optimum * (1.005 if len(costs) > 52 else 1), name


def test_legs_with_no_way_are_avoided_or_named():
    rng = np.random.default_rng(0)
    costs, ring = np.where(rng.random((20, 20)) < 0.7, np.inf, 9.0), rng.permutation(20)
    costs[ring, np.roll(ring, 1)] = 9
    assert best_tour(costs).cost == 180
    costs[:, 3] = np.inf
    with pytest.raises(InputError, match="to stop 3"):
        best_tour(costs)


def test_a_tour_on_roads_never_turns_round_at_a_stop(tmp_path):
    router, rng = load_router(write_town(tmp_path / "t.osm", size=5)), np.random.default_rng(0)
    stops = [router.snapper.snap(at(rng.uniform(0, 4), rng.integers(5))) for _ in range(9)]
    tour, legs = plan_round(router, stops)
    assert all(a.end == b.start for a, b in pairwise([*legs, legs[0]]))
    assert all(leg.start in stops[it] for leg, it in zip(legs, tour.order, strict=True))
    assert tour.cost == pytest.approx(sum(it.duration for it in legs), abs=0.1)
    assert tour.cost == pytest.approx(plan_round(router, stops, "brute-force")[0].cost)
    assert tour.cost <= plan_round(router, stops, "nearest-neighbour")[0].cost


@pytest.mark.parametrize(
    "text",
    [
        "0,1.5,7\n7,0,2\n3,inf,0",
        "\ufeffCosts, in minutes\r\n\r\n0;1,5;7\r\n;;\r\n7;0;2\r\n3;;0\r\n",
        "from,A,B,C\nA,-,1.5,7\nB,7,-,2\nC,3,-,-\n",
        "A\tB\tC\t\n0\t1,5\t7\t\n7\t0\t2\t\n3\tINF\t0\t\n",
        "0.0e+00  1.5 7\n7 0 2\n3 inf 0\n",
        ",1,2,3\n1,0,1.5,7\n2,7,0,2\n3,3,,0\n",
        ',"1,5",7\n7,,2\n3,,\n',
    ],
)
def test_a_matrix_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "c.csv").write_text(text, "utf-8", newline="")
    assert read_matrix(tmp_path / "c.csv")[1].tolist() == [[0, 1.5, 7], [7, 0, 2], [3, np.inf, 0]]
    assert guardian_json("tour", "--matrix", tmp_path / "c.csv")["cost"] == 6.5


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "no costs"),
        ("0,1,2\n1,0,2\n", "2 rows of 3 costs"),
        ("0,1,2\n1,0\n1,2,0", "line 2: fewer costs"),
        ("0,1\nfar,0", "line 2: cost 'far' is not a number"),
        ("0,-1\n1,0", "line 1: cost -1"),
        ("0;1,234\n1;0", "decimal or thousands"),
        ("0;1.300\n2,5;0", "both commas and points"),
        ("1\n" * 3000, "over 2000 stops"),
        (",B,A\nA,0,1\nB,2,0", "another order"),
        ("\n".join([",".join("1" * 13)] * 13), "13 stops are more than brute-force takes, 12"),
    ],
)
def test_a_matrix_that_could_be_misread_is_refused(tmp_path, text, named):
    (tmp_path / "c.csv").write_text(text)
    assert named in refusal("tour", "--matrix", tmp_path / "c.csv", "--method", "brute-force")


@pytest.mark.parametrize(
    "text",
    [
        "name,lat,lon\nMill,48.5,-11.25",
        "Line 4\n\nLongitude;Latitude;Name\n\N{MINUS SIGN}11,25;48,5°;Mill\n;;\n",
        "stop_id,stop_name,stop_lat,stop_lon\n7,Mill,48.5,-11.25\n",
    ],
)
def test_stops_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "s.csv").write_text(text, "utf-8")
    stops = read_stops(tmp_path / "s.csv")
    assert (stops.names, stops.places) == (["Mill"], [(48.5, -11.25)])


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("x,y\n1,2", "no header names latitude"),
        ("lat,x\n1,2", "line 2: no column is named longitude"),
        ("lat,lon\n48,11\n48,", "line 3: the longitude is missing"),
        ("lat,lon\n48,11\n11,48", "line 3: 11.000000,48.000000 is"),
        ("lat,lon\n" + "48,11\n" * 501, "501 stops; give from 1 to 500"),
    ],
)
def test_bad_stops_are_refused_by_line(tmp_path, text, named):
    (tmp_path / "s.csv").write_text(text)
    assert named in refusal("tour", write_town(tmp_path / "t.osm"), tmp_path / "s.csv")


def test_a_route_is_written_in_each_format_and_over_nothing(tmp_path):
    command = "route", write_town(tmp_path / "t.osm"), "--from", at(0.5, 0), "--to", at(1, 0.5)
    result = guardian_json(*command, "--out", tmp_path / "r.geojson")
    assert (result["distance_m"], result["duration_s"]) == pytest.approx((200, 24), abs=0.2)
    line = np.array([at(0.5, 0), at(1, 0), at(1, 0.5)])
    written = json.loads((tmp_path / "r.geojson").read_text("utf-8"))
    assert written["features"][0]["geometry"]["coordinates"] == pytest.approx(
        line[:, ::-1], abs=1e-6
    )
    assert "OpenStreetMap" in written["attribution"]
    assert "left" in guardian(*command, "--out", tmp_path / "r.GPX").out
    points = ElementTree.parse(tmp_path / "r.GPX").findall(".//{*}trkpt")
    assert [[float(it.get(key)) for key in ("lat", "lon")] for it in points] == pytest.approx(
        line, abs=1e-6
    )
    assert "exists already" in refusal(*command, "--out", tmp_path / "r.GPX")
    assert "no such format" in refusal(*command, "--out", tmp_path / "r.kml")
    assert "not a latitude and a longitude" in refusal(*command, "--closed", "48,1,11,2")
    assert guardian_json(*command, "--heading", 270)["distance_m"] == pytest.approx(600, abs=1)
    assert "closure" in refusal(*command, "--closed", at(1, 0.6))
