"""The HTTP API and the rider's page. Times are seconds since 1970; places are [lat, lon]."""

import hmac
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request
from pydantic import Field, StrictFloat
from werkzeug.exceptions import HTTPException

from guardian.fleet.dispatch import Fleet
from guardian.fleet.drawing import render
from guardian.fleet.rides import Ride
from guardian.fleet.services import Trip
from guardian_core.errors import InputError
from guardian_core.geodesy import Place
from guardian_core.settings import Settings, validate
from routing_node.roads.tags import Profile

LOOPBACK = "localhost", "127.0.0.1", "::1"
MAX_BODY_BYTES = 10_000
_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline'; img-src data:; "
    "style-src 'unsafe-inline'; connect-src 'self'; frame-ancestors 'none'",
}

Json = dict[str, Any]
Job = Callable[[float], Json]
"""Work on the fleet, given the time."""
_Place = tuple[
    Annotated[StrictFloat, Field(ge=-90, le=90)], Annotated[StrictFloat, Field(ge=-180, le=180)]
]
_Body = TypeVar("_Body", bound=Settings)


class Wish(Settings):
    kind: Profile = "taxi"
    start: _Place
    goal: _Place | None = None
    deadline: StrictFloat | None = None
    probability: StrictFloat = Field(0.9, ge=0.5, le=0.99)


class Report(Settings):
    place: _Place


def create_app(fleet: Fleet, run: Callable[[Job], Json], token: str | None) -> Flask:
    """`run` does a job in the fleet's own thread."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    area = list(fleet.services.values())[-1].area
    page = render(
        "rider.html",
        area.router.graph,
        area.junctions,
        kinds=list(fleet.services),
        centre=area.centre,
    )

    @app.before_request
    def admit() -> None:
        if not token:
            # Or any web site could point a name of its own at this address, and read the answers.
            if urlsplit(f"//{request.host}").hostname not in LOOPBACK:
                abort(403, "without a token this fleet answers only to localhost")
        elif request.path != "/":
            given = request.headers.get("Authorization", "")
            if not hmac.compare_digest(given.encode(), f"Bearer {token}".encode()):
                abort(401, "the token is missing or wrong; open the link that you were given")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Json, int]:
        return {"error": str(error)}, 400

    @app.errorhandler(HTTPException)
    def fail(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.get("/")
    def rider_page() -> str:
        return page

    @app.post("/api/v1/quotes")
    def quote() -> Json:
        return run(partial(_answer, fleet, _body(Wish), False))

    @app.post("/api/v1/rides")
    def book() -> tuple[Json, int]:
        return run(partial(_answer, fleet, _body(Wish), True)), 201

    @app.route("/api/v1/rides/<ride_id>", methods=["GET", "DELETE"])
    def ride(ride_id: str) -> Json:
        return run(partial(_follow, fleet, ride_id, request.method == "DELETE"))

    @app.post("/api/v1/cars/<name>")
    def report(name: str) -> Json:
        if name not in fleet.cars:
            abort(404, "no live car has that name; start the fleet with --car NAME")
        return run(partial(_steer, fleet, name, Place(*_body(Report).place)))

    return app


def _body(model: type[_Body]) -> _Body:
    """Only JSON is taken, which another site's page cannot send here without leave."""
    return validate(model, request.get_json(), "the request")


def _answer(fleet: Fleet, wish: Wish, book: bool, now: float) -> Json:
    trip = fleet.trip(now, wish.kind, Place(*wish.start), Place(*wish.goal) if wish.goal else None)
    answer = _outlook(fleet, trip, now) | {"leave_by": None}
    if wish.deadline is not None:
        answer["leave_by"] = fleet.leave_by(now, trip, wish.deadline, wish.probability)
    if book:
        fleet.book(trip)
        return answer | _record(trip.ride)
    if not answer["pickup"]:
        raise InputError(f"no {wish.kind} is in service; try again later")
    return answer


def _follow(fleet: Fleet, ride_id: str, cancel: bool, now: float) -> Json:
    ride = fleet.find(ride_id) or abort(404, "there is no such ride")
    if cancel:
        fleet.cancel(now, ride)
    return _outlook(fleet, fleet.open.get(ride_id), now) | _record(ride)


def _steer(fleet: Fleet, name: str, place: Place, now: float) -> Json:
    fleet.cars[name].report(now, place)
    return {"goal": fleet.cars[name].goal(now)}


def _record(ride: Ride) -> Json:
    return {name: value for name, value in vars(ride).items() if name != "vehicle"}


def _outlook(fleet: Fleet, trip: Trip | None, now: float) -> Json:
    answer: Json = {"now": now, "pickup": None, "arrival": None, "vehicle": None, "line": []}
    if trip is None:
        return answer
    answer |= {event: it._asdict() for event, it in fleet.times(now, trip).items()}
    if vehicle := fleet.vehicle_of(trip.ride):
        where = {"name": vehicle.name, "place": vehicle.place(now)}
        return answer | {"vehicle": where, "line": vehicle.line_to(now, trip.ride)}
    return answer | {"line": trip.direct.line[:, :2].round(6).tolist()}
