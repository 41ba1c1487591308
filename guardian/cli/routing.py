"""Commands for routes, tours and the fleet."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from guardian.cli import options

if TYPE_CHECKING:
    from guardian_core.geodesy import Place
    from routing_node.roads.router import Aim
    from routing_node.roads.tags import Profile
    from routing_node.tours import Method


def _place(text: str) -> Place:
    from guardian_core.geodesy import Place

    plain = text.replace("\N{MINUS SIGN}", "-").replace("°", "").strip("()[] ")
    try:
        place = Place(*map(float, re.split(r"[,;\s]+", plain)))
    except (TypeError, ValueError):
        raise click.BadParameter(
            f"{text!r} is not a latitude and a longitude, such as 35.899,14.514."
        ) from None
    if not place.on_earth:
        raise click.BadParameter(f"{text!r} is not on Earth; give degrees, latitude first.")
    return place


def _printable(name: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", name)


_PLACE: dict[str, Any] = {"type": _place, "metavar": "LAT,LON"}
_VEHICLE = click.Choice(["taxi", "bus"])
_aim = click.option(
    "--shortest",
    "aim",
    flag_value="shortest",
    default="fastest",
    show_default=False,
    help="The least distance, in place of the least time.",
)
_out = options.out(".geojson, .gpx or .html file", default=None)


@click.command()
@click.argument("osm", type=options.FILE)
@click.option("--from", "start", **_PLACE, required=True)
@click.option("--to", "goal", **_PLACE, required=True)
@click.option(
    "--heading", type=click.FloatRange(0, 360), help="At the start, in degrees from north."
)
@click.option("--vehicle", type=_VEHICLE, default="taxi")
@_aim
@click.option("--closed", **_PLACE, multiple=True, help="A point on a closed road; repeatable.")
@_out
@options.as_json
def route(
    osm: Path,
    start: Place,
    goal: Place,
    heading: float | None,
    vehicle: Profile,
    aim: Aim,
    closed: tuple[Place, ...],
    out: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Find the fastest route on an OpenStreetMap file."""
    import math

    from guardian import route_files
    from routing_node.roads.store import load_router

    if heading is not None and math.isnan(heading):
        raise click.UsageError("The heading is not a number.")
    if out:
        route_files.check_out(out, overwrite)
    router = load_router(osm, vehicle, aim)
    for place in closed:
        router.close(place)
    found = router.between(start, goal, None if heading is None else math.radians(90 - heading))
    journey = route_files.Journey([found], ["Start", "Goal"])
    if out:
        route_files.write(journey, out)
    steps = [it for it in found.manoeuvres if it.turn != "straight"]
    off_road = {
        "start_off_road_m": round(found.start.distance, 1),
        "goal_off_road_m": round(found.end.distance, 1),
    }
    turns = [{"along_m": round(it.along, 1), "turn": it.turn, "road": it.road} for it in steps]
    options.show(
        journey.totals | off_road | {"manoeuvres": turns},
        as_json,
        *(f"{it.along / 1000:7.2f} km  {it.turn:8}{_printable(it.road)}".rstrip() for it in steps),
        f"{journey.summary}. The start is {found.start.distance:.0f} m from its road, "
        f"and the goal {found.end.distance:.0f} m.",
    )


@click.command()
@click.argument("osm", type=options.FILE, required=False)
@click.argument("stops_file", metavar="[STOPS.csv]", type=options.FILE, required=False)
@click.option("--matrix", type=options.FILE, help="A CSV of costs, in place of a map and stops.")
@click.option(
    "--method",
    type=click.Choice(["auto", "exact", "search", "brute-force", "nearest-neighbour"]),
    default="auto",
    help="auto is exact for few stops, and searches beyond.",
)
@click.option("--vehicle", type=_VEHICLE, default="bus")
@_aim
@_out
@options.as_json
def tour(
    osm: Path | None,
    stops_file: Path | None,
    matrix: Path | None,
    method: Method,
    vehicle: Profile,
    aim: Aim,
    out: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Order stops into a round trip from the first."""
    from guardian import route_files
    from guardian.importers.stops import read_matrix, read_stops
    from routing_node.roads.rounds import plan_round
    from routing_node.roads.store import load_router
    from routing_node.tours import best_tour, check_size

    totals: dict[str, float] = {}
    if matrix and not (osm or out):
        names, costs = read_matrix(matrix)
        found = best_tour(costs, method)
        summary = f"Cost {found.cost:.12g}"
    elif osm and stops_file and not matrix:
        if out:
            route_files.check_out(out, overwrite)
        stops = read_stops(stops_file)
        check_size(len(names := stops.names), method)
        router = load_router(osm, vehicle, aim)
        found, legs = plan_round(router, stops.snapped(router.snapper), method)
        journey = route_files.Journey(legs, [names[it] for it in found.order])
        if out:
            route_files.write(journey, out)
        totals, summary = journey.totals, journey.summary
    else:
        raise click.UsageError("Give a map and a file of stops, or else --matrix with no --out.")
    result = {
        "cost": round(found.cost, 9),
        "order": found.order,
        "names": [names[it] for it in found.order],
    }
    lines = [f"{it:5}  {_printable(names[it])}" for it in found.order]
    options.show(result | totals, as_json, *lines, f"{summary}, back to the first stop.")


def _car_names(
    context: click.Context, option: click.Parameter, names: tuple[str, ...]
) -> tuple[str, ...]:
    from guardian_core.settings import validate
    from routing_node.fleet_link import FleetLinkParameters

    return tuple(validate(FleetLinkParameters, {"car": it}, "--car").car for it in names)


@click.command()
@click.argument("osm", type=options.FILE)
@click.option("--taxis", type=click.IntRange(0, 2000), default=20, help="Simulated ones.")
@click.option("--buses", type=click.IntRange(0, 100), default=4, help="One for each sector.")
@click.option("--seats", type=click.IntRange(1, 60), default=20, help="In each bus.")
@click.option(
    "--car",
    "cars",
    metavar="NAME",
    multiple=True,
    callback=_car_names,
    help="A live car that may join as a taxi; repeatable.",
)
@click.option("--centre", **_PLACE, help="Where buses end.  [default: the middle of the roads]")
@click.option("--host", default="127.0.0.1", help="Any but loopback needs GUARDIAN_FLEET_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8080, help="0 takes a free one.")
@click.option("--store", type=options.PATH, default="fleet.sqlite", help="Keeps the rides.")
@click.option(
    "--day",
    metavar="REQUESTS",
    type=click.IntRange(1, 100_000),
    help="Serve nothing, and simulate a day.",
)
@options.seed
@options.as_json
def fleet(
    osm: Path, host: str, port: int, store: Path, day: int | None, as_json: bool, **makeup: Any
) -> int:
    """Dispatch taxis and buses, and serve the rider's page."""
    from guardian.fleet import server
    from guardian.fleet.day import in_words, simulate_day
    from guardian.fleet.dispatch import Fleet
    from guardian.fleet.rides import Store
    from guardian.fleet.setting_up import Makeup, services_on
    from routing_node.fleet_link import TOKEN_VARIABLE

    if day:
        if makeup["cars"]:
            raise click.UsageError("A simulated day takes no --car.")
        result = simulate_day(services_on(osm, Makeup(**makeup)), day, makeup["seed"])
        options.show(result, as_json, *in_words(result))
        return bool(result["lost"])
    token, clock = os.environ.get(TOKEN_VARIABLE), server.steady_clock()
    with server.listen(host, port, token) as listener:
        services = services_on(osm, Makeup(**makeup))
        served = server.Server(
            Fleet(services, Store(store.absolute()), clock()), listener, token, clock
        )
        link = served.url + (f"#token=${TOKEN_VARIABLE}" if token else "")
        options.show(
            {"url": served.url}, as_json, f"The rider's page is at {link}", "Ctrl-C stops."
        )
        served.run()
    return 0


COMMANDS = (route, tour, fleet)
