"""Waits for the subscriptions of a process on one wait set.

rclpy's executors rebuild their wait set in Python for every message, which costs more than most
of our nodes' work. This is the only file that uses rclpy's private API.
"""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation

SERVICE_PERIOD = 0.05  # s; each node has seven services, and waiting on all of them is dear


class Inbox:
    def __init__(self, context: Any, ros_nodes: Sequence[Any]) -> None:
        self._subscriptions = {
            it.handle.pointer: it for node in ros_nodes for it in node.subscriptions
        }
        self._services = {it.handle.pointer: it for node in ros_nodes for it in node.services}
        self._handles = [it.handle for it in self._subscriptions.values()]
        sizes = len(self._subscriptions), 0, 0, 0, len(self._services), 0
        self._wait_set = rclpy_implementation.WaitSet(*sizes, context.handle)
        self._services_due = 0.0
        self._numbers: dict[int, int] = {}
        self.skipped: Counter[str] = Counter()
        """On each topic of which only the newest message is kept."""

    def wait(self, timeout: float) -> Iterator[tuple[Any, Any]]:
        """Each waiting message with its subscription, once one comes or `timeout` has passed."""
        wait_set = self._wait_set
        wait_set.clear_entities()
        for handle in self._handles:
            wait_set.add_subscription(handle)
        if (now := time.monotonic()) >= self._services_due:
            self._services_due = now + SERVICE_PERIOD
            for service in self._services.values():
                wait_set.add_service(service.handle)
        wait_set.wait(max(round(timeout * 1e9), 0))
        for pointer in wait_set.get_ready_entities("subscription"):
            subscription = self._subscriptions[pointer]
            for _ in range(subscription.qos_profile.depth):  # so that a flood cannot starve timers
                if not (
                    taken := subscription.handle.take_message(
                        subscription.msg_type, subscription.raw
                    )
                ):
                    break
                if subscription.qos_profile.depth == 1:
                    self._count_skipped(pointer, taken[1].get("publication_sequence_number"))
                yield subscription, taken[0]
        for pointer in wait_set.get_ready_entities("service"):
            _serve(self._services[pointer])

    def _count_skipped(self, pointer: int, number: int | None) -> None:
        if number is not None:
            before, self._numbers[pointer] = self._numbers.get(pointer, number), number
            if number > before + 1:
                self.skipped[self._subscriptions[pointer].topic_name] += number - before - 1


def _serve(service: Any) -> None:
    request, header = service.handle.service_take_request(service.srv_type.Request)
    if request is not None:
        service.send_response(service.callback(request, service.srv_type.Response()), header)
