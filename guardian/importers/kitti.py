"""A drive of the KITTI raw data set as a bag (Geiger et al., IJRR 2013)."""

import heapq
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from guardian.bags.writer import BagWriter
from guardian.config import FILE_NAME
from guardian.importers.archives import unpacked, within
from guardian.importers.camera_log import Video, write_frame
from guardian.outputs import progress
from guardian_core import images, topics
from guardian_core.camera import CameraGeometry
from guardian_core.clouds import MAX_POINTS, cloud_message
from guardian_core.errors import InputError
from guardian_core.frames import BASE_LINK, mounting_message, rigid
from guardian_core.motion import fix_message, imu_message, velocity_message
from guardian_core.numeric import Floats, Pixels
from guardian_core.stamps import header_at

# The GPS/IMU unit, from the middle of the rear axle on the ground, in the data set's drawing.
IMU_TO_BASE = rigid(np.eye(3), (-0.05, 0.32, 0.93))
ROOF_ECHOES = 2.3  # m; the lowest beam grazes the roof rack, and reports points out to here
# Columns of an OXTS line.
_POSITION, _FORWARD_SPEED, _FORCE, _RATES, _ACCURACY = (
    slice(0, 3),
    8,
    slice(11, 14),
    slice(17, 20),
    23,
)
_OXTS_VALUES = 30
MAX_TEXT_BYTES, MAX_IMAGE_BYTES = 10_000_000, 50_000_000

_Event = tuple[float, Callable[[BagWriter], None]]


def import_kitti(source: Path, out: Path, video: Path | None = None) -> list[str]:
    """`source` is a drive's folder, any folder above it, or a folder of its archives.

    Returns the sensors that the drive lacks.
    """
    with unpacked(source, "*/timestamps.txt", "KITTI raw drive") as drive, BagWriter(out) as bag:
        to_base, camera = _calibration(drive)
        if video is None and not (drive / "image_02" / "data").is_dir():
            video = _find_video(source, drive)
        streams = {
            "GPS/IMU": _navigation(drive),
            "lidar": _scans(drive),
            "camera": _frames(drive, video, camera),
        }
        lacking = set(streams)
        named = [_named(name, events) for name, events in streams.items()]
        for time, name, write in progress(heapq.merge(*named, key=lambda it: it[0]), "importing"):
            if len(lacking) == len(streams):
                bag.write(topics.TF_STATIC, time, mounting_message(time, to_base))
            lacking.discard(name)
            write(bag)
        if len(lacking) == len(streams):
            raise InputError(f"{source}: the drive has no sensor data; unpack all of it")
    (out / FILE_NAME).write_text(f"version: 1\nsensors: {{nearest_return: {ROOF_ECHOES}}}\n")
    return sorted(lacking)


def _named(
    name: str, events: Iterator[_Event]
) -> Iterator[tuple[float, str, Callable[[BagWriter], None]]]:
    return ((time, name, write) for time, write in events)


def _find_video(source: Path, drive: Path) -> Path | None:
    videos = [path for folder in (drive, source) for path in sorted(folder.glob("*image_02*.mp4"))]
    return next(iter(videos), None)


def _text(path: Path) -> str:
    return within(path, MAX_TEXT_BYTES).read_text("utf-8-sig", "replace")


def _numbers(path: Path, text: str, count: int) -> Floats:
    try:
        return np.array(text.split(), float).reshape(count)
    except ValueError:
        raise InputError(
            f"{path}: expected {count} numbers; restore it from the data set"
        ) from None


def _calibration(drive: Path) -> tuple[dict[str, Floats], CameraGeometry]:
    def entry(file: str, key: str, *shape: int) -> Floats:
        path = next((it / file for it in (drive, drive.parent) if (it / file).exists()), None)
        if path is None:
            raise InputError(f"{file} is missing; unpack the day's calibration beside the drive")
        lines = dict(line.partition(":")[::2] for line in _text(path).splitlines())
        return _numbers(path, lines.get(key, ""), int(np.prod(shape))).reshape(shape)

    def transform(file: str) -> Floats:
        return rigid(entry(file, "R", 3, 3), entry(file, "T", 3))

    cameras = "calib_cam_to_cam.txt"
    projection = entry(cameras, "P_rect_02", 3, 4)
    intrinsics = projection[:, :3]
    rectify = rigid(
        entry(cameras, "R_rect_00", 3, 3), np.linalg.solve(intrinsics, projection[:, 3])
    )
    lidar = IMU_TO_BASE @ np.linalg.inv(transform("calib_imu_to_velo.txt"))
    camera = lidar @ np.linalg.inv(rectify @ transform("calib_velo_to_cam.txt"))
    width, height = map(int, entry(cameras, "S_rect_02", 2))
    geometry = CameraGeometry(width, height, intrinsics, np.zeros(5), camera)
    return {"imu": IMU_TO_BASE, "lidar": lidar, "camera_optical": camera}, geometry


def _times(sensor: Path) -> Floats:
    """NaN where the data set left a line empty, for a lost scan."""
    path = sensor / "timestamps.txt"
    lines = _text(path).splitlines() if path.exists() else []
    try:
        dates = np.array([line.strip() for line in lines], "datetime64[ns]")
    except ValueError as error:
        raise InputError(f"{path}: {error}; restore it from the data set") from None
    return np.where(np.isnat(dates), np.nan, dates.astype(np.int64) / 1e9)


def _dated_files(sensor: Path, suffix: str) -> Iterator[tuple[float, Path]]:
    files = (
        (time, sensor / "data" / f"{number:010}{suffix}")
        for number, time in enumerate(_times(sensor))
    )
    return ((time, file) for time, file in files if np.isfinite(time) and file.exists())


def _navigation(drive: Path) -> Iterator[_Event]:
    def write(time: float, file: Path, bag: BagWriter) -> None:
        line, header = (
            _numbers(file, _text(file), _OXTS_VALUES),
            header_at(time, "imu"),
        )
        latitude, longitude, altitude = line[_POSITION]
        covariance = line[_ACCURACY] ** 2 * np.eye(2)
        bag.write(
            topics.RAW_VELOCITY,
            time,
            velocity_message(header_at(time, BASE_LINK), line[_FORWARD_SPEED]),
        )
        bag.write(topics.RAW_IMU, time, imu_message(header, line[_RATES], line[_FORCE]))
        bag.write(
            topics.RAW_FIX, time, fix_message(header, (latitude, longitude, altitude), covariance)
        )

    return (
        (time, partial(write, time, file)) for time, file in _dated_files(drive / "oxts", ".txt")
    )


def _scans(drive: Path) -> Iterator[_Event]:
    def write(time: float, file: Path, bag: BagWriter) -> None:
        if file.stat().st_size % 16:
            raise InputError(f"{file} is cut short; restore it from the data set")
        points = np.fromfile(within(file, 16 * MAX_POINTS), "<f4").reshape(-1, 4)
        bag.write(topics.RAW_POINTS, time, cloud_message(header_at(time, "lidar"), points))

    return (
        (time, partial(write, time, file))
        for time, file in _dated_files(drive / "velodyne_points", ".bin")
    )


def _frames(drive: Path, video: Path | None, camera: CameraGeometry) -> Iterator[_Event]:
    def write(time: float, pixels: Pixels, bag: BagWriter) -> None:
        if (
            not 0 <= pixels.shape[0] - camera.height <= 1
            or not 0 <= pixels.shape[1] - camera.width <= 1
        ):
            raise InputError(
                f"the images are not {camera.width}x{camera.height}; use the synced drive"
            )
        # A video's sides must be even, so it may have a row of padding.
        write_frame(bag, time, "camera_optical", camera, pixels[: camera.height, : camera.width])

    if video:
        frames = zip(
            _times(drive / "image_02"),
            (pixels for _, pixels in Video(video).frames()),
            strict=False,
        )
        return (
            (time, partial(write, time, pixels)) for time, pixels in frames if np.isfinite(time)
        )
    files = _dated_files(drive / "image_02", ".png")
    encoded = ((time, np.fromfile(within(it, MAX_IMAGE_BYTES), np.uint8)) for time, it in files)
    return ((time, partial(write, time, images.decode(data))) for time, data in encoded)
