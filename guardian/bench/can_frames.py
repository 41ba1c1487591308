"""Decoding the car's CAN traffic."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from guardian.bench.timing import Timing, median_ms, missing
from vehicle_node.bus.link import Receiver, Sender
from vehicle_node.description import load_vehicle
from vehicle_node.signals import Reports


def time_can(data: Path) -> Iterator[Timing]:
    layout = load_vehicle("toyota").can
    sender, receiver = Sender(layout, layout.reports), Receiver(layout, layout.reports)
    ticks = [
        sender.tick(Reports(wheel_angle=tick / 100, left_speed=9)._asdict()) for tick in range(100)
    ]
    name = f"decode 1 s of a Toyota's reports ({sum(map(len, ticks))} frames)"

    def ours() -> None:
        for frames in ticks:
            for frame in frames:
                receiver.read(frame, 0.0)

    if not find_spec("opendbc"):
        yield missing(name, ours, "opendbc")
        return
    from opendbc.can import CANParser

    parser = CANParser(
        "toyota_nodsu_pt_generated", [(number, 0) for number in {it.id for it in ticks[0]}], 0
    )
    packets = [
        (tick * 10**7, [(it.id, it.data, it.bus) for it in frames])
        for tick, frames in enumerate(ticks)
    ]
    ours_ms, peer_ms = median_ms(ours, lambda: parser.update(packets))
    yield Timing(name, ours_ms, "opendbc's CANParser", peer_ms)
