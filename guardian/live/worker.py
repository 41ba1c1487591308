"""One process of a live run.

The supervisor writes an `Assignment` and, once every process has answered READY, one more byte.
The end of standard input means stop, so no worker outlives its supervisor, however that dies.
"""

import os
import pickle
import sys
import threading
from contextlib import ExitStack

import rclpy
from rclpy.signals import SignalHandlerOptions

from guardian.graph import build_graph, recorded_topics
from guardian.live.host import Host
from guardian.live.player import Player
from guardian.live.supervisor import PLAYER, READY, Assignment
from guardian_core.errors import InputError

DISCOVERY_POLL = 0.02  # s


def main() -> None:
    # Libraries print what they like, and it must not be taken for our answer.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w", buffering=1)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    assignment: Assignment = pickle.load(sys.stdin.buffer)
    go, stop = threading.Event(), threading.Event()
    threading.Thread(target=_follow_orders, args=(go, stop), daemon=True).start()

    rclpy.init(args=list(assignment.ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
    with ExitStack() as stack:
        stack.callback(rclpy.shutdown)
        try:
            runner = _prepare(assignment, stack, stop)
        except InputError as error:
            print(error, file=answers)
            return
        print(READY, file=answers)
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
    awaited = host.subscribed & (published | {topic.name for topic in plan.played})
    while (
        not assignment.ros_arguments
        and not all(map(host.has_publisher, awaited))
        and not stop.wait(DISCOVERY_POLL)
    ):
        pass
    return host


def _follow_orders(go: threading.Event, stop: threading.Event) -> None:
    while os.read(sys.stdin.fileno(), 1):
        go.set()
    stop.set()
    go.set()


if __name__ == "__main__":
    main()
