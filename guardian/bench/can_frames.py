"""Decoding the car's CAN traffic."""

from collections.abc import Iterator, Set
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from guardian.bench.timing import Timing, median_ms, missing
from guardian.importers.can_log import read_log
from vehicle_node.bus.codec import Frame
from vehicle_node.bus.link import TICK, Receiver, Sender
from vehicle_node.description import load_vehicle
from vehicle_node.signals import Reports

LOG = "can/rav4_highway.log.gz"


def time_can(data: Path) -> Iterator[Timing]:
    layout = load_vehicle("toyota_rav4").can
    sender, receiver = Sender(layout, layout.reports), Receiver(layout, layout.reports)
    if (data / LOG).is_file():
        source, ticks = "a real RAV4's", _recorded(data / LOG, sender.addresses)
    else:
        states = (Reports(wheel_angle=it / 100, left_speed=it / 10) for it in range(100))
        source, ticks = "a simulated RAV4's", [sender.tick(it._asdict()) for it in states]
    name = f"decode {len(ticks) * TICK:.0f} s of {source} reports ({sum(map(len, ticks))} frames)"

    def ours() -> None:
        for frames in ticks:
            for frame in frames:
                receiver.read(frame, 0.0)

    if not find_spec("opendbc"):
        yield missing(name, ours, "opendbc")
        return
    from opendbc.can import CANParser

    wanted = [(number, 0) for _, number, _ in sender.addresses]
    parser = CANParser("toyota_new_mc_pt_generated", wanted, 0)
    packets = [
        (tick * 10**7, [(it.id, it.data, it.bus) for it in frames])
        for tick, frames in enumerate(ticks)
    ]
    ours_ms, peer_ms = median_ms(ours, lambda: parser.update(packets))
    yield Timing(name, ours_ms, "opendbc's CANParser", peer_ms)


def _recorded(log: Path, addresses: Set[tuple[int, int, bool]]) -> list[list[Frame]]:
    return [
        [frame for _, frame, _ in entries if frame.address in addresses]
        for _, entries in groupby(read_log(log), key=lambda it: it[0] // TICK)
    ]
