"""A bag's camera frames, each with the steering that the driver chose at that moment."""

import math
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from guardian.bags.cameras import RecordedCamera, forward_cameras
from guardian.bags.reader import Bag
from guardian.outputs import progress
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.errors import InputError
from guardian_core.images import image_pixels
from guardian_core.numeric import Floats, Pixels
from guardian_core.pursuit import preview_distance
from guardian_core.stamps import seconds
from guardian_core.topics import M, Topic

LONGEST_GAP = 0.25  # s between two samples, for a value between them to be believed
SAME_INSTANT = 1e-4  # s
GLITCH = 0.003  # 1/m (6 degrees of wheel): no hand goes this far out and back in two samples
SLOWEST = 1.0  # m/s; below this the wheel's position says nothing about the road
UNKNOWN_SPEED = 22.0  # m/s, assumed only to choose how gently a shifted view is corrected


class Example(NamedTuple):
    time: float
    pixels: Pixels
    geometry: CameraGeometry
    curvature: float
    speed: float
    """NaN where the bag has none."""


@dataclass(frozen=True)
class Series:
    times: Floats
    values: Floats

    @classmethod
    def read(cls, bag: Bag, topic: Topic[M], value: Callable[[M], float]) -> "Series":
        samples = array("d")
        for message in bag.messages(topic):
            samples.extend((seconds(message.header.stamp), value(message)))  # type: ignore[attr-defined]
        times, values = np.reshape(samples, (-1, 2)).T
        order = np.argsort(times, kind="stable")
        return cls(times[order], values[order])

    def at(self, time: float) -> float:
        """Interpolated, or NaN outside the samples and in a gap."""
        after = int(np.searchsorted(self.times, time - SAME_INSTANT))
        if after < len(self.times) and self.times[after] <= time + SAME_INSTANT:
            return float(self.values[after])
        pair = slice(after - 1, after + 1)
        if not 0 < after < len(self.times) or np.ptp(self.times[pair]) > LONGEST_GAP:
            return math.nan
        return float(np.interp(time, self.times[pair], self.values[pair]))

    def without_glitches(self) -> "Series":
        usual = median_filter(np.nan_to_num(self.values), size=3, mode="nearest")
        return Series(self.times, np.where(abs(self.values - usual) > GLITCH, np.nan, self.values))


def correction(left: float, yaw: float, speed: float) -> float:
    """The curvature that a driver adds on finding the car `left` m over and turned `yaw` left."""
    ahead = preview_distance(UNKNOWN_SPEED if math.isnan(speed) else speed)
    return -2 * (left + yaw * ahead) / ahead**2


def calibrated_cameras(bag: Bag) -> list[RecordedCamera]:
    """The front camera, and then any beside it."""
    cameras = [camera for camera in forward_cameras(bag) if camera.geometry]
    if not cameras:
        raise InputError(
            f"{bag.name}: no forward camera with CameraInfo and a mounting on /tf_static; "
            "record those, or use `guardian import video`"
        )
    return cameras


def examples(bag: Bag, side_cameras: bool = False) -> Iterator[Example]:
    """Leaves out glitched labels, and frames where the car stood, reversed or steered itself."""
    if not bag.has(topics.DRIVER_INPUT):
        raise InputError(
            f"{bag.name}: no {topics.DRIVER_INPUT.name}; use a run, or import with --labels"
        )
    front, *sides = calibrated_cameras(bag)
    cameras = {camera.images.name: camera for camera in [front, *(sides if side_cameras else [])]}
    steering = Series.read(bag, topics.DRIVER_INPUT, lambda it: it.curvature).without_glitches()
    assisted = Series.read(bag, topics.VEHICLE_STATE, lambda it: it.steering_enabled)
    if bag.has(topics.VEHICLE_STATE):
        speeds = Series.read(bag, topics.VEHICLE_STATE, lambda it: it.speed)
    else:
        speeds = Series.read(bag, topics.RAW_VELOCITY, lambda it: it.twist.linear.x)

    images = [camera.images for camera in cameras.values()]
    for record in progress(bag.records(images), bag.name, bag.count(images)):
        image, camera = record.message(), cameras[record.topic.name]
        time = seconds(image.header.stamp)
        curvature, speed = steering.at(time), speeds.at(time)
        if not math.isfinite(curvature) or speed < SLOWEST or assisted.at(time) > 0:
            continue
        assert camera.geometry
        curvature += correction(camera.left - front.left, 0.0, speed)
        yield Example(time, image_pixels(image), camera.geometry, curvature, speed)
