"""Runs a live run's nodes again from its sensors and CAN frames, in its journal's order.

Every node gets the same messages at the same times, and so every decision comes out the same.
"""

import heapq
import itertools
import sys
from collections import defaultdict, deque
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import can

from guardian.bags.reader import Bag
from guardian.graph import build_graph, recorded_topics
from guardian.journal import stamp_of
from guardian.origin import Origin
from guardian.outputs import progress
from guardian.plan import Plan, car_wiring, rig_wiring
from guardian.recorder import RecorderNode
from guardian.spec import no_devices
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.node import Node
from guardian_core.stamps import NANOSECONDS
from guardian_core.topics import Topic

LATEST = 1.0  # s by which the recorder may have heard of something after the node that used it
UNFINISHED = 0.3  # s at the end of a run, of which some inputs may not have been recorded
MOST_WAITING = 500  # messages for one handler, whose process may have died
# These hear from outside the graph, and what they published is in the bag.
_SOURCES = ("usb_camera", "nmea_receiver", "doctor", "radio", "routing", "fleet_link")


class _RecordedBus(can.BusABC):
    """Gives each frame at the tick in which it came, and sends nothing."""

    def __init__(self, clock: "Reproduction") -> None:
        self._clock, self.frames = clock, deque[msg.CanFrame]()
        self._is_shutdown = True

    def recv(self, timeout: float | None = None) -> can.Message | None:
        stamp = self.frames[0].stamp if self.frames else None
        if not stamp or stamp.sec * NANOSECONDS + stamp.nanosec > round(
            self._clock.now * NANOSECONDS
        ):
            return None
        it = self.frames.popleft()
        return can.Message(arbitration_id=it.id, is_extended_id=it.extended, data=it.data.tobytes())

    def send(self, msg: can.Message, timeout: float | None = None) -> None:
        pass


class Reproduction:
    def __init__(self, plan: Plan, origin: Origin, stack: ExitStack) -> None:
        config, self.now, self._missing = plan.config, 0.0, 0
        self._buses = [_RecordedBus(self) for _ in range(8)]
        self._plan = replace(
            plan,
            wiring=car_wiring(config) if origin.real_car else rig_wiring(config),
            buses=config.buses,
            transmit=origin.transmit,
            real_car=origin.real_car,
        )
        specs = [it for it in build_graph(self._plan) if it.name not in _SOURCES]
        self._recorded = {it.name for it in recorded_topics(replace(plan, wiring={}), specs)}
        # No real device is ever opened.
        stand_ins = {
            "vehicle": lambda _: {"buses": self._buses},
            "alarm": lambda _: {"speaker": None},
        }
        self._nodes = {
            it.name: replace(it, open_devices=stand_ins.get(it.name, no_devices)).build(stack)
            for it in specs
        }
        self._waiting: dict[str, deque[Any]] = {}
        self._queues: dict[str, list[deque[Any]]] = defaultdict(list)
        for node in self._nodes.values():
            self._connect(node)

    def run(self, bag: Bag) -> None:
        wanted: list[Topic[Any]] = [*self._plan.inputs, topics.CAN_FRAMES, topics.JOURNAL]
        wanted += [topics.ROUTE, topics.NAVIGATION, topics.FITNESS]
        calls: list[tuple[float, int, float, str, int]] = []
        order, newest = itertools.count(), 0.0
        for record in progress(bag.records(wanted), "reproducing", bag.count(wanted)):
            it = record.message()
            if record.topic is topics.JOURNAL:
                columns = (column.tolist() for column in (it.steady, it.now, it.call, it.stamp))
                for steady, now, call, stamp in zip(*columns, strict=True):
                    heapq.heappush(calls, (steady, next(order), now, it.calls[call], stamp))
                    newest = max(newest, steady)
                self._catch_up(calls, newest - LATEST)
            elif record.topic is topics.CAN_FRAMES:
                for frame in (frame for frame in it.frames if not frame.transmitted):
                    self._buses[frame.bus].frames.append(frame)
            else:
                self.deliver(record.topic, it)
        self._catch_up(calls, newest - UNFINISHED)
        if self._missing:
            print(
                f"guardian: {self._missing} messages were not recorded, so decisions may differ",
                file=sys.stderr,
            )

    def deliver(self, topic: Topic[Any], message: Any) -> None:
        for queue in self._queues[topic.name]:
            queue.append(message)

    def publish(self, topic: Topic[Any], message: Any) -> None:
        self.deliver(topic, message)
        recorder = self._nodes["recorder"]
        if topic.name in self._recorded and isinstance(recorder, RecorderNode):
            recorder.record(topic, self.now, msg.serialize(message))

    def _connect(self, node: Node[Any]) -> None:
        node.warm_up()
        for method, kind in node.inputs().items():
            for topic in self._plan.sources(kind):
                queue = self._waiting[f"{node.name} {method} {topic.name}"] = deque(
                    maxlen=MOST_WAITING
                )
                self._queues[topic.name].append(queue)
        for attribute, topic in node.outputs().items():
            wanted = topic.name in self._recorded or not topic.name.startswith("/viz/")
            setattr(node, attribute, _Publisher(self, topic, wanted))

    def _catch_up(self, calls: list[tuple[float, int, float, str, int]], until: float) -> None:
        while calls and calls[0][0] < until:
            steady, _, self.now, call, stamp = heapq.heappop(calls)
            name, method, *topic = call.split()
            if not (node := self._nodes.get(name)):
                continue
            node.now, node.steady = self.now, steady
            if not topic:
                getattr(node, method)()
            elif (message := self._take(self._waiting[call], stamp)) is not None:
                getattr(node, method)(message)

    def _take(self, queue: deque[Any], stamp: int) -> Any:
        """Any that came before it were dropped."""
        place = next((i for i, it in enumerate(queue) if stamp_of(it) == stamp), None)
        self._missing += place is None
        return None if place is None else [queue.popleft() for _ in range(place + 1)][-1]


class _Publisher:
    def __init__(self, runner: Reproduction, topic: Topic[Any], wanted: bool) -> None:
        self._runner, self._topic, self.wanted = runner, topic, wanted

    def publish(self, message: Any) -> None:
        self._runner.publish(self._topic, message)
