"""Plays a run's sensors and CAN frames best-effort with /clock, knowing nothing of guardian."""

import importlib
import sys
import time
from pathlib import Path

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosbags.rosbag2 import Reader
from rosgraph_msgs.msg import Clock

rclpy.init()
node, sent = rclpy.create_node("somebody_else"), 0
clock = node.create_publisher(Clock, "/clock", qos_profile_sensor_data)
with Reader(Path(sys.argv[1], "bag")) as bag:
    played = [
        it
        for it in bag.connections
        if it.topic.split("/")[1] in ("camera", "lidar", "imu", "gnss", "can", "tf_static")
    ]
    publishers, latched = {}, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    for it in played:
        package, _, name = it.msgtype.split("/")
        kind = getattr(importlib.import_module(f"{package}.msg"), name)
        profile = latched if it.topic == "/tf_static" else qos_profile_sensor_data
        publishers[it.topic] = node.create_publisher(kind, it.topic, profile)
    while not all(
        publishers[it].get_subscription_count()
        for it in ("/can/frames", "/lidar/points", "/imu/data")
    ):
        time.sleep(0.05)
    time.sleep(0.5)
    offset = time.monotonic() - bag.start_time / 1e9
    for connection, stamp, data in bag.messages(played):
        time.sleep(max(offset + stamp / 1e9 - time.monotonic(), 0))
        now = Clock()
        now.clock.sec, now.clock.nanosec = divmod(stamp, 10**9)
        clock.publish(now)
        publishers[connection.topic].publish(bytes(data))
        sent += 1
print(sent)
