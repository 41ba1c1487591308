"""Writes a rosbag2 folder in MCAP, with each message definition embedded."""

import json
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcap.writer import CompressionType, IndexType, Writer
from ruamel.yaml import YAML

from guardian_core import messages as msg
from guardian_core.stamps import NANOSECONDS
from guardian_core.topics import M, Topic

FORMAT_VERSION = 1
_ROSBAG2_VERSION = 8


@dataclass
class _Extent:
    count: int = 0
    first: float = math.inf
    last: float = 0

    def add(self, time: int) -> None:
        self.count, self.first, self.last = (
            self.count + 1,
            min(self.first, time),
            max(self.last, time),
        )

    def described(self) -> dict[str, Any]:
        first = self.first if self.count else 0
        return {
            "starting_time": {"nanoseconds_since_epoch": first},
            "duration": {"nanoseconds": self.last - first},
            "message_count": self.count,
        }


class BagWriter:
    def __init__(self, path: Path, split_bytes: float = math.inf) -> None:
        self._path, self._split_bytes = path, split_bytes
        self._topics: dict[str, Topic[Any]] = {}
        self._counts: Counter[str] = Counter()
        self._latched: dict[str, bytes] = {}
        self._whole, self._files = _Extent(), dict[str, _Extent]()

    def __enter__(self) -> "BagWriter":
        self._path.mkdir(parents=True)
        self._open_file()
        return self

    def __exit__(self, *error: object) -> None:
        # Closed properly after an error too: that is when a recording is wanted most.
        self._close_file()

    def write(self, topic: Topic[M], time: float, message: M) -> None:
        self.write_serialized(topic, time, msg.serialize(message))

    def write_serialized(self, topic: Topic[Any], time: float, data: bytes | memoryview) -> None:
        if self._size > self._split_bytes:
            self._close_file()
            self._open_file()
            for name, kept in self._latched.items():  # so that each file can be used alone
                self._add(self._topics[name], time, kept)
        if topic.latched:
            self._latched[topic.name] = bytes(data)
        self._add(topic, time, data)

    def flush(self) -> None:
        """After this, what has been written survives the death of the process."""
        self._writer.flush()  # type: ignore[no-untyped-call]

    def _add(self, topic: Topic[Any], time: float, data: bytes | memoryview) -> None:
        if topic.name not in self._channels:
            self._topics[topic.name] = topic
            definition, _ = msg.TYPESTORE.generate_msgdef(topic.type_name, ros_version=2)
            schema = self._writer.register_schema(topic.type_name, "ros2msg", definition.encode())
            qos = {"offered_qos_profiles": _offered_qos(topic)}
            self._channels[topic.name] = self._writer.register_channel(
                topic.name, "cdr", schema, qos
            )
        stamp = round(time * NANOSECONDS)
        self._writer.add_message(self._channels[topic.name], stamp, data, stamp)  # type: ignore[arg-type]
        self._size += len(data)
        self._counts[topic.name] += 1
        self._whole.add(stamp)
        self._extent.add(stamp)

    def _open_file(self) -> None:
        name = f"{self._path.name}_{len(self._files)}.mcap"
        self._stream = (self._path / name).open("wb")
        self._writer = Writer(
            self._stream,
            compression=CompressionType.NONE,
            index_types=IndexType.ALL,
            enable_crcs=False,
        )
        self._writer.start("ros2", "guardian")
        self._channels: dict[str, int] = {}
        self._extent = self._files[name] = _Extent()
        self._size = 0
        self._write_metadata()

    def _close_file(self) -> None:
        with self._stream:
            self._writer.finish()  # type: ignore[no-untyped-call]
        self._write_metadata()

    def _write_metadata(self) -> None:
        topics = [
            {
                "message_count": self._counts[name],
                "topic_metadata": {
                    "name": name,
                    "type": it.type_name,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": _offered_qos(it),
                    "type_description_hash": msg.TYPESTORE.hash_rihs01(it.type_name),
                },
            }
            for name, it in self._topics.items()
        ]
        information = self._whole.described() | {
            "version": _ROSBAG2_VERSION,
            "storage_identifier": "mcap",
            "ros_distro": msg.DISTRIBUTION,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": list(self._files),
            "files": [{"path": name} | it.described() for name, it in self._files.items()],
            "topics_with_message_count": topics,
            "custom_data": {"guardian_format_version": str(FORMAT_VERSION)},
        }
        YAML().dump({"rosbag2_bagfile_information": information}, self._path / "metadata.yaml")


def _offered_qos(topic: Topic[Any]) -> str:
    """What `ros2 bag play` will publish with, by rmw's numbers, which every distribution reads."""
    unlimited = {
        name: {"sec": 0, "nsec": 0}
        for name in ("deadline", "lifespan", "liveliness_lease_duration")
    }
    profile = unlimited | {
        "history": 1,  # keep last
        "depth": topic.depth,
        "reliability": 1,  # reliable
        "durability": 1 if topic.latched else 2,  # transient local, or volatile
        "liveliness": 1,  # automatic
        "avoid_ros_namespace_conventions": False,
    }
    return json.dumps([profile])
