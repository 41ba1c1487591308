"""Serves a fleet. Web threads hand their jobs to the one thread that has its routers and store."""

import logging
import queue
import re
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from waitress.server import create_server
from waitress.wasyncore import close_all

from guardian.fleet.api import LOOPBACK, MAX_BODY_BYTES, Job, Json, create_app
from guardian.fleet.dispatch import Fleet
from guardian_core.errors import InputError
from routing_node.fleet_link import TOKEN_VARIABLE

BATCH = 2.0  # s within which requests count as simultaneous
SHORTEST_TOKEN = 16


def listen(host: str, port: int, token: str | None) -> socket.socket:
    if (token or host not in LOOPBACK) and not re.fullmatch(
        rf"[\w-]{{{SHORTEST_TOKEN},}}", token or "", re.ASCII
    ):
        raise InputError(
            f"a fleet on {host} needs a proper token; set {TOKEN_VARIABLE} to {SHORTEST_TOKEN} "
            "or more random letters, digits, - or _"
        )
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}; change --host or --port"
        ) from None


def steady_clock() -> Callable[[], float]:
    """Seconds since 1970 that never jump."""
    offset = time.time() - time.monotonic()
    return lambda: time.monotonic() + offset


class Server:
    """Make it and run it in the thread that made the fleet."""

    def __init__(
        self, fleet: Fleet, listener: socket.socket, token: str | None, clock: Callable[[], float]
    ) -> None:
        self._fleet, self._clock = fleet, clock
        self._jobs: queue.SimpleQueue[tuple[Job, Future[Json]] | None] = queue.SimpleQueue()
        app = create_app(fleet, self.hand_over, token)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
        self._channels: dict[int, Any] = {}
        self._web: Any = create_server(
            app, self._channels, sockets=[listener], max_request_body_size=10 * MAX_BODY_BYTES
        )
        host, port = listener.getsockname()[:2]
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{port}/"

    def run(self) -> None:
        """Until `stop`. An error in dispatch ends it too, so that no ride is taken and ignored."""
        (web := threading.Thread(target=self._web.run, daemon=True)).start()
        try:
            self._dispatch()
        finally:
            self._web.trigger.pull_trigger(lambda: close_all(self._channels))
            web.join()

    def _dispatch(self) -> None:
        due = self._clock() + BATCH
        while True:
            if (now := self._clock()) >= due:
                self._fleet.step(now)
                due = self._clock() + BATCH
            with suppress(queue.Empty):
                if not (handed := self._jobs.get(timeout=BATCH / 20)):
                    return
                job, answer = handed
                try:
                    answer.set_result(job(self._clock()))
                except Exception as error:
                    answer.set_exception(error)

    def stop(self) -> None:
        self._jobs.put(None)

    def hand_over(self, job: Job) -> Json:
        answer: Future[Json] = Future()
        self._jobs.put((job, answer))
        return answer.result()
