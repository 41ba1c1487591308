"""Starts the processes of a live run together, watches them and stops them in order."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from guardian.graph import build_graph
from guardian.live.forks import PROCESSES, start_server
from guardian.live.interruption import Interruption
from guardian.plan import Plan
from guardian_core.errors import InputError
from guardian_core.settings import CONFIG

RVIZ = "rviz2"
BUILT, CONNECTED, GO = "built", "connected", "go"
PLAYER = "player"
SOURCES = ("simulator", PLAYER)  # the run ends with these
POLL = 0.05  # s
SETTLING = 0.3  # s for publishers to learn of the subscribers that have already seen them
START_LIMIT = 300.0  # s; a first start compiles every kernel
CONNECT_LIMIT = 20.0  # s more; discovery takes a few at most, or else never ends
STOP_LIMIT = 10.0  # s
CAN_PRIORITY = 40  # below the kernel's interrupt threads
UNHURRIED = {
    "scene", "camera_view", "other_cameras", "surround", "signs", "detector", "fleet_link",
    "doctor",
}  # fmt: skip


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
        self._line, theirs = PROCESSES.Pipe()
        self.process = PROCESSES.Process(
            target=_work, args=(name, assignment, dict(environment), theirs)
        )
        with theirs:
            self.process.start()

    def go(self) -> None:
        with suppress(ConnectionError):  # its death is noticed elsewhere
            self._line.send(GO)

    def answered(self) -> bool:
        try:
            answer = self._line.poll() and self._line.recv()
        except (EOFError, ConnectionError):
            answer = f"the {self.name} process failed to start; see its message above"
        if answer and answer not in (BUILT, CONNECTED):
            raise InputError(answer)
        return bool(answer)

    def ask_to_stop(self) -> None:
        self._line.close()
        if self.process.pid and self.process.is_alive():
            with suppress(ProcessLookupError):
                os.kill(self.process.pid, signal.SIGCONT)

    def stop(self) -> None:
        self.ask_to_stop()
        self.process.join(STOP_LIMIT)
        self.process.kill()
        self.process.join()


def _work(name: str, assignment: Assignment, environment: dict[str, str], line: Connection) -> None:
    os.setpgrp()  # so that Ctrl-C reaches only the supervisor
    _take_priority(assignment.nodes)
    os.environ.update(environment)
    sys.path += environment["PYTHONPATH"].split(os.pathsep)
    Path("/proc/self/comm").write_text(name)  # for `ps` and `top`
    from guardian.live import worker  # it imports rclpy, which needs that environment

    worker.main(assignment, line)


def _take_priority(nodes: Sequence[str]) -> None:
    """The CAN loop first, where the system allows, and last what nothing awaits.

    Control stays level with the sensors' drivers: above them, it starves itself of input.
    """
    with suppress(PermissionError):
        if list(nodes) == ["vehicle"]:
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(CAN_PRIORITY))
        elif set(nodes) <= UNHURRIED:
            os.nice(10)
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))  # so as to preempt nobody


def run_live(
    plan: Plan,
    environment: Mapping[str, str],
    only: Sequence[str] = (),
    ros_arguments: Sequence[str] = (),
    ends_with: str | None = None,
) -> Ending:
    """A process that dies is reported and the rest carry on: they may be what stops the car.

    The nodes in `only` share one process, unless the run `ends_with` one of them.
    """
    groups: dict[str, list[str]] = (
        {PLAYER: [PLAYER]} if plan.bags and not plan.playback.external else {}
    )
    for spec in build_graph(plan):
        if spec.name in only or not only:
            groups.setdefault("alone" if only and not ends_with else spec.process, []).append(
                spec.name
            )
    running = tuple(name for names in groups.values() for name in names)
    if missing := set(only) - set(running):
        raise InputError(
            f"this configuration has no node {min(missing)}; check its name and the rig"
        )

    start_server(environment)
    with Interruption() as interrupted, ExitStack() as stack:
        workers = []
        if plan.rviz:
            stack.enter_context(_rviz(plan, environment))
        for name, nodes in groups.items():
            workers.append(
                _Worker(
                    name, Assignment(plan, tuple(nodes), running, tuple(ros_arguments)), environment
                )
            )
            stack.callback(workers[-1].stop)
        stack.callback(_stop_in_order, workers)
        if not _all_ready(workers, interrupted):
            raise KeyboardInterrupt
        for worker in workers:
            worker.go()
        print(
            f"Running {len(running)} nodes in DDS domain {environment['ROS_DOMAIN_ID']}.",
            file=sys.stderr,
            flush=True,
        )
        started = time.monotonic()
        died = _watch(workers, interrupted, [ends_with] if ends_with else SOURCES)
        return Ending(time.monotonic() - started, died, interrupted.came)


def _all_ready(workers: list[_Worker], interrupted: Interruption) -> bool:
    for limit, trouble in (
        (START_LIMIT, "never became ready"),
        (CONNECT_LIMIT, "cannot find the others over DDS; check that loopback is up, and retry"),
    ):
        waiting, deadline = workers, time.monotonic() + limit
        while waiting and not interrupted.wait(POLL):
            waiting = [worker for worker in waiting if not worker.answered()]
            if waiting and time.monotonic() > deadline:
                raise InputError(f"the {waiting[0].name} process {trouble}")
    return not interrupted.wait(SETTLING)


def _watch(
    workers: list[_Worker], interrupted: Interruption, last: Sequence[str]
) -> tuple[str, ...]:
    died: list[str] = []
    while not interrupted.wait(POLL) and len(died) < len(workers):
        for worker in workers:
            status = worker.process.exitcode
            if status and worker.name not in died:
                died.append(worker.name)
                print(
                    f"The {worker.name} process has died (status {status}).",
                    file=sys.stderr,
                    flush=True,
                )
            if status is not None and set(worker.nodes) & set(last):
                return tuple(died)
    return tuple(died)


def _stop_in_order(workers: list[_Worker]) -> None:
    """The car is released at once, and the recorder hears the last of it."""
    others = [worker for worker in workers if "recorder" not in worker.nodes]
    for worker in others:
        worker.ask_to_stop()
    time.sleep(POLL)


@contextmanager
def _rviz(plan: Plan, environment: Mapping[str, str]) -> Iterator[None]:
    clock = f"use_sim_time:={str(bool(plan.bags)).lower()}"
    command = [RVIZ, "-d", str(CONFIG / "guardian.rviz"), "--ros-args", "-p", clock]
    with subprocess.Popen(command, env=environment, stdout=sys.stderr) as process:
        try:
            yield
        finally:
            process.terminate()
