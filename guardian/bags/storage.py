"""The files that bags are made of.

A folder's `metadata.yaml` is never read: it is often missing or wrong, and the files say it all.
"""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Set
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Protocol

import zstandard
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import StreamReader, breakup_chunk
from rosbags import rosbag1, rosbag2
from rosbags.rosbag1.reader import decompressors

from guardian.bags import compression
from guardian_core.errors import InputError

_SUFFIXES = (".mcap", ".db3", ".bag", ".zstd")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # CDR starts with a zero, so this cannot be mistaken


class Storage(Protocol):
    channels: list[tuple[str, str, int]]
    """Each one's topic, type and number of messages."""
    start: int
    """ns"""
    end: int
    ros1: bool

    def read(self, topics: Set[str], since: int) -> Iterator[tuple[str, int, bytes]]: ...


def absolute(topic: str) -> str:
    return "/" + topic.lstrip("/")


def storage_files(path: Path) -> list[Path]:
    if (path / "bag").is_dir():  # a run
        path = path / "bag"
    if not path.exists():
        raise InputError(f"{path}: no such bag; check the path")
    files = (
        [it for it in path.iterdir() if it.suffix.lower() in _SUFFIXES] if path.is_dir() else [path]
    )
    files = [it for it in files if not (it.suffix == ".zstd" and it.with_suffix("") in files)]
    if not files:
        raise InputError(f"{path}: no .mcap, .db3 or .bag file in it; give a bag's own folder")
    return sorted(files, key=lambda it: [int(number) for number in re.findall(r"\d+", it.name)])


def open_storage(path: Path, stack: ExitStack) -> Storage:
    with _blaming(path):
        if path.suffix == ".zstd":
            plain = Path(stack.enter_context(tempfile.TemporaryDirectory())) / path.stem
            with path.open("rb") as source, plain.open("wb") as target:
                zstandard.ZstdDecompressor().copy_stream(source, target)
            path = plain
        return _Mcap(path) if path.suffix.lower() == ".mcap" else _Rosbags(path, stack)


class _Rosbags:
    """SQLite and ROS 1 files."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._path, self.ros1 = path, path.suffix.lower() == ".bag"
        with path.open("rb") as file:  # rosbags would read a first line of any length
            if self.ros1 and file.read(13) != b"#ROSBAG V2.0\n":
                raise ValueError("it does not begin as a ROS 1 bag does")
        self._reader = rosbag1.Reader(path) if self.ros1 else rosbag2.Reader(path)
        stack.enter_context(self._reader)
        if isinstance(self._reader, rosbag1.Reader):
            _limit_chunks(self._reader)
        self.channels = [
            (it.topic, _type_name(it.msgtype), it.msgcount) for it in self._reader.connections
        ]
        self.start, self.end = self._reader.start_time, self._reader.end_time

    def read(self, topics: Set[str], since: int) -> Iterator[tuple[str, int, bytes]]:
        with _blaming(self._path):
            for connection, time, data in self._reader.messages(
                [it for it in self._reader.connections if it.topic in topics], since
            ):
                yield connection.topic, time, _plain(data, self.ros1)


class _Mcap:
    """A file that was cut off has no index, and is read from the front as far as it goes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            reader = SeekingReader(file)
            self.ros1 = reader.get_header().profile == "ros1"
            try:
                summary = reader.get_summary()
            except Exception:  # whatever the bytes at the cut happen to be taken for
                summary = None
        sizes = [it.uncompressed_size for it in summary.chunk_indexes] if summary else []
        if max(sizes, default=0) > compression.MAX_UNPACKED_BYTES:
            raise compression.TooLargeError
        self._indexed = bool(summary and summary.statistics)
        if summary and (totals := summary.statistics):
            self.start, self.end = totals.message_start_time, totals.message_end_time
            self.channels = [
                (
                    it.topic,
                    _schema_name(summary.schemas.get(it.schema_id)),
                    totals.channel_message_counts.get(it.id, 0),
                )
                for it in summary.channels.values()
            ]
            return
        counts: Counter[tuple[str, str]] = Counter()
        self.start, self.end = sys.maxsize, 0
        for schema, channel, message in self._salvage():
            counts[channel.topic, _schema_name(schema)] += 1
            self.start, self.end = (
                min(self.start, message.log_time),
                max(self.end, message.log_time),
            )
        self.channels = [(*key, count) for key, count in counts.items()]
        print(
            f"guardian: {path} was cut off; using its first {counts.total()} messages",
            file=sys.stderr,
        )

    def read(self, topics: Set[str], since: int) -> Iterator[tuple[str, int, bytes]]:
        with _blaming(self._path), self._path.open("rb") as file:
            for _, channel, it in (
                SeekingReader(file).iter_messages(topics, starting_at=since)
                if self._indexed
                else self._salvage()
            ):
                if channel.topic in topics and it.log_time >= since:
                    yield channel.topic, it.log_time, _plain(it.data, self.ros1)

    def _salvage(self) -> Iterator[tuple[Schema | None, Channel, Message]]:
        schemas: dict[int, Schema] = {}
        channels: dict[int, Channel] = {}
        for it in _records_before_the_cut(self._path):
            if isinstance(it, Schema):
                schemas[it.id] = it
            elif isinstance(it, Channel):
                channels[it.id] = it
            elif isinstance(it, Message) and (channel := channels.get(it.channel_id)):
                yield schemas.get(channel.schema_id), channel, it


def _records_before_the_cut(path: Path) -> Iterator[McapRecord]:
    with path.open("rb") as file:
        try:
            for it in StreamReader(file, emit_chunks=True).records:
                if not isinstance(it, Chunk):
                    yield it
                    continue
                data = compression.unpack(it.compression, it.data) if it.compression else it.data
                yield from breakup_chunk(replace(it, compression="", data=data))
        except compression.TooLargeError:
            raise
        except Exception:  # the cut
            return


def _limit_chunks(reader: rosbag1.Reader) -> None:
    """rosbags would unpack a chunk of any size."""
    names = {decompressors[name]: name for name in ("bz2", "lz4")}
    for position, it in reader.chunks.items():
        if name := names.get(it.decompressor):
            reader.chunks[position] = it._replace(decompressor=partial(compression.unpack, name))


def _plain(data: bytes, ros1: bool) -> bytes:
    return compression.unpack("zstd", data) if not ros1 and data[:4] == _ZSTD_MAGIC else data


def _schema_name(schema: Schema | None) -> str:
    return _type_name(schema.name) if schema else "unknown"


def _type_name(name: str) -> str:
    """As ROS 2 writes it."""
    package, *_, kind = name.split("/") * 2
    return "tf2_msgs/msg/TFMessage" if kind == "tfMessage" else f"{package}/msg/{kind}"


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # three libraries and two decompressors, with no common error
        raise InputError(f"{path}: not a readable bag ({error}); give a whole recording") from None
