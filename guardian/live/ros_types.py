"""Our topics and parameters in rclpy's terms."""

import importlib
from collections.abc import Iterator
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from guardian_core import settings
from guardian_core.settings import Settings
from guardian_core.topics import Topic


def ros_type(topic: Topic[Any]) -> Any:
    package, _, name = topic.type_name.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)


def qos(topic: Topic[Any], subscribing: bool, depth: int | None = None) -> QoSProfile:
    best_effort = subscribing and topic.from_driver
    return QoSProfile(
        depth=depth or topic.depth,
        reliability=ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if topic.latched else DurabilityPolicy.VOLATILE,
    )


def declare_parameters(ros_node: Any, parameters: Settings) -> Settings:
    """Shows them as ROS parameters, and returns them with any `--ros-args` overrides, checked.

    They are read-only from then on: nobody retunes a moving car.
    """
    fixed = ParameterDescriptor(read_only=True, dynamic_typing=True)
    values = parameters.model_dump(mode="json")
    for path, section, key in _leaves(values, ""):
        section[key] = ros_node.declare_parameter(path, section[key], fixed).value
    return settings.validate(type(parameters), values, f"parameters of {ros_node.get_name()}")


def _leaves(section: dict[str, Any], prefix: str) -> Iterator[tuple[str, dict[str, Any], str]]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, section, key
