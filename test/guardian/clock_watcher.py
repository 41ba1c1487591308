"""An ordinary rclpy program that follows a looping replay's clock, and pauses it."""

import json
import time

import rclpy
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

rclpy.init()
node, times = rclpy.create_node("watcher"), []
node.create_subscription(
    Clock, "/clock", lambda it: times.append(it.clock.sec + it.clock.nanosec / 1e9), 10
)


def listen(seconds):
    times.clear()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline or len(times) < 2:
        rclpy.spin_once(node, timeout_sec=0.05)
    return list(times)


listen(0)
playing = listen(2.5)
client = node.create_client(Trigger, "/player/pause")
client.wait_for_service()
rclpy.spin_until_future_complete(node, client.call_async(Trigger.Request()))
listen(0.2)
paused = listen(0.3)
heard = {"range": [min(playing), max(playing)], "looped": playing != sorted(playing)}
print(json.dumps(heard | {"stood_still": len(set(paused)) == 1}))
