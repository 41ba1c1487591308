"""Decides which of a bag's topics the stack should use for what."""

from collections.abc import Sequence
from typing import Any

from guardian.bags.cameras import RecordedCamera, forward_cameras, is_clearly_first
from guardian.bags.reader import Bag
from guardian.config import Config
from guardian.plan import FRONT_IMAGES, INPUT_SETTINGS, OTHER_IMAGES, WHEELS, Wiring, listed
from guardian_core import topics
from guardian_core.errors import InputError
from guardian_core.topics import Topic

_ANY_NUMBER = ("lidars", "scanners", "ultrasound")


def match_roles(bag: Bag, config: Config) -> Wiring:
    chosen, wiring = config.inputs, Wiring()
    front = _front_camera(bag, chosen.camera)
    for ours, others in zip(FRONT_IMAGES, OTHER_IMAGES, strict=True):
        names = _of_type(bag, ours)
        wiring[ours] = tuple(name for name in names if front and name == front.images.name)
        wanted = chosen.other_cameras or names
        wiring[others] = tuple(
            name for name in names if name in wanted and name not in wiring[ours]
        )

    # One source of speed is enough: the one that was asked for, or the CAN bus, or the first found.
    asked = [
        kind
        for setting, kind in INPUT_SETTINGS.items()
        if kind in WHEELS and getattr(chosen, setting)
    ]
    found = [] if bag.has(topics.CAN_FRAMES) else [kind for kind in WHEELS if _of_type(bag, kind)]
    unused = set(WHEELS) - set((asked or found)[:1])
    for setting, kind in INPUT_SETTINGS.items():
        wanted = listed(getattr(chosen, setting))
        if kind is topics.RAW_CAMERA_INFO and not wanted:
            wiring[kind] = listed(front.info_topic if front else None)
        elif kind not in unused:
            wiring[kind] = _choose(bag, setting, _of_type(bag, kind), wanted)

    # In a recorded run the driver's input is an old output, and is decoded afresh from the frames.
    old_input = bag.has(topics.CAN_FRAMES) or bag.has(topics.DECISION)
    passed_on: list[tuple[Topic[Any], bool]] = [
        (topics.CAN_FRAMES, True),
        (topics.RAW_PACKETS, config.v2x.enabled),
        (topics.DRIVER_INPUT, not old_input),
        (topics.TF_STATIC, not config.rig),
    ]
    wiring |= {topic: (topic.name,) for topic, wanted in passed_on if wanted and bag.has(topic)}
    return {kind: names for kind, names in wiring.items() if names}


def role_name(kind: Topic[Any]) -> str:
    """As in the `inputs` settings, where it is one of them."""
    names = {kind: setting for setting, kind in INPUT_SETTINGS.items()}
    names |= dict.fromkeys(FRONT_IMAGES, "camera") | dict.fromkeys(OTHER_IMAGES, "other_cameras")
    return (
        names | {topics.CAN_FRAMES: "can", topics.DRIVER_INPUT: "driver", topics.RAW_PACKETS: "v2x"}
    ).get(kind, "mountings")


def _of_type(bag: Bag, kind: Topic[Any]) -> list[str]:
    is_run = bag.has(topics.DIAGNOSTICS) and bag.has(topics.VIZ_SCENE)
    return [
        name
        for name in bag.topics
        if bag.has(kind.renamed(name)) and not (is_run and topics.is_output(name))
    ]


def _front_camera(bag: Bag, wanted: str | None) -> RecordedCamera | None:
    cameras = forward_cameras(bag)
    if not wanted and (not cameras or is_clearly_first(cameras)):
        return next(iter(cameras), None)
    by_name = {camera.images.name: camera for camera in cameras}
    return by_name[_choose(bag, "camera", list(by_name), listed(wanted))[0]]


def _choose(
    bag: Bag, setting: str, candidates: list[str], wanted: Sequence[str]
) -> tuple[str, ...]:
    names = ", ".join(candidates) or "none"
    if absent := [name for name in wanted if name not in candidates]:
        raise InputError(
            f"{bag.name} has no such topic as {absent[0]}; set inputs.{setting} from: {names}"
        )
    if not wanted and len(candidates) > 1 and setting not in _ANY_NUMBER:
        raise InputError(
            f"{bag.name} has several candidates ({names}); choose with inputs.{setting} in --config"
        )
    return tuple(wanted or candidates)
