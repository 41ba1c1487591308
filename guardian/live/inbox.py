"""Waits for the subscriptions of a process on one wait set.

rclpy's executors rebuild their wait set in Python for every message, which costs more than most
of our nodes' work. This is the only file that uses rclpy's private API.
"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation

from guardian_core import topics

SERVICE_PERIOD = 0.05  # s; each node has seven services, and waiting on all of them is dear
LONG_ROUND = 0.02  # s; a quicker one cannot make a watchdog bark


class Inbox:
    def __init__(self, context: Any, ros_nodes: Sequence[Any]) -> None:
        self._subscriptions = {
            it.handle.pointer: it for node in ros_nodes for it in node.subscriptions
        }
        self._services = {it.handle.pointer: it for node in ros_nodes for it in node.services}
        self._large = [
            pointer
            for pointer, it in self._subscriptions.items()
            if it.qos_profile.depth == 1 and it.topic_name != topics.CLOCK.name
        ]
        """Those that keep only their newest message; first the one that has waited longest."""
        self._handles = [it.handle for it in self._subscriptions.values()]
        sizes = len(self._subscriptions), 0, 0, 0, len(self._services), 0
        self._wait_set = rclpy_implementation.WaitSet(*sizes, context.handle)
        self._services_due = 0.0
        self._numbers: dict[int, int] = {}
        self.skipped: Counter[str] = Counter()
        """On each topic of which only the newest message is kept."""

    def wait(self, timeout: float) -> Iterator[tuple[Any, Any]]:
        """Waiting messages with their subscriptions, once one comes or `timeout` has passed.

        It gives all the small ones, and then one frame or scan. Several of those in a row would
        leave the IMU unread for long enough to be taken for dead. So would being held up over
        these, after which it gives the small ones that came meanwhile.
        """
        ready, began = self._ready(timeout), time.monotonic()
        yield from self._take_small(ready)
        if waiting := [it for it in self._large if it in ready]:
            yield from self._take_newest(waiting[0])
        for pointer in self._wait_set.get_ready_entities("service"):
            _serve(self._services[pointer])
        if time.monotonic() - began > LONG_ROUND:
            yield from self._take_small(set(self._subscriptions))

    def _ready(self, timeout: float) -> set[int]:
        wait_set = self._wait_set
        wait_set.clear_entities()
        for handle in self._handles:
            wait_set.add_subscription(handle)
        if (now := time.monotonic()) >= self._services_due:
            self._services_due = now + SERVICE_PERIOD
            for service in self._services.values():
                wait_set.add_service(service.handle)
        wait_set.wait(max(round(timeout * 1e9), 0))
        return set(wait_set.get_ready_entities("subscription"))

    def _take_small(self, pointers: set[int]) -> Iterator[tuple[Any, Any]]:
        for pointer in pointers.difference(self._large):
            subscription = self._subscriptions[pointer]
            # No more than its depth, so that a flood cannot starve timers.
            for message, _ in islice(_taken(subscription), subscription.qos_profile.depth):
                yield subscription, message

    def _take_newest(self, pointer: int) -> Iterator[tuple[Any, Any]]:
        self._large.remove(pointer)
        self._large.append(pointer)
        subscription = self._subscriptions[pointer]
        for message, info in islice(_taken(subscription), 1):
            if (number := info.get("publication_sequence_number")) is not None:
                before, self._numbers[pointer] = self._numbers.get(pointer, number), number
                if number > before + 1:
                    self.skipped[subscription.topic_name] += number - before - 1
            yield subscription, message


def _taken(subscription: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    while taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        yield taken


def _serve(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if request is not None:
        service.send_response(service.callback(request, service.srv_type.Response()), header)
