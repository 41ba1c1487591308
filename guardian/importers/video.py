"""A dashcam video, and optionally its steering angles, as a bag."""

from itertools import islice
from pathlib import Path

from guardian.bags.writer import BagWriter
from guardian.importers.camera_log import Video, write_frame
from guardian.importers.labels import Label, read_labels
from guardian.outputs import progress
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.car import Steering
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK, mounting_message
from guardian_core.motion import driver_message, velocity_message
from guardian_core.rig import Camera
from guardian_core.stamps import header_at

UNDATED_START = 1000.0  # s; a stamp of zero means "unknown" in ROS
_NO_LABEL = Label(None, None, None)


def import_video(
    source: Path,
    out: Path,
    camera: Camera,
    labels_file: Path | None = None,
    positive_right: bool = False,
    frames: slice = slice(None),
) -> None:
    """`camera` gives the mounting and field of view; the video gives the size."""
    video = Video(source)
    labels = read_labels(labels_file) if labels_file else {}
    numbers = range(video.count)[frames]
    if not numbers:
        raise InputError(f"{source} has frames 0-{video.count - 1}; choose --frames among them")
    if labels and max(labels) >= video.count:
        raise InputError(
            f"{labels_file} goes up to frame {max(labels)}, and {source} ends at {video.count - 1};"
            " count frames from 0, and check that the two belong together"
        )
    sized = camera.model_copy(update={"width": video.width, "height": video.height})
    geometry = CameraGeometry.ideal(sized)
    sign = -1.0 if positive_right else 1.0
    dated = any(label.time is not None for label in labels.values())

    with BagWriter(out) as bag:
        last_time = None
        chosen = islice(video.frames(), numbers.start, numbers.stop)
        for number, (elapsed, pixels) in zip(progress(numbers, "importing"), chosen, strict=False):
            label = labels.get(number, _NO_LABEL)
            time = label.time if dated else UNDATED_START + elapsed
            if time is None:  # a frame between dated ones, but with no date of its own
                continue
            if last_time is None:
                mounting = mounting_message(time, {camera.frame: geometry.to_base})
                bag.write(topics.TF_STATIC, time, mounting)
            elif time <= last_time:
                raise InputError(
                    f"{labels_file or source}: frame {number} is stamped no later than the one "
                    "before; a spreadsheet may have rounded timestamp_ns, so save it as text"
                )
            last_time = time
            header = header_at(time, BASE_LINK)
            if label.wheel_angle is not None:
                curvature = Steering().curvature(sign * label.wheel_angle)
                bag.write(topics.DRIVER_INPUT, time, driver_message(header, curvature, 0.0))
            if label.speed is not None:
                bag.write(topics.RAW_VELOCITY, time, velocity_message(header, label.speed))
            write_frame(bag, time, camera.frame, geometry, pixels)
