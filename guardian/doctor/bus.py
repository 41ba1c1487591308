"""Checks the CAN traffic against the vehicle file."""

from collections import Counter
from collections.abc import Iterator

from guardian.doctor.findings import Finding, first_of
from guardian_core import messages as msg
from vehicle_node.bus.codec import Frame, codecs
from vehicle_node.bus.layout import Layout

SLOWEST = 0.6  # of a message's stated rate
MOST_CORRUPT = 0.05
ENOUGH_TURNING = 0.5  # (rad/s)^2, summed over the car's reports: a second or two of a bend
TURNING = 0.05  # rad/s; any less may be a gyro's bias or a steering offset


class BusCheck:
    def __init__(self, layout: Layout) -> None:
        self._reports = {it.address: it for it in codecs(layout, layout.reports)}
        self._commands = {it.address: it.name for it in codecs(layout, layout.commands)}
        self._heard: Counter[tuple[int, int, bool]] = Counter()
        self._corrupt: Counter[tuple[int, int, bool]] = Counter()

    def add(self, batch: msg.CanFrameArray) -> None:
        for it in (it for it in batch.frames if not it.transmitted):
            frame = Frame.of(it)
            self._heard[frame.address] += 1
            if (codec := self._reports.get(frame.address)) and not codec.decode(frame):
                self._corrupt[frame.address] += 1

    def finding(self, period: float) -> Finding:
        """Of the `period` seconds since the last call."""
        heard, corrupt, self._heard, self._corrupt = (
            self._heard,
            self._corrupt,
            Counter(),
            Counter(),
        )
        problems: dict[str, object] = {
            "it is silent; check `buses`, the bit rate, the termination and the ignition": not heard
        }
        for address, codec in self._reports.items():
            name, stated, rate = codec.name, codec.framing.rate or 0.0, heard[address] / period
            where = f"can.messages.{name}"
            problems |= {
                f"no {name} on bus {address[0]}; check `vehicle` and the order of `buses`": (
                    stated * period >= 2 and not rate
                ),
                f"{name} frames fail their checksum; check {where}.checksum and the DBC file": (
                    corrupt[address] > MOST_CORRUPT * heard[address]
                ),
                f"{name} comes at {rate:.0f} Hz, not {stated:g}; check {where}.rate and the load": (
                    heard[address] < int(SLOWEST * stated * period)
                ),
            }
        for address, name in self._commands.items():
            problems[f"another unit sends {name}; stop it, or cut it off with a harness"] = heard[
                address
            ]
        return first_of("bus", problems, f"{heard.total() / period:.0f} frames a second")


class TurnCheck:
    """Whether the gyro and the steering angle agree on how the car turns."""

    def __init__(self) -> None:
        self._agreement = self._steered = 0.0

    def add(self, state: msg.VehicleState, yaw_rate: float) -> None:
        if abs(steered := state.speed * state.curvature) > TURNING:
            self._agreement += steered * yaw_rate
            self._steered += steered**2

    def findings(self) -> Iterator[Finding]:
        if self._steered > ENOUGH_TURNING:
            ratio = self._agreement / self._steered
            remedy = (
                "check can.reports.wheel_angle.scale, the IMU's mounting and sensors.gyro_scale"
            )
            problems: dict[str, object] = {
                f"the gyro turns against the steering; {remedy}": ratio < -0.1,
                f"the gyro turns {ratio:.2f} times as far as the steering; {remedy}": not 0.3
                < ratio
                < 2,
            }
            yield first_of("turning", problems, "the gyro and the steering agree")
