"""What the car is cleared for: its disk, its steering model and its commissioning."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from guardian.config import Config
from guardian.doctor.findings import Finding
from guardian_core import messages as msg
from guardian_core.camera import CameraGeometry
from guardian_core.errors import InputError
from guardian_core.frames import Mounts
from perception_node.steering.card import Card
from vehicle_node.licence import Licence

AMPLE_SPACE = 20e9  # bytes: ten minutes of a lidar and an uncompressed camera


def disk_finding(folder: Path, config: Config) -> Finding:
    free = shutil.disk_usage(folder).free
    if (spare := free - 1e6 * config.recorder.reserve_mb) > AMPLE_SPACE:
        return Finding("disk", "ok", f"{free / 1e9:.0f} GB free")
    message = f"only {free / 1e9:.1f} GB free; delete old runs, or record to another disk"
    return Finding("disk", "warn" if spare > 0 else "fail", message)


def licence_finding(config: Config) -> Finding:
    licence = Licence.of(config.vehicle, config.rig, config.limits, config.commissioning)
    if licence.refusals:
        return Finding("commissioning", "fail", "; also ".join(licence.refusals))
    passed = config.commissioning and config.commissioning.complete
    return Finding("commissioning", "ok" if passed else "warn", str(licence))


def camera_findings(
    info: msg.CameraInfo | None, image: msg.Image, mounts: Mounts, card: Card
) -> Iterator[Finding]:
    """`image` has the frame and the size of those that the front camera sends."""
    frame = image.header.frame_id
    try:
        if (to_base := mounts.to_base(frame)) is None:
            raise InputError(f"its frame is {frame!r}; use that name in the rig file")
        if info is None:
            raise InputError("no CameraInfo comes; name its topic in inputs.camera_info")
        geometry = CameraGeometry.from_message(info, to_base)
        if (image.width, image.height) != (info.width, info.height):
            raise InputError(
                f"its CameraInfo is for {info.width}x{info.height}; "
                f"calibrate it at the {image.width}x{image.height} that it sends"
            )
    except InputError as error:
        yield Finding("camera geometry", "fail", str(error))
        return
    yield Finding("camera geometry", "ok", f"{geometry.fov_deg:.0f} degrees wide")
    if card.known(geometry).approved:
        yield Finding("steering model", "ok", "approved for this camera")
    else:
        message = (
            "not approved for this camera, so it only advises; see `guardian evaluate --approve`"
        )
        yield Finding("steering model", "warn", message)
