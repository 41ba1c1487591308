"""The lockstep runner: every node in one process, called in time order. It needs no ROS."""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from contextlib import ExitStack
from functools import partial
from typing import Any

from guardian.bags.reader import Record
from guardian.graph import HOP, build_graph, recorded_topics
from guardian.plan import Plan
from guardian.recorder import RecorderNode
from guardian.spec import NodeSpec
from guardian_core import messages as msg
from guardian_core.node import Node
from guardian_core.topics import Topic

_MICROSECONDS = 1_000_000  # the queue counts in these, so that equal times compare equal
_RUN_OUT = 0.03  # s for the last message to work its way through

Interceptor = Callable[[Topic[Any], Any, Callable[[Any], None]], None]
"""Given each published message and the means to send it on, which it may or may not use."""


class Lockstep:
    def __init__(
        self, plan: Plan, start: float, recording: bool = True, only: Set[str] | None = None
    ) -> None:
        self._plan, self._start, self._recording = plan, start, recording
        self._only = only
        self._clock = 0
        self._queue: list[tuple[int, int, Node[Any] | None, Callable[[], object]]] = []
        self._order = itertools.count()
        self._subscribers: dict[str, list[tuple[NodeSpec, Callable[[Any], None]]]] = defaultdict(
            list
        )
        self._stack = ExitStack()
        self._recorded: set[str] = set()
        self._finished = False
        self.nodes: dict[str, Node[Any]] = {}
        # For injecting faults.
        self.halted_until: dict[str, float] = {}
        self.clock_error = 0.0
        self.intercept: Interceptor | None = None

    def __enter__(self) -> "Lockstep":
        specs = [
            spec
            for spec in build_graph(self._plan)
            if self._only is None or spec.name in self._only
        ]
        if self._recording:
            self._recorded = {topic.name for topic in recorded_topics(self._plan, specs)}
        with ExitStack() as stack:
            for spec in specs:
                self._connect(spec, spec.build(stack))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    @property
    def elapsed(self) -> float:
        return self._clock / _MICROSECONDS

    def after(
        self, delay: float, action: Callable[[], object], node: Node[Any] | None = None
    ) -> None:
        due = self._clock + round(delay * _MICROSECONDS)
        heapq.heappush(self._queue, (due, next(self._order), node, action))

    def at(self, time: float, action: Callable[[], object]) -> None:
        self.after(time - self.elapsed, action)

    def run(self, until: float = math.inf) -> None:
        """Until `until` seconds from the start, or until a node has finished."""
        queue, limit = self._queue, until * _MICROSECONDS
        while queue and queue[0][0] <= limit and not self._finished:
            self._clock, _, node, action = heapq.heappop(queue)
            if node is None:
                action()
            elif (wait := self.halted_until.get(node.name, 0.0) - self.elapsed) > 1e-6:
                if wait < math.inf:
                    self.after(wait, action, node)
            else:
                node.steady = self._clock / _MICROSECONDS
                node.now = self._start + node.steady + self.clock_error
                action()
                self._finished = node.finished
        if not self._finished and until < math.inf:
            self._clock = max(self._clock, round(limit))

    def play(self, records: Iterable[Record]) -> None:
        for record in records:
            self.run(record.time - self._start)
            _Publisher(self, record.topic, None).publish(record.message())
        self.run(self.elapsed + _RUN_OUT)

    def _connect(self, spec: NodeSpec, node: Node[Any]) -> None:
        self.nodes[spec.name] = node
        node.warm_up()
        for handler, topic in node.inputs().items():
            for source in self._plan.sources(topic):
                self._subscribers[source.name].append((spec, getattr(node, handler)))
        for attribute, topic in node.outputs().items():
            setattr(node, attribute, _Publisher(self, topic, spec))
        self.after(0.0, node.start, node)
        for method, period in node.timers().items():
            self.after(period, partial(self._repeat, node, getattr(node, method), period), node)

    def _repeat(self, node: Node[Any], method: Callable[[], None], period: float) -> None:
        method()
        self.after(period, partial(self._repeat, node, method, period), node)

    def _deliver(self, topic: Topic[Any], sender: NodeSpec | None, message: Any) -> None:
        latency = sender.latency if sender else 0.0
        for spec, handler in self._subscribers[topic.name]:
            hop = 0.0 if sender and sender.process == spec.process else HOP
            self.after(latency + hop, partial(handler, message), self.nodes[spec.name])
        recorder = self.nodes.get("recorder")
        if topic.name in self._recorded and isinstance(recorder, RecorderNode):
            recorder.record(topic, self._start + self.elapsed + latency, msg.serialize(message))


class _Publisher:
    def __init__(self, runner: Lockstep, topic: Topic[Any], sender: NodeSpec | None) -> None:
        self._runner, self._topic = runner, topic
        self._deliver = partial(runner._deliver, topic, sender)

    @property
    def wanted(self) -> bool:
        name = self._topic.name
        return name in self._runner._recorded or bool(self._runner._subscribers[name])

    def publish(self, message: Any) -> None:
        if self._runner.intercept:
            self._runner.intercept(self._topic, message, self._deliver)
        else:
            self._deliver(message)
