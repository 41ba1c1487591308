"""Plays a bag's sensor topics onto DDS in real time, with `/clock`."""

import time
from collections.abc import Callable
from contextlib import ExitStack

import rclpy

from guardian.bags.reader import Bag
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
        node = rclpy.create_node("player", enable_rosout=False)
        stack.callback(node.destroy_node)
        self._publishers = {
            topic.name: node.create_publisher(
                ros_type(topic), topic.name, qos(topic, subscribing=False)
            )
            for topic in (*plan.played, topics.CLOCK)
        }
        self._clock = self._offset = 0.0

    def run(self, should_stop: Callable[[], bool]) -> None:
        self._clock = max(self._bag.start - LEAD_IN, 0.0)
        self._offset = time.monotonic() - self._clock
        for record in self._bag.records(self._played):
            if not self._advance(record.time, should_stop):
                return
            self._publishers[record.topic.name].publish(bytes(record.data))
        self._advance(self._clock + 2 * CLOCK_PERIOD, should_stop)

    def _advance(self, until: float, should_stop: Callable[[], bool]) -> bool:
        while self._clock < until and not should_stop():
            self._clock += CLOCK_PERIOD
            time.sleep(max(self._clock + self._offset - time.monotonic(), 0.0))
            self._publishers[topics.CLOCK.name].publish(
                bytes(msg.serialize(msg.Clock(stamp_at(self._clock))))
            )
        return not should_stop()
