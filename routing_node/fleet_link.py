"""Makes this car one of a fleet's taxis: it says where it is, and is told where to go."""

import json
import math
import os
from collections.abc import Callable
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
from pydantic import BaseModel, Field

from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.geodesy import Place
from guardian_core.node import Health, Node, Output, every, on
from guardian_core.numeric import all_finite
from guardian_core.settings import Settings
from guardian_core.stamps import header_at

TOKEN_VARIABLE = "GUARDIAN_FLEET_TOKEN"  # not a parameter, because runs save those
PERIOD, TIMEOUT, STALE = 1.0, 0.8, 2.0  # s
SAME_GOAL = 1.0  # m
MAX_ANSWER_BYTES = 10_000

Client = Callable[[Place], Place | None]
"""Reports a place and gives the goal, if there is one. Raises `OSError` when it cannot."""


class FleetLinkParameters(Settings):
    url: str = Field("http://127.0.0.1:8080", pattern=r"^https?://[!-~]+$")
    """Where `guardian fleet` listens."""
    car: str = Field("car", pattern=r"^[A-Za-z0-9_-]{1,40}$")
    """The name that the fleet was given with `--car`."""


class _Answer(BaseModel):
    goal: Place | None = None
    error: str = ""


def http_client(parameters: FleetLinkParameters) -> Client:
    url, opener = (
        f"{parameters.url.rstrip('/')}/api/v1/cars/{parameters.car}",
        build_opener(ProxyHandler({})),
    )

    def report(place: Place) -> Place | None:
        body = json.dumps({"place": place}).encode()
        request = Request(url, body, {"Content-Type": "application/json"})
        if token := os.environ.get(TOKEN_VARIABLE):
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            try:
                response = opener.open(request, timeout=TIMEOUT)
            except HTTPError as refusal:
                response = refusal
            with response:
                answer = _Answer.model_validate_json(response.read(MAX_ANSWER_BYTES))
        except (ValueError, HTTPException):
            raise OSError(f"{parameters.url} does not answer as a fleet") from None
        if response.status != 200 or (answer.goal and not answer.goal.on_earth):
            raise OSError(answer.error or f"{parameters.url} gave no usable goal")
        return answer.goal

    return report


class FleetLink(Node[FleetLinkParameters]):
    """Publishes each new goal once. Its client blocks, so it needs a process of its own."""

    name = "fleet_link"

    goal = Output(topics.GOAL)

    def __init__(self, parameters: FleetLinkParameters, client: Client) -> None:
        super().__init__(parameters)
        self._client, self._problem = client, "no position"
        self._place, self._placed = Place(math.nan, math.nan), -math.inf
        self._goal: Place | None = None

    @on(topics.FILTERED_FIX)
    def handle_fix(self, fix: msg.NavSatFix) -> None:
        fixed = fix.status.status >= msg.NavSatStatus.STATUS_FIX
        if fixed and all_finite(fix.latitude, fix.longitude):
            self._place, self._placed = Place(fix.latitude, fix.longitude), self.steady

    @every(PERIOD)
    def report(self) -> None:
        """A car that does not know where it is says nothing, and so is given no riders."""
        if self.steady - self._placed > STALE:
            self._problem = "no position"
            return
        try:
            goal, self._problem = self._client(self._place), ""
        except OSError as error:
            self._problem = f"the fleet: {error}"
            return
        if goal and self._goal and goal.distance(self._goal) < SAME_GOAL:
            return
        self._goal = goal
        if goal:
            header, status = (
                header_at(self.now, "map"),
                msg.NavSatStatus(msg.NavSatStatus.STATUS_FIX, 0),
            )
            unknown = msg.NavSatFix.COVARIANCE_TYPE_UNKNOWN
            self.goal.publish(msg.NavSatFix(header, status, *goal, 0.0, np.zeros(9), unknown))

    def health(self) -> Health:
        return Health(msg.DiagnosticStatus.WARN, self._problem) if self._problem else Health()
