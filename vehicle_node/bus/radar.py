"""A radar's targets, from the frames of one sweep."""

from guardian_core import messages as msg
from vehicle_node.bus.codec import Codec, Frame
from vehicle_node.bus.layout import Layout, Radar


class RadarDecoder:
    def __init__(self, layout: Layout, radar: Radar) -> None:
        self._radar = radar
        self._codec = Codec(layout, radar.message, radar.signals)
        self._targets: dict[int, msg.RadarTarget] = {}

    def read(self, frame: Frame) -> list[msg.RadarTarget] | None:
        """The sweep, once `frame` has ended it."""
        slot = frame.id - self._radar.first_id
        if frame.bus != self._codec.framing.bus or not 0 <= slot < self._radar.count:
            return None
        decoded = self._codec.decode(frame)
        if decoded and decoded[0]["valid"]:
            it = decoded[0]
            self._targets[slot] = msg.RadarTarget(slot, it["x"], it["y"], it["closing_speed"])
        if slot < self._radar.count - 1:
            return None
        sweep, self._targets = self._targets, {}
        return list(sweep.values())
