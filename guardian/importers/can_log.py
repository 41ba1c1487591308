"""A CAN log (candump, Vector ASC or BLF) as a bag."""

import gzip
import math
import struct
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from pathlib import Path

import can
from can.io import blf
from can.util import channel2int

from guardian.bags.writer import BagWriter
from guardian.outputs import progress
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.stamps import header_at
from vehicle_node.bus.codec import Frame
from vehicle_node.listening import frame_message

BATCH_TIME = 0.01  # s
MOST_BUSES = 256
LARGEST_BATCH = 1000  # frames; a log whose clock stands still would otherwise be one message
LONGEST_LINE = 1_000_000  # bytes
LARGEST_CONTAINER = 10_000_000  # bytes; Vector's tools write 128 kB


def import_can(source: Path, out: Path) -> None:
    """Each frame's bus is its channel's number: can0, and Vector's channel 1, are bus 0."""
    with BagWriter(out) as bag:
        time = None
        for time, batch in batches(progress(read_log(source), "importing")):
            bag.write(topics.CAN_FRAMES, time, batch)
    if time is None:
        raise InputError(f"{source}: no CAN frames; give a candump -L, ASC or BLF log")


def batches(
    frames: Iterable[tuple[float, Frame, bool]],
) -> Iterator[tuple[float, msg.CanFrameArray]]:
    """From each frame with its time and whether it was transmitted."""
    for tick, batch in groupby(frames, key=lambda it: math.floor(it[0] / BATCH_TIME)):
        end = (tick + 1) * BATCH_TIME
        messages = (frame_message(frame, time, transmitted) for time, frame, transmitted in batch)
        while some := list(islice(messages, LARGEST_BATCH)):
            yield end, msg.CanFrameArray(header_at(end, ""), some)


def read_log(source: Path) -> Iterator[tuple[float, Frame, bool]]:
    count = 0
    try:
        _check_lines(source)
        _check_containers(source)
        with can.LogReader(source) as log:
            for it in log:
                count += 1
                if not (it.is_error_frame or it.is_remote_frame):
                    bus = (channel2int(it.channel) or 0) % MOST_BUSES
                    yield (
                        it.timestamp,
                        Frame(bus, it.arbitration_id, it.is_extended_id, bytes(it.data)),
                        not it.is_rx,
                    )
    except (
        ValueError, IndexError, EOFError, MemoryError, struct.error, zlib.error, blf.BLFParseError
    ) as error:  # fmt: skip
        cause = str(error) or "damaged"
        raise InputError(
            f"{source}: unreadable after {count} frames ({cause}); give a .log, .asc or .blf"
        ) from None


def _check_lines(source: Path) -> None:
    """python-can takes a whole line into memory, however long it is."""
    name = source.name.lower()
    if name.removesuffix(".gz").endswith((".log", ".asc", ".csv", ".trc")):
        with gzip.open(source) if name.endswith(".gz") else source.open("rb") as file:
            while len(block := file.read(LONGEST_LINE)) == LONGEST_LINE:
                if b"\n" not in block and b"\r" not in block:
                    raise ValueError(f"a line is over {LONGEST_LINE:,} bytes long")


def _check_containers(source: Path) -> None:
    """It also unpacks a whole container of a BLF file, however much that holds."""
    if source.suffix.lower() != ".blf":
        return
    too_large = ValueError(f"a container holds over {LARGEST_CONTAINER // 10**6} MB")
    with blf.BLFReader(source) as log:  # which leaves the file at its first object
        while header := log.file.read(blf.OBJ_HEADER_BASE_STRUCT.size):
            *_, size, kind = blf.OBJ_HEADER_BASE_STRUCT.unpack(header)
            if not len(header) <= size <= LARGEST_CONTAINER:
                raise too_large if size > LARGEST_CONTAINER else blf.BLFParseError()
            body = log.file.read(size - len(header) + size % 4)
            if kind == blf.LOG_CONTAINER and body[0] == blf.ZLIB_DEFLATE:
                packed = body[blf.LOG_CONTAINER_STRUCT.size :]
                plain = zlib.decompressobj().decompress(packed, LARGEST_CONTAINER + 1)
                if len(plain) > LARGEST_CONTAINER:
                    raise too_large
