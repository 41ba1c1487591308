"""Mistakes are seeded into a sound recording, or into its configuration."""

import json
from dataclasses import replace

import numpy as np
import pytest
from ruamel.yaml import YAML

from guardian.bags.reader import Bag
from guardian.bags.roles import match_roles
from guardian.bags.writer import BagWriter
from guardian.config import load_config
from guardian.doctor.bus import TurnCheck
from guardian.plan import Plan
from guardian_core import messages as msg
from guardian_core import topics
from guardian_core.stamps import header_at, seconds
from misbuilt import light_rig, record_drive
from support import guardian

SMALL = {"lidar": {"columns": 200}, "camera": {"width": 96, "height": 40}, "imu": {"rate": 50}}
LIDAR, IMU, IMAGE = topics.RAW_POINTS, topics.RAW_IMU, topics.RAW_COMPRESSED_IMAGE
INFO, CAN = topics.RAW_CAMERA_INFO, topics.CAN_FRAMES
WHEELS, COMMAND = (
    load_config().vehicle.can.definition(it).frame_id for it in ("WHEELS", "COMMAND")
)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    run = record_drive(tmp_path_factory.mktemp("doctor") / "run", light_rig(SMALL), duration=2.6)
    with Bag([run]) as bag:
        config = load_config(rig="light")
        inputs = Plan(config, run, match_roles(bag, config)).inputs
        return [(it.time, it.topic, it.message()) for it in bag.records(inputs)]


def examined(records, folder, spoiled=None, spoil=None, rig=None, **config):
    with BagWriter(folder / "bag") as bag:
        for time, topic, message in records:
            if message := spoil(message) if topic == spoiled else message:
                bag.write(topic, time, message)
    YAML().dump({"rig": light_rig(SMALL) | (rig or {})} | config, folder / "car.yaml")
    printed = guardian("doctor", folder / "bag", "--config", folder / "car.yaml", "--json")
    findings = json.loads(printed.out)["findings"]
    failures = [f"{it['check']}: {it['message']}" for it in findings if it["verdict"] == "fail"]
    assert printed.status == bool(failures)
    return failures, {it["check"]: it for it in findings}


def shifted(by):
    return lambda it: replace(
        it, header=header_at(seconds(it.header.stamp) + by, it.header.frame_id)
    )


def renamed(it):
    return replace(it, header=replace(it.header, frame_id="other"))


def frames(change):
    return lambda it: replace(it, frames=[new for old in it.frames for new in change(old)])


def mounted(sensor, **mount):
    return {"rig": {sensor: light_rig({sensor: {"mount": mount}})[sensor] | SMALL[sensor]}}


def spoiling(topic, spoil):
    return {"spoiled": topic, "spoil": spoil}


MISTAKES = {
    "lidar: nothing comes": spoiling(LIDAR, lambda it: None),
    "Hz, where the rig says 10": spoiling(
        LIDAR, lambda it: round(10 * seconds(it.header.stamp) + 0.5) % 3 == 0 and it
    ),
    "lidar: nothing links frame 'other'": spoiling(LIDAR, renamed),
    "lidar clock: stamps are on another clock": spoiling(LIDAR, shifted(37)),
    "lidar and the road: it is tilted by": mounted("lidar", pitch_deg=3),
    "lidar and the road: it sees the road at -0.4": mounted("lidar", z=1.4),
    "camera delay: stamps are 99 ms in the future": spoiling(IMAGE, shifted(0.1)),
    "camera geometry: no CameraInfo": spoiling(INFO, lambda it: None),
    "camera geometry: its CameraInfo is for 640x40": spoiling(
        INFO, lambda it: replace(it, width=640)
    ),
    "camera geometry: the camera's CameraInfo is empty": spoiling(
        INFO, lambda it: replace(it, k=0 * it.k)
    ),
    "imu delay: stamps are 301 ms old": spoiling(IMU, shifted(-0.3)),
    "imu: gravity shows that its z axis is not up": mounted("imu", roll_deg=180),
    "imu: gravity does not read as 9.8": {"sensors": {"accelerometer_scale": 9.81}},
    "frames: the IMU's frame is 'other'": spoiling(IMU, renamed),
    "bus: it is silent": spoiling(CAN, frames(lambda it: [])),
    "bus: no WHEELS on bus 0": spoiling(CAN, frames(lambda it: [it] * (it.id != WHEELS))),
    "frames fail their checksum": spoiling(CAN, frames(lambda it: [replace(it, data=it.data ^ 1)])),
    "bus: another unit sends COMMAND": spoiling(
        CAN, frames(lambda it: [it, replace(it, id=COMMAND)])
    ),
    "disk: only": {"recorder": {"reserve_mb": 1e9}},
    "commissioning: the vehicle file's signals have changed": {
        "commissioning": {"mapping": "old", "responses": {}}
    },
}


def test_a_sound_rig_passes_and_is_told_what_it_may_not_do_yet(records, tmp_path):
    failures, findings = examined(records, tmp_path)
    assert failures == []
    assert {"lidar rate", "imu delay", "bus", "frames", "lidar and the road"} <= set(findings)
    assert "only advises" in findings["steering model"]["message"]
    assert "held to 20 km/h and 3 m/s^2" in findings["commissioning"]["message"]


@pytest.mark.parametrize("named", MISTAKES)
def test_each_mistake_is_named_alone_with_its_remedy(records, tmp_path, named):
    failures, _ = examined(records, tmp_path, **MISTAKES[named])
    assert len(failures) == 1, failures
    assert named in failures[0]
    assert "; " in failures[0]


@pytest.mark.parametrize(("gyro", "verdict"), [(0.3, "ok"), (-0.3, "fail"), (17.0, "fail")])
def test_the_gyro_must_turn_as_the_steering_does(gyro, verdict):
    check, unknown = TurnCheck(), [np.nan] * 3
    state = msg.VehicleState(
        header_at(1, ""), "", "", "", 10.0, 0.03, False, False, True, *unknown, False, 0.0
    )
    for _ in range(50):
        check.add(state, gyro)
    assert [it.verdict for it in check.findings()] == [verdict]
