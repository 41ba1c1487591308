import json
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import closing
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pytest
from street_maps import at, way, write_town

from guardian.fleet.api import create_app
from guardian.fleet.area import Area
from guardian.fleet.dispatch import Fleet
from guardian.fleet.forecasts import Delays
from guardian.fleet.rides import Store
from guardian.fleet.server import Server, listen
from guardian.fleet.services import Taxis
from guardian.fleet.setting_up import Makeup, services_on
from guardian.fleet.vehicles import SimulatedVehicle
from guardian_core import messages as msg
from guardian_core.errors import InputError
from guardian_core.stamps import header_at
from routing_node.fleet_link import FleetLink, FleetLinkParameters, http_client
from routing_node.roads.store import load_router
from support import connected, guardian_json, refusal

TOKEN = "a-token-for-these-tests"
WISH = {"start": at(0.5, 0), "goal": at(4.5, 3)}


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return write_town(tmp_path_factory.mktemp("town") / "town.osm", size=7)


def fleet_on(town, store=":memory:", now=0.0, **makeup):
    return Fleet(services_on(town, Makeup(**makeup)), Store(store), now)


def eastbound_taxis(town, *points):
    area, rng = Area(load_router(town)), np.random.default_rng(0)
    taxis = [SimulatedVehicle(str(it), area, area.spots(at(*it), 0.0), rng) for it in points]
    return Fleet({"taxi": Taxis(area, taxis)}, Store(":memory:"), 0.0)


def book(fleet, start, goal=None, now=0.0):
    fleet.book(trip := fleet.trip(now, "taxi" if goal else "bus", at(*start), goal and at(*goal)))
    return trip.ride


def run_out(fleet, now=0.0):
    while fleet.open:
        fleet.step(now := now + 10)
        assert now < 50_000


def test_the_taxi_is_the_nearest_by_road_and_not_as_the_crow_flies(tmp_path):
    town = write_town(tmp_path / "t.osm", tags={way((1, 1), (2, 1)): {"oneway": "yes"}})
    fleet = eastbound_taxis(town, (1.6, 1), (0.2, 1))
    ride = book(fleet, (1.5, 1), (3, 2.5))
    fleet.step(0.0)
    assert ride.vehicle == "(0.2, 1)"


def test_simultaneous_requests_are_assigned_together(town):
    fleet = eastbound_taxis(town, (0.1, 3), (2.5, 0))
    # The first rider is nearer to the second taxi, but the other rider needs that one more.
    alone = eastbound_taxis(town, (0.1, 3), (2.5, 0))
    ride = book(alone, (2.5, 1), (6, 5.5))
    alone.step(0.0)
    assert ride.vehicle == "(2.5, 0)"
    rides = book(fleet, (2.5, 1), (6, 5.5)), book(fleet, (2.6, 0), (6, 5.5))
    fleet.step(0.0)
    assert [it.vehicle for it in rides] == ["(0.1, 3)", "(2.5, 0)"]


def test_one_taxi_serves_a_queue_in_order_and_skips_who_cancels(town):
    fleet = eastbound_taxis(town, (0.5, 0))
    rides = [book(fleet, (4.5, i), (0.5, i)) for i in range(4)]
    for now in 0.0, 10.0, 20.0:
        fleet.step(now)
    taxi = fleet.vehicle_of(rides[0])
    before = taxi.place(25.0)
    fleet.cancel(25.0, rides[0])
    assert taxi.place(25.0) == pytest.approx(before, abs=1e-7)
    run_out(fleet, 30.0)
    assert [fleet.find(it.id).status for it in rides] == ["cancelled", "done", "done", "done"]
    assert rides[1].arrived < rides[2].picked_up < rides[2].arrived < rides[3].picked_up
    with pytest.raises(InputError, match="too late"):
        fleet.cancel(9999.0, rides[1])


def test_buses_keep_to_their_sectors_and_seats_and_end_at_the_centre(town):
    fleet = fleet_on(town, taxis=0, buses=2, seats=3, centre=at(3.5, 3))
    north = [book(fleet, (0.5 + i, 6), now=i) for i in range(5)]
    south = book(fleet, (1.5, 0))
    run_out(fleet)
    assert {it.vehicle for it in north} == {"Bus 2"}
    assert south.vehicle == "Bus 1"
    assert north[0].arrived == north[2].arrived < north[3].picked_up < north[4].arrived
    assert fleet.vehicles["Bus 2"].place(1e6) == pytest.approx(at(3.5, 3), abs=1e-6)


def test_intervals_learn_how_late_vehicles_run():
    delays, rng = Delays(), np.random.default_rng(0)
    taken = 600 * rng.lognormal(0.7, 0.1, 1500)
    for it in taken[:500]:
        delays.learn("taxi", 600, it)
    earliest, expected, latest = delays.interval("taxi", 0.0, 600)
    assert expected == pytest.approx(600 * np.exp(0.7), rel=0.02)
    assert np.mean((earliest < taken[500:]) & (taken[500:] < latest)) == pytest.approx(
        0.9, abs=0.04
    )


def test_a_day_loses_nobody_and_keeps_its_promises(town):
    day = guardian_json("fleet", town, "--taxis", 4, "--buses", 2, "--day", 400)
    assert (day["served"], day["lost"]) == (400, 0)
    assert day["taxi"]["rides"] + day["bus"]["rides"] == 400
    assert 0.85 < day["taxi"]["within_interval"] / day["taxi"]["rides"] < 0.97
    assert 0.85 < day["taxi"]["on_time"] / day["taxi"]["advised"] < 1


def test_after_a_restart_riders_aboard_stay_aboard_and_all_arrive(town, tmp_path):
    store = Store(tmp_path / "s")
    fleet = Fleet(services_on(town, Makeup(taxis=1, buses=1)), store, 0.0)
    rides = [book(fleet, (0.5, 0), (6, 5.5)), book(fleet, (1.5, 0), (6, 5.5))]
    rides += [book(fleet, (0.5, 6)), book(fleet, (5.5, 6))]
    now = 0.0
    while rides[0].status != "riding":
        fleet.step(now := now + 10)
    store.close()
    fleet = fleet_on(town, tmp_path / "s", now, taxis=1, buses=1)
    assert [fleet.find(it.id).status for it in rides[:2]] == ["riding", "waiting"]
    run_out(fleet, now)
    assert {fleet.find(it.id).status for it in rides} == {"done"}
    assert fleet.find(rides[0].id).picked_up == rides[0].picked_up


def test_a_store_that_is_in_use_or_not_ours_is_left_alone(tmp_path):
    with closing(Store(tmp_path / "s")), pytest.raises(InputError, match="locked"):
        Store(tmp_path / "s")
    with closing(sqlite3.connect(tmp_path / "s")) as later:
        later.execute("PRAGMA user_version = 2")
    (tmp_path / "notes").write_text("not a database, " * 99)
    for name, named in ("s", "of version 1"), ("notes", "not a database"):
        before = (tmp_path / name).read_bytes()
        with pytest.raises(InputError, match=named):
            Store(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_a_ride_that_was_confirmed_survives_a_kill(town, tmp_path):
    command = [sys.executable, "-m", "guardian", "fleet", town, "--port", "0", "--buses", "0"]
    with subprocess.Popen(
        [*command, "--store", tmp_path / "s"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            url = server.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:")
            order = Request(
                f"{url}api/v1/rides",
                json.dumps(WISH).encode(),
                {"Content-Type": "application/json"},
            )
            ride = json.load(build_opener(ProxyHandler({})).open(order, timeout=60))
        finally:
            server.kill()
    fleet = fleet_on(town, tmp_path / "s", buses=0)
    run_out(fleet)
    assert fleet.find(ride["id"]).status == "done"


def client_of(fleet, token=None):
    return create_app(fleet, lambda job: job(0.0), token).test_client()


def test_only_localhost_or_a_token_is_let_in(town):
    assert "GUARDIAN_FLEET_TOKEN" in refusal("fleet", town, "--host", "127.0.0.2")
    with pytest.raises(InputError, match="16 or more"):
        listen("127.0.0.1", 0, "short")
    fleet = fleet_on(town)

    def status(token, **headers):
        return (
            client_of(fleet, token).post("/api/v1/quotes", json=WISH, headers=headers).status_code
        )

    assert [status(None, Host=it) for it in ("localhost:80", "[::1]", "localhost.test")] == [
        200,
        200,
        403,
    ]
    assert [status(TOKEN), status(TOKEN, Authorization="Bearer é")] == [401, 401]
    assert status(TOKEN, Authorization=f"Bearer {TOKEN}", Host="fleet.test") == 200


def test_bad_requests_are_told_why_and_book_nothing(town):
    client = client_of(fleet := fleet_on(town, buses=0))
    for change, named in [
        ({"start": [48]}, "start"),
        ({"start": [float("nan"), 11]}, "start"),
        ({"start": [11, 48]}, "from the nearest usable road"),
        ({"goal": None}, "give a goal"),
        ({"kind": "bus"}, "has no bus"),
        ({"probability": 1}, "probability"),
        ({"deadlin": 1}, "did you mean deadline"),
    ]:
        answer = client.post("/api/v1/rides", json=WISH | change)
        assert (answer.status_code, named in answer.json["error"]) == (400, True), answer.json
    assert client.post("/api/v1/rides", data=json.dumps(WISH)).status_code == 415
    assert client.post("/api/v1/rides", json={"start": "x" * 20_000}).status_code == 413
    assert client.get("/api/v1/rides/' OR ''='").status_code == 404
    assert client.post("/api/v1/cars/Taxi 1", json={"place": at(0, 0)}).status_code == 404
    assert not fleet.open


def test_to_be_surer_one_leaves_earlier(town):
    client, wish = client_of(fleet_on(town)), WISH | {"deadline": 3600}
    quotes = [
        client.post("/api/v1/quotes", json=wish | {"probability": it}).json
        for it in (0.5, 0.9, 0.99)
    ]
    assert 3600 - quotes[0]["arrival"]["expected"] >= quotes[0]["leave_by"]
    assert quotes[0]["leave_by"] > quotes[1]["leave_by"] > quotes[2]["leave_by"]


class Served:
    """A real server with a token, on a clock that the test moves."""

    def __init__(self, town, **makeup):
        self.now, started = 1_800_000_000.0, Future()

        def serve():
            self.fleet = fleet_on(town, now=self.now, **makeup)
            with listen("127.0.0.1", 0, TOKEN) as listener:
                started.set_result(Server(self.fleet, listener, TOKEN, lambda: self.now))
                started.result().run()

        threading.Thread(target=serve, daemon=True).start()
        self.server = started.result(60)
        self.close, self.do = self.server.stop, self.server.hand_over

    def wait(self, seconds):
        self.now += seconds
        self.do(self.fleet.step)


def test_a_live_car_is_sent_to_the_rider_and_on_to_the_goal(town, monkeypatch):
    with closing(Served(town, taxis=0, buses=0, cars=("car",))) as served:
        parameters = FleetLinkParameters(url=served.server.url)
        link = connected(FleetLink(parameters, http_client(parameters)))

        def drive(*points):
            for point in points:
                status = msg.NavSatStatus(msg.NavSatStatus.STATUS_FIX, 1)
                link.handle_fix(
                    msg.NavSatFix(header_at(0, ""), status, *at(*point), 0.0, np.zeros(9), 0)
                )
                link.report()
                served.wait(5)

        drive((0.1, 0))
        assert "token" in link.health().message
        monkeypatch.setenv("GUARDIAN_FLEET_TOKEN", TOKEN)
        ride = served.do(lambda now: book(served.fleet, (1.5, 0), (3.5, 0), now))
        drive((0.1, 0), (0.5, 0))
        assert (ride.status, link.health().message) == ("assigned", "ok")
        link.steady += 20
        link.report()
        served.wait(20)
        assert (ride.status, link.health().message) == ("waiting", "no position")
        drive((1.0, 0), (1.3, 0), (1.45, 0))
        assert ride.status == "assigned", "it has not stopped yet"
        drive(*[(1.45, 0)] * 4)
        assert (ride.status, len(link.goal)) == ("riding", 2), "the rider is getting in"
        drive(*[(1.45, 0)] * 4, (2.5, 0), (3.5, 0), (3.5, 0))
        assert ride.status == "done"
        goals = [(it.latitude, it.longitude) for it in link.goal]
        assert goals == pytest.approx(np.array([at(1.5, 0), at(1.5, 0), at(3.5, 0)]), abs=1e-6)


@pytest.fixture
def phone(browser):
    page = browser.new_page(
        viewport={"width": 375, "height": 667}, has_touch=True, timezone_id="UTC"
    )
    page.set_default_timeout(20_000)
    errors = []
    page.on("pageerror", errors.append)
    page.on(
        "request", lambda it: it.url.startswith(("http://127.0.0.1:", "file:")) or errors.append(it)
    )
    yield page
    page.close()
    assert not errors


def tap(page, place):
    where = "place => new DOMPoint(...toMap(place)).matrixTransform(map.getScreenCTM()).toJSON()"
    point = page.evaluate(where, list(place))
    page.touchscreen.tap(point["x"], point["y"])


def test_a_rider_taps_twice_orders_and_watches_the_taxi_come(town, phone):
    with closing(Served(town, taxis=1, buses=1)) as served:
        phone.clock.install(time=served.now)

        def shows(text, after=0):
            served.wait(after)
            phone.clock.run_for(1000)
            phone.get_by_text(text).wait_for()

        phone.goto(f"{served.server.url}#token={TOKEN}")
        tap(phone, WISH["start"])
        tap(phone, WISH["goal"])
        shows("Pick-up in")
        phone.fill("#deadline", "09:00")
        shows("Order and leave by 08:")
        phone.tap("#order")
        shows("Cancel ride")
        shows("Taxi 1 comes in")
        (trip,) = served.fleet.open.values()
        assert trip.ride.start == pytest.approx(WISH["start"], abs=1e-4)
        assert phone.evaluate("document.documentElement.scrollWidth") == 375
        was = phone.locator(".vehicle").get_attribute("transform")
        served.wait(10)
        phone.clock.run_for(1000)
        phone.locator(f'.vehicle:not([transform="{was}"])').wait_for()
        while trip.ride.status != "riding":
            served.wait(10)
        phone.reload()
        shows("Arriving in")
        shows("You have arrived", after=900)

        phone.tap("#again")
        phone.select_option("#kind", "bus")
        tap(phone, WISH["start"])
        shows("Pick-up in")
        phone.tap("#order")
        shows("Cancel ride")
        phone.tap("#again")
        shows("Tap where you are")
        assert not served.fleet.open


def test_a_tours_page_shows_names_as_text_and_credits_the_map(town, phone, tmp_path):
    name = "</script><img src=x onerror=fail()>"
    (tmp_path / "s.csv").write_text(f"name,lat,lon\n{name},{at(0.5, 0)}\nMill,{at(4.5, 3)}")
    guardian_json("tour", town, tmp_path / "s.csv", "--out", tmp_path / "tour.html")
    phone.goto((tmp_path / "tour.html").as_uri())
    assert phone.locator("li").all_inner_texts() == [name, "Mill"]
    assert 200 < phone.locator("#line").bounding_box()["width"] < 375
    assert phone.get_by_text("OpenStreetMap contributors").is_visible()
