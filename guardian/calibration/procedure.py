"""The order of a calibration: the IMU, each lidar, the wheels, the steering, each camera."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from guardian.bags.reader import Bag
from guardian.bags.roles import match_roles
from guardian.calibration import results
from guardian.calibration.camera import camera_odometry
from guardian.calibration.chassis import fit_steering, match_fixes
from guardian.calibration.drive import Drive, stamped
from guardian.calibration.fitting import Estimate, combined
from guardian.calibration.imu import align_imu
from guardian.calibration.lidar import lidar_odometry
from guardian.calibration.motion import ANGLES, CarMotion
from guardian.calibration.mounting import fit_mounting
from guardian.calibration.results import CHASSIS, Quantity, applied, judged, stated_of
from guardian.calibration.rigs import frame_of, lens_of, recorded_rig
from guardian.config import Config
from guardian.outputs import progress
from guardian.plan import FRONT_IMAGES, OTHER_IMAGES, Wiring
from guardian_core import topics
from guardian_core.camera import CameraGeometry
from guardian_core.errors import InputError
from guardian_core.rig import Camera, Mount, Rig, Sensor
from guardian_core.topics import Topic

MATCHING_ERROR = 0.002  # of the distance that a lidar measures


@dataclass(frozen=True)
class Calibration:
    before: Rig
    quantities: list[Quantity]
    motion: CarMotion
    sources: dict[str, Topic[Any]]
    """The topic of each lidar and camera, by its frame."""

    @property
    def after(self) -> Rig:
        return applied(self.before, self.quantities)


def stated_rig(bag: Bag, config: Config) -> Rig:
    return config.rig or recorded_rig(bag, match_roles(bag, config))


def calibrate(bag: Bag, config: Config, rig: Rig) -> Calibration:
    wiring = match_roles(bag, config)
    drive, sources = Drive.read(bag, wiring, config), _sources(bag, wiring, rig)
    if not rig.imu:
        raise InputError("the rig has no imu; add it, with its rough mounting")
    quantities = _imu(drive, rig.imu)
    imu = applied(rig, quantities).imu or rig.imu
    motion = CarMotion(drive, imu.mount, imu.stamp_delay)

    def messages(sensor: Sensor) -> Iterable[tuple[float, Any]]:
        topic = sources[sensor.frame]
        return progress(stamped(bag, topic), f"following {sensor.frame}", bag.count([topic]))

    witnesses = [match_fixes(drive, motion, rig.gnss.mount if rig.gnss else Mount())]
    recorded = [it for it in rig.sensors if it.frame in sources]
    for lidar in (it for it in recorded if not isinstance(it, Camera)):
        found = fit_mounting(lidar_odometry(messages(lidar), lidar, motion, config), lidar, motion)
        quantities += judged(lidar.frame, stated_of(lidar), found)
        witnesses.append(found | {"wheel_scale": found["wheel_scale"].widened(MATCHING_ERROR)})

    found = {
        name: combined([it[name] for it in witnesses]) for name in ("wheel_scale", "gyro_bias")
    }
    (scale,) = judged(CHASSIS, {"wheel_scale": rig.chassis.wheel_scale}, found)
    motion = CarMotion(drive, imu.mount, imu.stamp_delay, scale.after, found["gyro_bias"].value)
    quantities += [scale, *_steering(drive, motion, config, rig, found["gyro_bias"].sigma)]
    for camera in (it for it in recorded if isinstance(it, Camera)):
        quantities += _camera(partial(messages, camera), camera, lens_of(bag, camera), motion)
    return Calibration(rig, quantities, motion, sources)


def _sources(bag: Bag, wiring: Wiring, rig: Rig) -> dict[str, Topic[Any]]:
    kinds: list[Topic[Any]] = [topics.RAW_POINTS, *FRONT_IMAGES, *OTHER_IMAGES]
    recorded = [kind.renamed(name) for kind in kinds for name in wiring.get(kind, ())]
    sources = {frame_of(bag, topic): topic for topic in recorded}
    for frame, topic in sources.items():
        is_camera = topic.type is not topics.RAW_POINTS.type
        if not any(it.frame == frame and isinstance(it, Camera) == is_camera for it in rig.sensors):
            raise InputError(
                f"{topic.name} is in frame {frame!r}; add that to the rig, with its rough mounting"
            )
    return sources


def _imu(drive: Drive, imu: Sensor) -> list[Quantity]:
    found = align_imu(drive, imu)
    # Whichever of IMU and wheels is the earlier is taken to be on time.
    delay = found["stamp_delay"]
    found["stamp_delay"] = Estimate(max(delay.value, 0.0), delay.sigma)
    stated = {name: stated_of(imu)[name] for name in (*ANGLES, "stamp_delay")}
    return list(judged(imu.frame, stated, found, results.IMU_MANOEUVRES))


def _steering(
    drive: Drive, motion: CarMotion, config: Config, rig: Rig, gyro_doubt: float
) -> Iterator[Quantity]:
    steering = config.vehicle.calibrated(rig.chassis).car.steering
    stated = {
        "steering_offset_deg": rig.chassis.steering_offset_deg,
        "steering_ratio": steering.ratio,
        "understeer": steering.understeer,
    }
    if len(drive.wheel_angles) < 2:
        return judged(CHASSIS, stated, {}, dict.fromkeys(stated, "record the CAN bus"))
    found = fit_steering(drive, motion, steering, gyro_doubt)
    understeer = found["understeer"]  # no road car oversteers, so less than none is noise
    found["understeer"] = Estimate(max(understeer.value, 0.0), understeer.sigma)
    return judged(CHASSIS, stated, found)


def _camera(
    images: Callable[[], Iterable[tuple[float, Any]]],
    camera: Camera,
    lens: CameraGeometry | None,
    motion: CarMotion,
) -> Iterator[Quantity]:
    """Corners are followed best where they are expected, so it goes again from a first result."""
    stated, guess = stated_of(camera), camera
    if not lens:
        remedy = "record its CameraInfo, or give --intrinsics"
        return judged(camera.frame, stated, {}, dict.fromkeys(stated, remedy))
    for _ in range(2):
        found = fit_mounting(camera_odometry(images(), guess, lens, motion), guess, motion)
        mount = guess.mount.model_copy(update={name: found[name].value for name in ANGLES})
        guess = guess.model_copy(update={"mount": mount, "stamp_delay": found["stamp_delay"].value})
    return judged(camera.frame, stated, found, results.CAMERA_MANOEUVRES)
