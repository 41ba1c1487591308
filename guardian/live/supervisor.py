"""Starts the processes of a live run together, watches them and stops them in order."""

import pickle
import select
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from guardian.graph import build_graph
from guardian.plan import Plan
from guardian_core.errors import InputError

READY = "ready"
PLAYER = "player"
SOURCES = ("simulator", PLAYER)  # the run ends with these
POLL = 0.05  # s
SETTLING = 0.3  # s for publishers to learn of the subscribers that have already seen them
START_LIMIT = 300.0  # s; a first start compiles every kernel
STOP_LIMIT = 10.0  # s


@dataclass(frozen=True)
class Assignment:
    plan: Plan
    nodes: tuple[str, ...]
    running: tuple[str, ...]
    """Every node that is being started, in any process."""
    ros_arguments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ending:
    wall: float
    """s from the start signal to the end."""
    died: tuple[str, ...] = ()
    interrupted: bool = False


class _Worker:
    def __init__(self, name: str, assignment: Assignment, environment: Mapping[str, str]) -> None:
        self.name, self.nodes = name, assignment.nodes
        # Its own session, so that Ctrl-C reaches only the supervisor. The name is for `ps`.
        command = [sys.executable, "-m", "guardian.live.worker", name]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True, bufsize=0
        )
        self._assignment = assignment

    def assign(self) -> None:
        self.tell(pickle.dumps(self._assignment))

    def tell(self, data: bytes) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # its death is noticed elsewhere
            self.process.stdin.write(data)

    def answered(self) -> bool:
        assert self.process.stdout
        if not select.select([self.process.stdout], [], [], 0)[0]:
            return False
        answer = self.process.stdout.readline().decode().strip()
        if answer != READY:
            raise InputError(
                answer or f"the {self.name} process failed to start; see its message above"
            )
        return True

    def ask_to_stop(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.send_signal(signal.SIGCONT)

    def stop(self) -> None:
        self.ask_to_stop()
        with self.process:
            try:
                self.process.wait(STOP_LIMIT)
            except subprocess.TimeoutExpired:
                self.process.kill()


def run_live(
    plan: Plan,
    environment: Mapping[str, str],
    only: Sequence[str] = (),
    ros_arguments: Sequence[str] = (),
) -> Ending:
    """A process that dies is reported and the rest carry on: they may be what stops the car."""
    groups: dict[str, list[str]] = {PLAYER: [PLAYER]} if plan.bags else {}
    for spec in build_graph(plan):
        if spec.name in only or not only:
            groups.setdefault("alone" if only else spec.process, []).append(spec.name)
    running = tuple(name for names in groups.values() for name in names)
    if missing := set(only) - set(running):
        raise InputError(
            f"this configuration has no node {min(missing)}; check its name and the rig"
        )

    with _stop_signals() as interrupted, ExitStack() as stack:
        workers = []
        for name, nodes in groups.items():
            workers.append(
                _Worker(
                    name, Assignment(plan, tuple(nodes), running, tuple(ros_arguments)), environment
                )
            )
            stack.callback(workers[-1].stop)
        stack.callback(_stop_in_order, workers)
        for worker in workers:
            worker.assign()
        if not _all_ready(workers, interrupted):
            raise KeyboardInterrupt
        for worker in workers:
            worker.tell(b"!")
        print(
            f"Running {len(running)} nodes in DDS domain {environment['ROS_DOMAIN_ID']}.",
            file=sys.stderr,
            flush=True,
        )
        started = time.monotonic()
        died = _watch(workers, interrupted)
        return Ending(time.monotonic() - started, died, interrupted.is_set())


def _all_ready(workers: list[_Worker], interrupted: threading.Event) -> bool:
    waiting, deadline = workers, time.monotonic() + START_LIMIT
    while waiting and not interrupted.wait(POLL):
        waiting = [worker for worker in waiting if not worker.answered()]
        if waiting and time.monotonic() > deadline:
            raise InputError(
                f"the {waiting[0].name} process never became ready; check that loopback is up"
            )
    return not interrupted.wait(SETTLING)


def _watch(workers: list[_Worker], interrupted: threading.Event) -> tuple[str, ...]:
    died: list[str] = []
    while not interrupted.wait(POLL) and len(died) < len(workers):
        for worker in workers:
            status = worker.process.poll()
            if status and worker.name not in died:
                died.append(worker.name)
                print(
                    f"The {worker.name} process has died (status {status}).",
                    file=sys.stderr,
                    flush=True,
                )
            if status is not None and set(worker.nodes) & set(SOURCES):
                return tuple(died)
    return tuple(died)


def _stop_in_order(workers: list[_Worker]) -> None:
    """The car is released at once, and the recorder hears the last of it."""
    others = [worker for worker in workers if "recorder" not in worker.nodes]
    for worker in others:
        worker.ask_to_stop()
    time.sleep(POLL)


@contextmanager
def _stop_signals() -> Iterator[threading.Event]:
    interrupted = threading.Event()
    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    before = {number: signal.signal(number, lambda *_: interrupted.set()) for number in numbers}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
