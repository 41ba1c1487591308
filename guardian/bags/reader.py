"""Reads ROS 1 and ROS 2 bags as one stream of messages in time order."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from rosbags.serde import SerdeError

from guardian.bags.storage import Storage, absolute, open_storage, storage_files
from guardian_core import messages as msg
from guardian_core.errors import InputError
from guardian_core.stamps import NANOSECONDS
from guardian_core.topics import M, Topic


class Record(NamedTuple):
    time: float
    """When it was recorded, which is later than its stamp."""
    topic: Topic[Any]
    data: bytes | memoryview
    """CDR."""

    def message(self) -> Any:
        try:
            return msg.deserialize(self.data, self.topic.type)
        except SerdeError:
            raise InputError(
                f"{self.topic.name} is not a {self.topic.type_name} as we know it; leave it out"
            ) from None


@dataclass(frozen=True)
class Contents:
    """What a bag has on one topic."""

    type_name: str
    count: int


class Bag:
    """One or more recordings, each a rosbag2 folder, a storage file, a ROS 1 bag or a run."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.name, self._paths = ", ".join(map(str, paths)), paths
        self._files: list[Storage] = []
        self._stack = ExitStack()
        self.topics: dict[str, Contents] = {}

    def __enter__(self) -> "Bag":
        with ExitStack() as stack:
            self._files = [
                open_storage(file, stack) for path in self._paths for file in storage_files(path)
            ]
            self._stack = stack.pop_all()
        for name, type_name, count in (
            channel for file in self._files for channel in file.channels
        ):
            before = self.topics[absolute(name)].count if absolute(name) in self.topics else 0
            self.topics[absolute(name)] = Contents(type_name, before + count)
        self._files = [file for file in self._files if any(count for _, _, count in file.channels)]
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    @property
    def start(self) -> float:
        return min((file.start for file in self._files), default=0) / NANOSECONDS

    @property
    def end(self) -> float:
        return max((file.end for file in self._files), default=0) / NANOSECONDS

    def has(self, topic: Topic[Any]) -> bool:
        found = self.topics.get(topic.name)
        return found is not None and found.count > 0 and found.type_name == topic.type_name

    def count(self, topics: Iterable[Topic[Any]]) -> int:
        return sum(self.topics[topic.name].count for topic in topics if self.has(topic))

    def records(self, topics: Iterable[Topic[Any]], since: float = 0.0) -> Iterator[Record]:
        wanted = {topic.name: topic for topic in topics if self.has(topic)}
        streams = [_records(file, wanted, round(since * NANOSECONDS)) for file in self._files]
        return heapq.merge(*streams, key=lambda record: record.time)

    def excerpt(self, topics: Sequence[Topic[Any]], start: float, end: float) -> Iterator[Record]:
        """Mountings and calibrations from before the start come first, since they still hold."""
        for topic in topics if start > self.start else ():
            if topic.latched or topic.type is msg.CameraInfo:
                earlier = takewhile(lambda it: it.time < start, self.records([topic]))
                yield from (
                    it._replace(time=start) for it in islice(earlier, None if topic.latched else 1)
                )
        since = start if start > self.start else 0.0
        yield from takewhile(lambda it: it.time <= end, self.records(topics, since))

    def messages(self, topic: Topic[M]) -> Iterator[M]:
        return (record.message() for record in self.records([topic]))


def _records(file: Storage, wanted: dict[str, Topic[Any]], since: int) -> Iterator[Record]:
    names = {name for name, _, _ in file.channels if absolute(name) in wanted}
    for name, time, data in file.read(names, since) if names else ():
        topic = wanted[absolute(name)]
        yield Record(
            time / NANOSECONDS,
            topic,
            msg.TYPESTORE.ros1_to_cdr(data, topic.type_name) if file.ros1 else data,
        )
