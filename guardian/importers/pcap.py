"""A Velodyne lidar's network capture as a bag of clouds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import dpkt
import numpy as np
import velodyne_decoder
from rosbags.typesys import get_types_from_msg

from guardian.bags.reader import Bag
from guardian.bags.writer import BagWriter
from guardian.outputs import progress
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.clouds import cloud_message
from guardian_core.errors import InputError
from guardian_core.frames import mounting_message
from guardian_core.rig import Mount
from guardian_core.stamps import header_at, seconds
from guardian_core.topics import Topic

_DRIVER_TYPES = {
    "velodyne_msgs/msg/VelodynePacket": "builtin_interfaces/Time stamp\nuint8[1206] data",
    "velodyne_msgs/msg/VelodyneScan": "std_msgs/Header header\nVelodynePacket[] packets",
}


def import_pcap(source: Path, out: Path, mount: Mount) -> None:
    """From a capture, or a bag of the ROS driver's packets. The model is read from the packets."""
    scans = 0
    read = velodyne_decoder.read_pcap if source.suffix.lower() == ".pcap" else _read_packet_bag
    try:
        with BagWriter(out) as bag:
            for stamp, points in progress(read(source, as_pcl_structs=True), "importing"):
                if not scans:
                    bag.write(
                        topics.TF_STATIC,
                        stamp.host,
                        mounting_message(stamp.host, {"lidar": mount.matrix()}),
                    )
                columns = np.column_stack(
                    [points[name] for name in ("x", "y", "z", "intensity", "time")]
                )
                bag.write(
                    topics.RAW_POINTS,
                    stamp.host,
                    cloud_message(header_at(stamp.host, "lidar"), columns),
                )
                scans += 1
    except (ValueError, RuntimeError, MemoryError, dpkt.UnpackError) as error:
        cause = str(error) or "damaged"
        raise InputError(
            f"{source}: unreadable after {scans} scans ({cause}); capture one Velodyne lidar"
        ) from None
    if not scans:
        raise InputError(f"{source}: no Velodyne data packets; capture UDP port 2368")


def _read_packet_bag(source: Path, as_pcl_structs: bool) -> Iterator[tuple[Any, Any]]:
    for name, definition in _DRIVER_TYPES.items():
        msg.TYPESTORE.register(get_types_from_msg(definition, name))
    decoder = velodyne_decoder.ScanDecoder(velodyne_decoder.Config())
    with Bag([source]) as bag:
        kinds = (
            Topic(name, msg.TYPESTORE.types["velodyne_msgs/msg/VelodyneScan"])
            for name in bag.topics
        )
        for record in bag.records([kind for kind in kinds if bag.has(kind)][:1]):
            packets = [
                velodyne_decoder.VelodynePacket(seconds(it.stamp), it.data.tobytes())
                for it in record.message().packets
            ]
            yield decoder.decode(velodyne_decoder.PacketVector(packets), as_pcl_structs)
