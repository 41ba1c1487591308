"""A segment of the comma2k19 data set as a bag (Schafer et al., 2018)."""

import heapq
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from guardian.bags.writer import BagWriter
from guardian.config import FILE_NAME
from guardian.importers.archives import unpacked, within
from guardian.importers.can_log import batches
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.frames import mounting_message
from guardian_core.motion import fix_message, imu_message
from guardian_core.rig import Mount
from guardian_core.stamps import header_at
from guardian_core.topics import Topic
from vehicle_node.bus.codec import Frame
from vehicle_node.description import load_vehicle

VEHICLE = "toyota_rav4"
DASHCAM = Mount(x=1.9, z=1.35, roll_deg=180)  # behind the mirror; its axes are forward, right, down
FIX_SIGMA = 0.6  # m; the data set does not keep the receiver's own figure
SENT = 128  # added to the bus number of a frame that the dashcam sent
MAX_ARRAY_BYTES = 20_000_000  # a segment lasts a minute, and its largest has about 1 MB

_Stream = Iterator[tuple[float, Topic[Any], Any]]


def import_comma2k19(source: Path, out: Path) -> None:
    """The bag carries a configuration that names its car, which a replay picks up."""
    with unpacked(source, "processed_log", "comma2k19 segment") as segment, BagWriter(out) as bag:
        log = segment / "processed_log"
        for number, (time, topic, message) in enumerate(
            heapq.merge(_imu(log), _fixes(log), _can(log), key=lambda it: it[0])
        ):
            if number == 0:
                bag.write(
                    topics.TF_STATIC, time, mounting_message(time, {"dashcam": DASHCAM.matrix()})
                )
            bag.write(topic, time, message)
    (out / FILE_NAME).write_text(f"version: 1\nvehicle: {VEHICLE}\n")


def _arrays(folder: Path, *names: str) -> list[NDArray[Any]]:
    try:  # mapped first, so that a header cannot claim more than the file holds
        return [np.array(np.load(within(folder / it, MAX_ARRAY_BYTES), "r")) for it in names]
    except (OSError, ValueError, EOFError):
        raise InputError(f"{folder} is missing or damaged; unpack the whole segment") from None


def _imu(log: Path) -> _Stream:
    times, rates, forces = _arrays(log / "IMU", "gyro/t", "gyro/value", "accelerometer/value")
    for time, rate, force in zip(times, rates, forces, strict=False):
        yield time, topics.RAW_IMU, imu_message(header_at(time, "dashcam"), rate, force)


def _fixes(log: Path) -> _Stream:
    times, fixes = _arrays(log / "GNSS/live_gnss_ublox", "t", "value")
    for time, (latitude, longitude, _, _, altitude, _) in zip(times, fixes, strict=True):
        position, covariance = (latitude, longitude, altitude), FIX_SIGMA**2 * np.eye(2)
        yield time, topics.RAW_FIX, fix_message(header_at(time, "dashcam"), position, covariance)


def _can(log: Path) -> _Stream:
    """Payloads are stored without their trailing zeros, which our own messages get back."""
    layout = load_vehicle(VEHICLE).can
    lengths = {
        (it.bus, layout.definition(name).frame_id): layout.definition(name).length
        for name, it in layout.messages.items()
    }
    columns = (it.tolist() for it in _arrays(log / "CAN/raw_can", "t", "src", "address", "data"))
    frames = (
        (
            time,
            Frame(
                bus := source % SENT,
                address,
                address > 0x7FF,
                data.ljust(lengths.get((bus, address), 8), b"\0"),
            ),
            source >= SENT,
        )
        for time, source, address, data in zip(*columns, strict=True)
    )
    return ((time, topics.CAN_FRAMES, batch) for time, batch in batches(frames))
