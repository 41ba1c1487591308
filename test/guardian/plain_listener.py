"""An ordinary rclpy program that knows nothing of guardian but its messages."""

import json

import rclpy
from guardian_msgs.msg import Decision
from rcl_interfaces.srv import GetParameters
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

rclpy.init()
node, heard = rclpy.create_node("listener"), {}
node.create_subscription(
    Decision, "/decision", lambda it: it.armed and heard.update(mode=it.mode), 10
)
node.create_subscription(
    TFMessage, "/tf", lambda it: heard.update(frame=it.transforms[0].child_frame_id), 10
)
NODES = {"steering", "obstacles", "ego", "shared_control", "vehicle"}
while len(heard) < 2 or not set(node.get_node_names()) >= NODES:
    rclpy.spin_once(node)


def call(kind, name, **request):
    client = node.create_client(kind, name)
    client.wait_for_service()
    future = client.call_async(kind.Request(**request))
    rclpy.spin_until_future_complete(node, future)
    return future.result()


heard["reserve"] = (
    call(GetParameters, "/shared_control/get_parameters", names=["planner.reserve"])
    .values[0]
    .double_value
)
heard["reply"] = call(Trigger, "/vehicle/manual").message
print(json.dumps(heard))
