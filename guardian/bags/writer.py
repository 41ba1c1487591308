"""Writes a rosbag2 folder in MCAP, with each message definition embedded."""

from pathlib import Path
from typing import Any

from rosbags import interfaces as bag_types
from rosbags.rosbag2 import StoragePlugin, Writer

from guardian_core import messages as msg
from guardian_core.stamps import NANOSECONDS
from guardian_core.topics import M, Topic

FORMAT_VERSION = 1


class BagWriter:
    def __init__(self, path: Path) -> None:
        self._writer = Writer(path, version=9, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_custom_data("guardian_format_version", str(FORMAT_VERSION))
        self._connections: dict[str, bag_types.Connection] = {}

    def __enter__(self) -> "BagWriter":
        self._writer.open()
        return self

    def __exit__(self, *error: object) -> None:
        # Closed properly after an error too: that is when a recording is wanted most.
        self._writer.close()

    def write(self, topic: Topic[M], time: float, message: M) -> None:
        self.write_serialized(topic, time, msg.serialize(message))

    def write_serialized(self, topic: Topic[Any], time: float, data: bytes | memoryview) -> None:
        if topic.name not in self._connections:
            self._connections[topic.name] = self._writer.add_connection(
                topic.name,
                topic.type_name,
                typestore=msg.TYPESTORE,
                offered_qos_profiles=[_offered_qos(topic)],
            )
        self._writer.write(self._connections[topic.name], round(time * NANOSECONDS), data)


def _offered_qos(topic: Topic[Any]) -> bag_types.Qos:
    """What `ros2 bag play` will publish with."""
    unlimited, durability = bag_types.QosTime(0, 0), bag_types.QosDurability
    return bag_types.Qos(
        history=bag_types.QosHistory.KEEP_LAST,
        depth=topic.depth,
        reliability=bag_types.QosReliability.RELIABLE,
        durability=durability.TRANSIENT_LOCAL if topic.latched else durability.VOLATILE,
        deadline=unlimited,
        lifespan=unlimited,
        liveliness=bag_types.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=unlimited,
        avoid_ros_namespace_conventions=False,
    )
