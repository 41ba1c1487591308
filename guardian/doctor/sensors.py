"""Judges each kind of sensor by the health that its own node reports."""

from collections.abc import Iterator, Mapping
from typing import Any

from guardian.doctor.findings import Finding, Verdict, first_of
from guardian.plan import FRONT_IMAGES, OTHER_IMAGES, WHEELS, Plan
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.rig import Rig, Sensor
from guardian_core.topics import Topic

SLOWEST = 0.6  # of the rate in the rig file
EARLIEST, LATEST = -20.0, 250.0  # ms from a stamp to its message's arrival
SYNCHRONISE = "synchronise its clock with the computer's, by PTP or PPS"
NODES: dict[str, tuple[Topic[Any], ...]] = {
    "camera": FRONT_IMAGES,
    "lidar": (topics.RAW_POINTS, topics.RAW_SCAN, topics.RAW_RANGE),
    "imu": (topics.RAW_IMU,),
    "velocity": WHEELS,
    "gnss": (topics.RAW_FIX,),
    "other_cameras": OTHER_IMAGES,
}
DISPENSABLE = ("gnss", "other_cameras")  # the stack guards without them


def sensor_findings(plan: Plan, health: Mapping[str, msg.DiagnosticStatus]) -> Iterator[Finding]:
    rig = plan.config.rig or Rig()
    for node, kinds in NODES.items():
        verdict: Verdict = "warn" if node in DISPENSABLE else "fail"
        main: Sensor | None = (
            getattr(rig, node) if node in ("camera", "lidar", "imu", "gnss") else None
        )
        names = [name for kind in kinds for name in plan.wiring.get(kind, ())]
        if not (names or main):
            continue
        status = health.get(node)
        values = {it.key: float(it.value) for it in status.values} if status else {}
        streams = [key.removesuffix("rate_hz") for key in values if key.endswith("rate_hz")]
        # The front camera has two usual topics, of which a driver uses either.
        if not status or len(streams) < (len(names) if kinds is not FRONT_IMAGES else 1):
            where = " or ".join(names) or "any topic"
            message = f"nothing comes on {where}; start its driver, or name its topic in `inputs`"
            yield Finding(node, verdict, message)
            continue
        if "another clock" in status.message:
            yield Finding(f"{node} clock", verdict, f"stamps are on another clock; {SYNCHRONISE}")
        elif status.level != msg.DiagnosticStatus.OK:
            remedy = "" if ";" in status.message else "; check the sensor, its cable and its driver"
            only_some = status.level == msg.DiagnosticStatus.WARN
            yield Finding(node, "warn" if only_some else verdict, status.message + remedy)
            if not only_some:
                continue
        for stream in streams:
            frame = stream.removesuffix("/")
            sensor = next((it for it in rig.sensors if it.frame == frame), None) if frame else main
            rate, delay = values[f"{stream}rate_hz"], values[f"{stream}delay_ms"]
            yield from _timing(f"{node} {frame}".strip(), sensor, rate, delay, verdict)


def _timing(
    name: str, sensor: Sensor | None, rate: float, delay: float, verdict: Verdict
) -> Iterator[Finding]:
    stated = sensor.rate if sensor else 0.0
    slow = f"{rate:.0f} Hz, where the rig says {stated:g}; check its driver, and the transport"
    yield first_of(f"{name} rate", {slow: rate < int(SLOWEST * stated)}, f"{rate:.0f} Hz", verdict)
    raw = delay - 1000 * sensor.stamp_delay if sensor else delay  # as its driver stamped it
    problems: dict[str, object] = {
        f"stamps are {-delay:.0f} ms in the future; {SYNCHRONISE}": max(delay, raw) < EARLIEST,
        f"stamps are {delay:.0f} ms old on arrival; {SYNCHRONISE}": delay > LATEST,
    }
    yield first_of(f"{name} delay", problems, f"{delay:.0f} ms from stamp to arrival", verdict)
