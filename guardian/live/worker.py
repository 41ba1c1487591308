"""One process of a live run.

It answers BUILT and then CONNECTED, and starts when the supervisor says so. The end of that line
means stop, so no worker outlives its supervisor, however that dies.
"""

import os
import sys
import threading
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection

import rclpy
from rclpy.signals import SignalHandlerOptions

from guardian.graph import build_graph, recorded_topics
from guardian.live.host import Host
from guardian.live.player import Player
from guardian.live.supervisor import BUILT, CONNECTED, PLAYER, Assignment
from guardian_core.errors import InputError

DISCOVERY_POLL = 0.02  # s


def main(assignment: Assignment, line: Connection) -> None:
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # standard output is for the result alone
    go, stop = threading.Event(), threading.Event()
    threading.Thread(target=_follow_orders, args=(line, go, stop), daemon=True).start()

    rclpy.init(args=list(assignment.ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
    with ExitStack() as stack:
        stack.callback(rclpy.shutdown)
        try:
            runner = _build(assignment, stack)
        except InputError as error:
            line.send(str(error))
            return
        with suppress(ConnectionError):  # the supervisor has given up
            line.send(BUILT)
            if isinstance(runner, Host) and not assignment.ros_arguments:
                _await_publishers(assignment, runner, stop)
            line.send(CONNECTED)
        go.wait()
        runner.run(stop.is_set)


def _build(assignment: Assignment, stack: ExitStack) -> Host | Player:
    plan = assignment.plan
    if assignment.nodes == (PLAYER,):
        return Player(plan, stack)
    specs = build_graph(plan)
    return Host(
        plan,
        [it for it in specs if it.name in assignment.nodes],
        recorded_topics(plan, specs),
        stack,
    )


def _await_publishers(assignment: Assignment, host: Host, stop: threading.Event) -> None:
    plan = assignment.plan
    running = [spec for spec in build_graph(plan) if spec.name in assignment.running]
    published = {topic.name for spec in running for topic in spec.kind.outputs().values()}
    awaited = host.subscribed & (
        published | {it.name for it in plan.played if not plan.playback.external}
    )
    while not all(map(host.has_publisher, awaited)) and not stop.wait(DISCOVERY_POLL):
        pass


def _follow_orders(line: Connection, go: threading.Event, stop: threading.Event) -> None:
    with suppress(EOFError, ConnectionError):
        while line.recv():
            go.set()
    stop.set()
    go.set()
