"""Runs some of a graph's nodes in this process, each as a real rclpy node.

Between them, messages pass as objects. They go out on DDS as well whenever anyone subscribes.
"""

import gc
import math
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

import rclpy
from guardian_msgs.srv import AtPlace
from rclpy.parameter import Parameter
from rosbags.serde import SerdeError
from std_srvs.srv import Trigger

from guardian import journal
from guardian.journal import NO_STAMP, Journal, stamp_of
from guardian.live.inbox import Inbox
from guardian.live.ros_types import declare_parameters, qos, ros_type
from guardian.plan import Plan
from guardian.recorder import RecorderNode
from guardian.spec import NodeSpec
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.geodesy import Place
from guardian_core.node import Health, Node, Reply
from guardian_core.topics import Topic

LONGEST_WAIT = 0.05  # s, so that a request to stop is seen
RECORDER_DEPTH = 100


@dataclass(frozen=True)
class _Hosted:
    node: Node[Any]
    ros: Any
    sim_time: bool
    journal: Journal

    def clocks(self) -> tuple[float, float]:
        """Now and steady. A played bag may pause or run fast, and watchdogs must do so with it."""
        if self.sim_time:
            now = self.ros.get_clock().now().nanoseconds / 1e9
            return now, now
        return time.time(), time.monotonic()

    def caller(self, method: str, *topic: str) -> Callable[..., Any]:
        """Calls that method of the node with its clocks set, and notes that in the journal."""
        node, bound, entries = self.node, getattr(self.node, method), self.journal.entries
        number = self.journal.number(node.name, method, *topic)

        def call(*message: Any) -> Any:
            node.now, node.steady = now, steady = self.clocks()
            entries.append((number, now, steady, stamp_of(*message) if message else NO_STAMP))
            return bound(*message)

        return call


@dataclass
class _Timer:
    method: Callable[[], None]
    period: float
    due: float


class Host:
    def __init__(
        self,
        plan: Plan,
        specs: Sequence[NodeSpec],
        recorded: Sequence[Topic[Any]],
        stack: ExitStack,
    ) -> None:
        self._plan, self._journal = plan, Journal()
        self._hosted = [self._build(spec, stack) for spec in specs]
        self._patience = min(it.node.patience for it in self._hosted)
        self._handlers: dict[str, list[Callable[[Any], None]]] = defaultdict(list)
        self._pending: deque[tuple[Callable[[Any], None], Any]] = deque()
        self.subscribed: set[str] = set()
        # Publishers appear only once every kernel is compiled, and so show that we are ready.
        local = {name for hosted in self._hosted for name in self._advertise(hosted)}
        for hosted in self._hosted:
            self._subscribe(hosted, local)
            if isinstance(hosted.node, RecorderNode):
                self._tap(hosted, hosted.node, recorded)
        self._pages = self._hosted[0].ros.create_publisher(
            ros_type(topics.JOURNAL), topics.JOURNAL.name, qos(topics.JOURNAL, subscribing=False)
        )
        self._inbox = Inbox(rclpy.get_default_context(), [hosted.ros for hosted in self._hosted])
        gc.collect()
        gc.freeze()  # or each full collection would walk every imported module, for 100 ms

    def has_publisher(self, topic: str) -> bool:
        return self._hosted[0].ros.count_publishers(topic) > 0

    def run(self, should_stop: Callable[[], bool]) -> None:
        """Until `should_stop`, or until a node has finished."""
        while any(it.sim_time and not it.clocks()[0] for it in self._hosted) and not should_stop():
            self._receive(LONGEST_WAIT)
        timers = [
            _Timer(self._turn_page, journal.PERIOD, 0.0),
            _Timer(self._report_skipped, 1.0, 0.0),
        ]
        for it in self._hosted:
            it.caller("start")()
            timers += [
                _Timer(it.caller(name), period, it.node.steady + period)
                for name, period in it.node.timers().items()
            ]
        wait = 0.0
        while not (should_stop() or any(it.node.finished for it in self._hosted)):
            # First, so that after a stall no watchdog barks at an unread message.
            self._receive(wait)
            wait = self._fire(timers)
            if self._patience:
                time.sleep(self._patience)
                wait = 0.0
        self._receive(0.0)

    def _receive(self, timeout: float) -> None:
        for subscription, message in self._inbox.wait(timeout):
            subscription.callback(message)
            self._drain()

    def _fire(self, timers: list[_Timer]) -> float:
        """Calls those that are due, and returns the time until the next."""
        steady = self._hosted[0].clocks()[1]
        for timer in timers:
            if timer.due <= steady or timer.due > steady + 2 * timer.period:  # or a bag has looped
                timer.due += ((steady - timer.due) // timer.period + 1) * timer.period
                timer.method()
                self._drain()
        if self._hosted[0].sim_time:
            return LONGEST_WAIT  # its time moves only when /clock arrives
        return min(min(timer.due for timer in timers) - time.monotonic(), LONGEST_WAIT)

    def _turn_page(self) -> None:
        page = self._journal.page()
        if self._pages.get_subscription_count():
            self._pages.publish(bytes(msg.serialize(page)))

    def _report_skipped(self) -> None:
        node, now = self._hosted[0].node, self._hosted[0].clocks()[0]
        if not self._patience:  # such a process means to miss some
            for name, count in self._inbox.skipped.items():
                words = "older messages are dropped, as they come faster than they can be used"
                health = Health(msg.DiagnosticStatus.WARN, words, {"dropped_per_second": count})
                node.diagnostics.publish(health.report(name, now))
        self._inbox.skipped.clear()

    def _drain(self) -> None:
        while self._pending:
            handler, message = self._pending.popleft()
            handler(message)

    def _build(self, spec: NodeSpec, stack: ExitStack) -> _Hosted:
        overrides = [Parameter("use_sim_time", value=True)] if self._plan.bags else []
        ros = rclpy.create_node(spec.name, parameter_overrides=overrides, enable_rosout=False)
        stack.callback(ros.destroy_node)
        node = spec.build(stack, declare_parameters(ros, spec.parameters))
        node.warm_up()
        hosted = _Hosted(node, ros, ros.get_parameter("use_sim_time").value, self._journal)
        for method, name in node.services().items():
            kind = AtPlace if hasattr(getattr(node, method), "takes_place") else Trigger
            ros.create_service(kind, name, partial(_answer, hosted.caller(method)))
        return hosted

    def _advertise(self, hosted: _Hosted) -> list[str]:
        """Returns the topics that nodes of this process need not subscribe to."""
        names = []
        for attribute, topic in hosted.node.outputs().items():
            publisher = hosted.ros.create_publisher(
                ros_type(topic), topic.name, qos(topic, subscribing=False)
            )
            by_dds = topic.latched or topic is topics.DIAGNOSTICS  # other processes publish it too
            handlers = [] if by_dds else self._handlers[publisher.topic_name]
            setattr(hosted.node, attribute, _Publisher(publisher, topic, handlers, self._pending))
            names += [] if by_dds else [publisher.topic_name]
        return names

    def _subscribe(self, hosted: _Hosted, local: set[str]) -> None:
        inputs = hosted.node.inputs().items()
        for method, topic in (
            (method, it) for method, kind in inputs for it in self._plan.sources(kind)
        ):
            name = hosted.ros.resolve_topic_name(topic.name)
            self._handlers[name].append(hosted.caller(method, topic.name))
            # One subscription serves the whole process: each costs a wake-up and a copy.
            if name not in local and name not in self.subscribed:
                self.subscribed.add(name)
                callback = partial(self._arrive, topic, self._handlers[name])
                hosted.ros.create_subscription(
                    ros_type(topic), topic.name, callback, qos(topic, subscribing=True), raw=True
                )

    def _arrive(
        self, topic: Topic[Any], handlers: list[Callable[[Any], None]], data: bytes
    ) -> None:
        try:
            message = msg.deserialize(data, topic.type)
        except SerdeError:  # another version of the type; its watchdog reports the silence
            return
        self._pending.extend((handler, message) for handler in handlers)

    def _tap(self, hosted: _Hosted, recorder: RecorderNode, recorded: Sequence[Topic[Any]]) -> None:
        latest = 0.0

        def record(topic: Topic[Any], data: bytes) -> None:
            nonlocal latest
            now = hosted.clocks()[0]
            # A bag that loops is recorded once through.
            latest = math.inf if hosted.sim_time and now < latest else now
            if 0 < latest < math.inf:
                recorder.record(topic, now, data)

        for topic in recorded:
            profile = qos(topic, subscribing=True, depth=RECORDER_DEPTH)
            hosted.ros.create_subscription(
                ros_type(topic), topic.name, partial(record, topic), profile, raw=True
            )
            self.subscribed.add(topic.name)


class _Publisher:
    def __init__(
        self,
        ros: Any,
        topic: Topic[Any],
        handlers: list[Callable[[Any], None]],
        pending: deque[Any],
    ) -> None:
        self._ros, self._latched, self._handlers, self._pending = (
            ros,
            topic.latched,
            handlers,
            pending,
        )

    @property
    def wanted(self) -> bool:
        return bool(self._handlers or self._ros.get_subscription_count())

    def publish(self, message: Any) -> None:
        self._pending.extend((handler, message) for handler in self._handlers)
        if self._latched or self._ros.get_subscription_count():
            self._ros.publish(bytes(msg.serialize(message)))


def _answer(method: Callable[..., Reply], request: Any, response: Any) -> Any:
    place = [Place(request.latitude, request.longitude)] if hasattr(request, "latitude") else []
    response.success, response.message = method(*place)
    return response
