"""One process of a live run.

It answers READY, and starts when the supervisor says so. The end of that line means stop, so no
worker outlives its supervisor, however that dies.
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
from guardian.live.supervisor import PLAYER, READY, Assignment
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
            runner = _prepare(assignment, stack, stop)
        except InputError as error:
            line.send(str(error))
            return
        with suppress(ConnectionError):  # the supervisor has given up
            line.send(READY)
        go.wait()
        runner.run(stop.is_set)


def _prepare(assignment: Assignment, stack: ExitStack, stop: threading.Event) -> Host | Player:
    plan = assignment.plan
    if assignment.nodes == (PLAYER,):
        return Player(plan, stack)
    specs = build_graph(plan)
    host = Host(
        plan,
        [it for it in specs if it.name in assignment.nodes],
        recorded_topics(plan, specs),
        stack,
    )
    running = [spec for spec in specs if spec.name in assignment.running]
    published = {topic.name for spec in running for topic in spec.kind.outputs().values()}
    awaited = host.subscribed & (
        published | {it.name for it in plan.played if not plan.playback.external}
    )
    while (
        not assignment.ros_arguments
        and not all(map(host.has_publisher, awaited))
        and not stop.wait(DISCOVERY_POLL)
    ):
        pass
    return host


def _follow_orders(line: Connection, go: threading.Event, stop: threading.Event) -> None:
    with suppress(EOFError, ConnectionError):
        while line.recv():
            go.set()
    stop.set()
    go.set()
