"""Prints what an inbox gives in each round, while every topic always has a message waiting."""

import json
import time

import rclpy
from std_msgs.msg import String

from guardian.live.inbox import Inbox

DEPTHS = {"/camera": 1, "/imu": 10, "/lidar": 1}

rclpy.init()
node = rclpy.create_node("rounds")
for name, depth in DEPTHS.items():
    node.create_subscription(String, name, print, depth, raw=True)
publishers = [node.create_publisher(String, name, 10) for name in DEPTHS]
while not all(it.get_subscription_count() for it in publishers):
    time.sleep(0.01)

inbox, rounds = Inbox(node.context, [node]), []
for _ in range(3):
    for publisher in 2 * publishers:
        publisher.publish(String())
    time.sleep(0.1)
    rounds.append([subscription.topic_name for subscription, _ in inbox.wait(1.0)])
skipped, held_up = dict(inbox.skipped), []
for subscription, _ in inbox.wait(1.0):
    held_up.append(subscription.topic_name)
    if held_up == ["/lidar"]:
        for publisher in publishers:
            publisher.publish(String())
        time.sleep(0.1)
print(json.dumps({"rounds": rounds, "skipped": skipped, "held_up": held_up}))
