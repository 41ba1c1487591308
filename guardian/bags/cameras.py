"""The cameras in a bag, each with its calibration and mounting where the bag has them."""

import math
from dataclasses import dataclass
from typing import Any

from guardian.bags.reader import Bag
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.frames import Mounts
from guardian_core.topics import Topic

FORWARD = math.cos(math.radians(30))  # a camera turned further than this does not see the lane
SAME_PLACE = 0.02  # m


@dataclass(frozen=True)
class RecordedCamera:
    images: Topic[Any]
    info_topic: str | None
    geometry: CameraGeometry | None

    @property
    def left(self) -> float:
        """m left of the car's middle."""
        return float(self.geometry.to_base[1, 3]) if self.geometry else 0.0


def forward_cameras(bag: Bag) -> list[RecordedCamera]:
    """The cameras that look ahead or might, the one nearest the car's middle first."""
    mounts = Mounts()
    for message in bag.messages(topics.TF_STATIC):
        mounts.add(message)
    infos = [topics.RAW_CAMERA_INFO.renamed(name) for name in bag.topics]
    calibrations = {info.name: next(bag.messages(info), None) for info in infos if bag.has(info)}
    cameras = []
    kinds: list[Topic[Any]] = [topics.RAW_IMAGE, topics.RAW_COMPRESSED_IMAGE]
    for kind in kinds:
        for images in (kind.renamed(name) for name in bag.topics if not topics.is_output(name)):
            first: Any = next(bag.messages(images), None)
            if first is None:
                continue
            frame = first.header.frame_id
            own = [(n, i) for n, i in calibrations.items() if i and i.header.frame_id == frame]
            to_base = mounts.to_base(frame)
            if to_base is not None and to_base[0, 2] < FORWARD:
                continue
            geometry = None
            if own and own[0][1].k[0] > 0 and to_base is not None:
                geometry = CameraGeometry.from_message(own[0][1], to_base)
            cameras.append(RecordedCamera(images, own[0][0] if own else None, geometry))
    return sorted(cameras, key=lambda camera: (camera.geometry is None, abs(camera.left)))


def is_clearly_first(cameras: list[RecordedCamera]) -> bool:
    """Whether the mountings single out the first of `cameras` as the front one."""
    first, *others = cameras
    return all(
        first.geometry and (not other.geometry or abs(other.left) > abs(first.left) + SAME_PLACE)
        for other in others
    )
