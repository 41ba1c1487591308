"""Reads ROS 1 and ROS 2 bags as one stream of messages in time order."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rosbags import rosbag1, rosbag2
from rosbags.serde import SerdeError

from guardian_core import messages as msg
from guardian_core.errors import InputError
from guardian_core.stamps import NANOSECONDS
from guardian_core.topics import M, Topic

_Reader = rosbag1.Reader | rosbag2.Reader


class Record(NamedTuple):
    time: float
    """When it was recorded, which is later than its stamp."""
    topic: Topic[Any]
    data: bytes | memoryview
    """CDR."""

    def message(self) -> Any:
        with _blaming(self.topic.name):
            return msg.deserialize(self.data, self.topic.type)


@dataclass(frozen=True)
class Contents:
    """What a bag has on one topic."""

    type_name: str
    count: int


class Bag:
    """One or more recordings, each a rosbag2 folder, a storage file, a ROS 1 bag or a run."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.name = ", ".join(map(str, paths))
        self._paths = [path / "bag" if (path / "bag").is_dir() else path for path in paths]
        self._readers: list[_Reader] = []
        self._stack = ExitStack()
        self.topics: dict[str, Contents] = {}

    def __enter__(self) -> "Bag":
        with ExitStack() as stack:
            for path in self._paths:
                if not path.exists():
                    raise InputError(f"{path}: no such bag; check the path")
                with _blaming(path):
                    reader = rosbag1.Reader(path) if path.suffix == ".bag" else rosbag2.Reader(path)
                    stack.enter_context(reader)
                self._readers.append(reader)
            self._stack = stack.pop_all()
        for connection in (each for reader in self._readers for each in reader.connections):
            name = _absolute(connection.topic)
            before = self.topics[name].count if name in self.topics else 0
            self.topics[name] = Contents(connection.msgtype, before + connection.msgcount)
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    @property
    def start(self) -> float:
        return min(reader.start_time for reader in self._readers) / NANOSECONDS

    @property
    def end(self) -> float:
        return max(reader.end_time for reader in self._readers) / NANOSECONDS

    def has(self, topic: Topic[Any]) -> bool:
        found = self.topics.get(topic.name)
        return found is not None and found.count > 0 and found.type_name == topic.type_name

    def records(self, topics: Iterable[Topic[Any]]) -> Iterator[Record]:
        wanted = {topic.name: topic for topic in topics if self.has(topic)}
        streams = [self._records(reader, wanted) for reader in self._readers]
        return heapq.merge(*streams, key=lambda record: record.time)

    def messages(self, topic: Topic[M]) -> Iterator[M]:
        return (record.message() for record in self.records([topic]))

    def _records(self, reader: _Reader, wanted: dict[str, Topic[Any]]) -> Iterator[Record]:
        connections = [each for each in reader.connections if _absolute(each.topic) in wanted]
        if not connections:  # rosbags takes an empty list to mean everything
            return
        with _blaming(self.name):
            for connection, time, data in reader.messages(connections):
                topic = wanted[_absolute(connection.topic)]
                ros1 = isinstance(reader, rosbag1.Reader)
                cdr = msg.TYPESTORE.ros1_to_cdr(data, topic.type_name) if ros1 else data
                yield Record(time / NANOSECONDS, topic, cdr)


def _absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


@contextmanager
def _blaming(source: object) -> Iterator[None]:
    try:
        yield
    except (rosbag1.ReaderError, rosbag2.ReaderError, SerdeError, FileNotFoundError) as error:
        raise InputError(
            f"{source}: not a readable bag ({error}); give a whole recording"
        ) from None
