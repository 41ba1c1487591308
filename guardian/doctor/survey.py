"""Asks DDS itself who publishes what, and by which transport. It runs only in a live process."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import rclpy
from rclpy.qos import QoSCompatibility, qos_check_compatible

from guardian.doctor.findings import Finding, first_of
from guardian.live.ros_types import qos
from guardian_core.settings import CONFIG
from guardian_core.topics import Topic, is_output

LARGE_SEGMENT = 16 << 20  # bytes; our profiles ask for twice this, and the default for 0.5 MB
_SEGMENT = re.compile(r"^(\w+)-(\w+) .* (/dev/shm/fast(?:dds|rtps)_[0-9a-f]+)$", re.MULTILINE)


class Survey:
    def __init__(self, inputs: Sequence[Topic[Any]]) -> None:
        self._inputs = inputs
        self._ros = rclpy.create_node("doctor_survey", enable_rosout=False)

    def close(self) -> None:
        self._ros.destroy_node()

    def findings(self) -> Iterator[Finding]:
        yield self._topics()
        yield self._qos()
        yield _transport()

    def _topics(self) -> Finding:
        problems: dict[str, object] = {}
        hints: dict[str, object] = {}
        offered = self._ros.get_topic_names_and_types()
        heard = {it.type_name for it in self._inputs if self._ros.count_publishers(it.name)}
        for topic in (it for it in self._inputs if it.from_driver):
            name, kind = topic.name, topic.type_name
            types = [it.topic_type for it in self._ros.get_publishers_info_by_topic(name)]
            problems[f"{name} is not a {kind}; name another topic in `inputs`"] = set(types) - {
                kind
            }
            problems[f"{name} has {len(types)} publishers; stop all but one"] = len(types) > 1
            if kind not in heard and "Image" not in kind:
                for other in (it for it, kinds in offered if kind in kinds and not is_output(it)):
                    hints[f"nobody publishes {name}; if {other} is meant, name it in `inputs`"] = (
                        self._ros.count_publishers(other)
                    )
        if any(problems.values()):
            return first_of("topics", problems, "")
        return first_of("topics", hints, "none has two publishers, or the wrong type", "warn")

    def _qos(self) -> Finding:
        problems: dict[str, object] = {
            f"{it.node_name} publishes {topic.name} with a QoS that cannot reach us; "
            "make it reliable and transient local": (
                qos_check_compatible(it.qos_profile, qos(topic, subscribing=True))[0]
                == QoSCompatibility.ERROR
            )
            for topic in self._inputs
            for it in self._ros.get_publishers_info_by_topic(topic.name)
        }
        return first_of("QoS", problems, "every publisher matches")


def _transport() -> Finding:
    """By the shared memory that this process has mapped: its own, and that of each sender."""
    maps = Path("/proc/self/maps").read_text()
    sizes = {name: int(end, 16) - int(start, 16) for start, end, name in _SEGMENT.findall(maps)}
    locks = {str(it.resolve()) for it in Path("/proc/self/fd").iterdir()}  # an owner holds one
    ours = {name for name in sizes if f"{name}_el" in locks}
    small = {name for name, size in sizes.items() if size < LARGE_SEGMENT}
    if not ours - small:
        message = "images and clouds go by UDP, which loses them; give /dev/shm 1 GB or more"
        return Finding("transport", "fail", message)
    message = (
        "a program uses Fast DDS's default profile, which loses large messages and can stall the "
        f"stack; start it with the profile in {CONFIG / 'dds'}"
    )
    return first_of("transport", {message: small - ours}, "shared memory", "warn")
