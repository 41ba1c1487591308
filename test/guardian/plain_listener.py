"""An ordinary rclpy program that knows nothing of guardian but its messages."""

import json
import sys
from pathlib import Path

import rclpy
from guardian_msgs.msg import Decision
from guardian_msgs.srv import AtPlace
from nav_msgs.msg import Path as Route
from rcl_interfaces.srv import GetParameters
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from ruamel.yaml import YAML
from sensor_msgs.msg import Image, PointCloud2
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

rclpy.init()
node, heard = rclpy.create_node("listener"), {}
node.create_subscription(
    Decision, "/decision", lambda it: it.armed and heard.update(mode=it.mode), 10
)
node.create_subscription(
    TFMessage, "/tf", lambda it: heard.update(frame=it.transforms[0].child_frame_id), 10
)

# As RViz would subscribe.
TYPES = {"PointCloud2": PointCloud2, "MarkerArray": MarkerArray, "Image": Image, "Path": Route}
layout, shown = YAML(typ="safe").load(Path(sys.argv[1]))["Visualization Manager"], {}
for display in layout["Displays"]:
    if kind := TYPES.get(display["Class"].partition("/")[2]):
        topic = display["Topic"]
        reliability, durability = (
            topic[f"{it} Policy"].upper().replace(" ", "_") for it in ("Reliability", "Durability")
        )
        profile = QoSProfile(
            depth=topic["Depth"],
            reliability=ReliabilityPolicy[reliability],
            durability=DurabilityPolicy[durability],
        )
        node.create_subscription(
            kind, topic["Value"], lambda it, kind=kind: shown.update({kind: it}), profile
        )


def call(kind, name, **request):
    client = node.create_client(kind, name)
    client.wait_for_service()
    future = client.call_async(kind.Request(**request))
    rclpy.spin_until_future_complete(node, future)
    return future.result()


NODES = {"steering", "obstacles", "ego", "shared_control", "vehicle"}
while len(heard) < 2 or not set(node.get_node_names()) >= NODES:
    rclpy.spin_once(node)
heard["goal"] = call(AtPlace, "/route/set_goal", latitude=47.0, longitude=8.004).message
while len(shown) < len(TYPES):
    rclpy.spin_once(node)
heard["route_ends_east"] = shown[Route].poses[-1].pose.position.x
heard["reserve"] = (
    call(GetParameters, "/shared_control/get_parameters", names=["planner.reserve"])
    .values[0]
    .double_value
)
heard["replies"] = [call(Trigger, name).message for name in ("/bookmark", "/vehicle/manual")]
parts = [shown[PointCloud2], shown[Image], shown[Route], *shown[MarkerArray].markers]
heard["frames_shown"] = sorted({it.header.frame_id for it in parts})
print(json.dumps(heard))
