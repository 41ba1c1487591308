"""Checks that sensors are where the rig file says."""

from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from guardian.calibration.ground import road_plane
from guardian.doctor.findings import Finding, first_of
from guardian_core import messages as msg
from guardian_core.clouds import cloud_points
from guardian_core.errors import InputError
from guardian_core.frames import Mounts
from guardian_core.numeric import Floats
from guardian_core.rig import Rig

MOST_TILT = 1.5  # degrees; load and a road's own shape account for up to one
MOST_HEIGHT_ERROR = 0.2  # m
LOOK_PERIOD, LOOKS = 0.5, 9  # s, and how many are remembered, so that braking does not count
SAME = 0.005  # m or rad
RECALIBRATE = "tighten its bracket, and run `guardian calibrate`"


class RoadCheck:
    """A lidar that has been knocked sees the road under the car tilted, even at a standstill."""

    def __init__(self) -> None:
        self._planes: dict[str, deque[Floats]] = defaultdict(lambda: deque(maxlen=LOOKS))
        self._looked: dict[str, float] = {}

    def add(self, cloud: msg.PointCloud2, mounts: Mounts, time: float) -> None:
        frame = cloud.header.frame_id
        to_base = mounts.to_base(frame)
        if to_base is None or time - self._looked.get(frame, -np.inf) < LOOK_PERIOD:
            return
        self._looked[frame] = time
        with suppress(InputError):  # the lidar's own node reports a bad cloud
            plane = road_plane(cloud_points(cloud) @ to_base[:3, :3].T + to_base[:3, 3])
            if plane is not None:
                self._planes[frame].append(plane)

    def findings(self) -> Iterator[Finding]:
        for frame in self._looked:
            check = f"{frame} and the road"
            if not self._planes[frame]:
                yield Finding(check, "warn", "it sees no road near the car; check its mounting")
                continue
            *slopes, height = np.median(self._planes[frame], axis=0)
            tilt = np.degrees(np.arctan(np.hypot(*slopes)))
            problems: dict[str, object] = {
                f"it is tilted by {tilt:.1f} degrees; on level ground, {RECALIBRATE}": tilt
                > MOST_TILT,
                f"it sees the road at {height:+.2f} m; correct its mount's z in the rig file": (
                    abs(height) > MOST_HEIGHT_ERROR
                ),
            }
            yield first_of(check, problems, f"level to {tilt:.1f} degrees")


def frames_finding(rig: Rig, mounts: Mounts, imu_frame: str | None) -> Finding:
    """The other sensors' own nodes refuse an unknown frame; the IMU's takes it for base_link."""
    problems: dict[str, object] = {
        f"the IMU's frame is {imu_frame!r}; use that name in the rig file": (
            rig.imu and imu_frame is not None and mounts.to_base(imu_frame) is None
        )
    }
    for sensor in rig.sensors:
        to_base = mounts.to_base(sensor.frame)
        problems[f"another program on /tf_static places {sensor.frame} elsewhere; stop it"] = (
            to_base is not None and not np.allclose(to_base, sensor.to_base(), atol=SAME)
        )
    return first_of("frames", problems, "no conflict")
