"""Message classes, made by rosbags from the same definitions that ROS 2 builds.

Each is an attribute named as in ROS (`messages.Imu`, `messages.Decision`). Their static types
are in `messages.pyi`, which `make stubs` writes.
"""

import os
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from guardian_core.settings import SHARE

_PACKAGES = (
    "builtin_interfaces",
    "diagnostic_msgs",
    "geometry_msgs",
    "guardian_msgs",
    "nav_msgs",
    "rosgraph_msgs",
    "sensor_msgs",
    "std_msgs",
    "tf2_msgs",
    "visualization_msgs",
)

# Live nodes exchange raw bytes, so layouts must be those of the ROS 2 that has been sourced.
_SOURCED = f"ROS2_{os.environ.get('ROS_DISTRO', '').upper()}"
_STORE = Stores.__members__.get(_SOURCED, Stores.ROS2_KILTED)
DISTRIBUTION = _STORE.value.removeprefix("ros2_")
TYPESTORE = get_typestore(_STORE)
for _file in sorted((SHARE / "interfaces" / "msg").glob("*.msg")):
    TYPESTORE.register(get_types_from_msg(_file.read_text(), f"guardian_msgs/msg/{_file.stem}"))

CLASSES = {
    name.rpartition("/")[2]: cls
    for name, cls in TYPESTORE.types.items()
    if name.partition("/")[0] in _PACKAGES
}
globals().update(CLASSES)


def serialize(message: Any) -> memoryview:
    return TYPESTORE.serialize_cdr(message, message.__msgtype__)


def deserialize(data: bytes | memoryview, message_type: Any) -> Any:
    # A memoryview lets images and clouds be views of `data` instead of copies.
    return TYPESTORE.deserialize_cdr(memoryview(data), message_type.__msgtype__)
