"""Decides which of a bag's topics the stack should use for what."""

from dataclasses import dataclass, field
from typing import Any

from guardian.bags.cameras import RecordedCamera, forward_cameras, is_clearly_first
from guardian.bags.reader import Bag
from guardian.config import Inputs
from guardian.plan import Source
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.topics import Topic

_BY_TYPE: dict[Source, Topic[Any]] = {
    "lidar": topics.RAW_POINTS,
    "imu": topics.RAW_IMU,
    "gnss": topics.RAW_FIX,
    "velocity": topics.RAW_VELOCITY,
}


@dataclass
class Roles:
    sources: dict[Source, str] = field(default_factory=dict)
    remap: dict[str, str] = field(default_factory=dict)
    played: list[Topic[Any]] = field(default_factory=list)

    def use(self, usual: Topic[Any], name: str, source: Source | None = None) -> None:
        self.remap[usual.name] = name
        self.played.append(usual.renamed(name))
        if source:
            self.sources[source] = name


def match_roles(bag: Bag, chosen: Inputs) -> Roles:
    roles = Roles()
    if camera := _camera(bag, chosen.camera):
        raw = camera.images.type is topics.RAW_IMAGE.type
        roles.use(
            topics.RAW_IMAGE if raw else topics.RAW_COMPRESSED_IMAGE, camera.images.name, "camera"
        )
        if info := chosen.camera_info or camera.info_topic:
            roles.use(
                topics.RAW_CAMERA_INFO,
                _choose(bag, "camera_info", _of_type(bag, topics.RAW_CAMERA_INFO), info),
            )
    for source, usual in _BY_TYPE.items():
        candidates, wanted = _of_type(bag, usual), getattr(chosen, source)
        if candidates or wanted:
            roles.use(usual, _choose(bag, source, candidates, wanted), source)
    # In a recorded run the driver's input is an old output, and is decoded afresh from the frames.
    if bag.has(topics.CAN_FRAMES):
        roles.use(topics.CAN_FRAMES, topics.CAN_FRAMES.name, "can")
    elif bag.has(topics.DRIVER_INPUT) and not bag.has(topics.DECISION):
        roles.use(topics.DRIVER_INPUT, topics.DRIVER_INPUT.name, "driver")
    return roles


def _of_type(bag: Bag, usual: Topic[Any]) -> list[str]:
    return [
        name for name in bag.topics if bag.has(usual.renamed(name)) and not topics.is_output(name)
    ]


def _camera(bag: Bag, wanted: str | None) -> RecordedCamera | None:
    cameras = forward_cameras(bag)
    if not wanted and (not cameras or is_clearly_first(cameras)):
        return next(iter(cameras), None)
    by_name = {camera.images.name: camera for camera in cameras}
    return by_name[_choose(bag, "camera", list(by_name), wanted)]


def _choose(bag: Bag, role: str, candidates: list[str], wanted: str | None) -> str:
    listed = ", ".join(candidates) or "none"
    if wanted and wanted not in candidates:
        raise InputError(
            f"{bag.name} has no {role} on {wanted}; set inputs.{role} to one that it has: {listed}"
        )
    if not wanted and len(candidates) > 1:
        raise InputError(
            f"{bag.name} has several {role} topics ({listed}); choose with inputs.{role} in --config"
        )
    return wanted or candidates[0]
