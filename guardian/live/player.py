"""Plays a bag's sensor topics onto DDS, with `/clock`."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

import rclpy
from std_srvs.srv import Trigger

from guardian.bags.reader import Bag
from guardian.live.inbox import Inbox
from guardian.live.ros_types import qos, ros_type
from guardian.plan import Plan
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.stamps import stamp_at

CLOCK_PERIOD = 0.01  # s
LEAD_IN = 0.3  # s of clock before the first message, for every node to follow


class Player:
    def __init__(self, plan: Plan, stack: ExitStack) -> None:
        self._bag, self._played = stack.enter_context(Bag(plan.bags)), plan.played
        self._playback, self._paused = plan.playback, False
        node = rclpy.create_node("player", enable_rosout=False)
        stack.callback(node.destroy_node)
        self._publishers = {
            topic.name: node.create_publisher(
                ros_type(topic), topic.name, qos(topic, subscribing=False)
            )
            for topic in (*plan.played, topics.CLOCK)
        }
        for name, paused in (("pause", True), ("resume", False)):
            node.create_service(Trigger, f"/player/{name}", partial(self._set_paused, paused))
        self._inbox = Inbox(rclpy.get_default_context(), [node])
        self._clock = self._due = 0.0

    def run(self, should_stop: Callable[[], bool]) -> None:
        start, end = self._playback.within(self._bag)
        while not should_stop():
            self._clock, self._due = max(start - LEAD_IN, 0.0), time.monotonic()
            for record in self._bag.excerpt(self._played, start, end):
                if not self._advance(record.time, should_stop):
                    return
                self._publishers[record.topic.name].publish(bytes(record.data))
            self._advance(self._clock + 2 * CLOCK_PERIOD, should_stop)
            if not self._playback.loop:
                return

    def _advance(self, until: float, should_stop: Callable[[], bool]) -> bool:
        while (self._clock < until or self._paused) and not should_stop():
            self._due += CLOCK_PERIOD / (1.0 if self._paused else self._playback.rate)
            list(self._inbox.wait(0.0))
            time.sleep(max(self._due - time.monotonic(), 0.0))
            self._clock += CLOCK_PERIOD * (not self._paused)
            clock = msg.Clock(stamp_at(self._clock))
            self._publishers[topics.CLOCK.name].publish(bytes(msg.serialize(clock)))
        return not should_stop()

    def _set_paused(self, paused: bool, request: Any, response: Any) -> Any:
        self._paused, response.success = paused, True
        response.message = (
            f"{'paused' if paused else 'playing'} at {self._clock - self._bag.start:.2f} s"
        )
        return response
