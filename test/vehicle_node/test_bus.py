import math

import can
import numpy as np
import pytest

from guardian_core import topics
from guardian_core.errors import InputError
from support import guardian_json, recorded, refusal
from vehicle_node.bus.codec import Frame, codecs
from vehicle_node.bus.link import Receiver, Sender
from vehicle_node.bus.radar import RadarDecoder
from vehicle_node.description import load_vehicle
from vehicle_node.signals import Reports

RAV4, RESEARCH = load_vehicle("toyota_rav4").can, load_vehicle("research").can


@pytest.fixture(scope="module")
def rav4_frames(data):
    with can.LogReader(data / "can/rav4_highway.log.gz") as log:
        return [Frame(int(it.channel[-1]), it.arbitration_id, False, bytes(it.data)) for it in log]


@pytest.fixture(scope="module")
def published(unpacked):
    folder = next(unpacked("nav/comma2k19_rav4.tar.xz").glob("**/processed_log/CAN"))
    return lambda signal: np.load(folder / signal / "value")


def decoded(frames, frame_id, *names):
    receiver = Receiver(RAV4, RAV4.reports)
    return np.array(
        [
            [receiver.values[name] for name in names]
            for it in frames
            if it.id == frame_id and receiver.read(it, 0.0)
        ]
    )


def test_the_real_log_gives_the_data_sets_own_wheel_speeds_and_steering(rav4_frames, published):
    speeds = decoded(rav4_frames, 0xAA, "left_speed", "right_speed")
    np.testing.assert_allclose(speeds, published("wheel_speed")[:, 2:], atol=1e-6)
    angles = np.degrees(decoded(rav4_frames, 0x25, "wheel_angle")[:, 0])
    np.testing.assert_allclose(angles, published("steering_angle"), atol=1e-6)


def test_a_toyota_reports_reverse_gear(rav4_frames):
    on_the_highway = decoded(rav4_frames, 0x3BC, "reverse")
    assert (len(on_the_highway), on_the_highway.any()) == (42, False)
    gears = [Frame(0, 0x3BC, False, bytes([0, code, 0, 0, 0, 0])) for code in (32, 16, 8, 0)]
    assert decoded(gears, 0x3BC, "reverse")[:, 0].tolist() == [0, 1, 0, 0]  # P, R, N and D


def test_the_real_log_gives_the_data_sets_own_radar_targets(rav4_frames, published):
    radar = RadarDecoder(RAV4, RAV4.radar)
    sweeps = [sweep for frame in rav4_frames if (sweep := radar.read(frame))]
    # The data set measures from the middle of the car, which is 2.7 m behind the radar.
    ours = {
        (round(it.x + 2.7, 2), round(it.y, 2), round(-it.closing_speed, 3))
        for sweep in sweeps
        for it in sweep
    }
    theirs = {
        (round(x, 2), round(y, 2), round(speed, 3))
        for x, y, speed in published("radar")[:, :3].tolist()
    }
    # The data set also keeps the tenth of the targets that the radar itself marks as not valid.
    assert ours <= theirs
    assert len(ours) > 0.9 * len(theirs)


def test_recorded_commands_re_encode_byte_for_byte(rav4_frames):
    for codec, count in zip(codecs(RAV4, RAV4.commands), (3997, 1332), strict=True):
        frames = [frame for frame in rav4_frames if frame.address == codec.address]
        assert len(frames) == count
        assert [codec.encode(*codec.decode(frame)) for frame in frames] == frames


def test_the_research_command_has_the_bytes_that_its_dbc_says():
    (codec,) = codecs(RESEARCH, RESEARCH.commands)
    values = {
        "steering_enabled": 1,
        "steering": -0.5,
        "speed_enabled": 0,
        "acceleration": 1.0,
        "alert": 4,
    }
    assert codec.encode(values, counter=19).data[:6] == bytes.fromhex("13 18fc e803 04")
    assert (
        codec.decode(codec.encode(values | {"steering": 1e9}, 0))[0]["steering"] == 32767 * 0.0005
    )


@pytest.mark.parametrize("name", ["research", "toyota", "interceptor"])
def test_reports_survive_the_wire(name):
    layout = load_vehicle(name).can
    receiver = Receiver(layout, layout.reports)
    sent = Reports(
        wheel_angle=-0.7,
        driver_torque=1.5,
        left_speed=12,
        right_speed=13,
        brake=0.15,
        steering_fault=1,
    )
    assert all(
        receiver.read(frame, 0.0) for frame in Sender(layout, layout.reports).tick(sent._asdict())
    )
    assert Reports(**receiver.values) == pytest.approx(sent, abs=0.01)


def test_five_bad_counters_invalidate_a_message_that_is_still_arriving():
    sender, receiver = Sender(RESEARCH, RESEARCH.commands), Receiver(RESEARCH, RESEARCH.commands)
    frames = [sender.tick(dict.fromkeys(RESEARCH.commands, 0))[0] for _ in range(12)]
    silences = [receiver.read(frame, 0.0) and receiver.silent(0.0) for frame in frames[::2]]
    assert silences == [None] * 5 + ["COMMAND"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("can: {reports: {brake: {signal: CONTROLS.Break}}}", "no signal CONTROLS.Break"),
        ("can: {reports: {breaks: {signal: CONTROLS.Brake}}}", "can.reports.breaks"),
        ("can: {messages: {WHEELS: {rate: null}}}", "WHEELS under messages, with its rate"),
        ("can: {messages: {WHEELS: {checksum: md5}}}", "crc16"),
        (
            "torque_steering: {most: 1, rise: 1, fall: 1, "
            "per_lateral_acceleration: 1, beyond_motor: 1}",
            "motor_torque",
        ),
    ],
)
def test_a_vehicle_file_that_could_not_work_is_refused(tmp_path, change, named):
    (tmp_path / "car.yaml").write_text(f"based_on: research\n{change}")
    with pytest.raises(InputError, match=named):
        load_vehicle(str(tmp_path / "car.yaml"))


@pytest.mark.parametrize("suffix", [".log", ".asc", ".blf"])
def test_can_logs_import_and_replay(tmp_path, suffix):
    sender = Sender(RESEARCH, RESEARCH.reports)
    reports = Reports(
        wheel_angle=13.4 * math.atan(2.7 * 0.02), left_speed=9, right_speed=9
    )._asdict()
    with can.Logger(tmp_path / f"drive{suffix}") as log:
        for tick in range(100):
            for it in sender.tick(reports):
                channel = "can0" if suffix == ".log" else 0
                log(can.Message(1.7e9 + tick / 100, it.id, False, data=it.data, channel=channel))
    guardian_json("import", "can", tmp_path / f"drive{suffix}", "--out", tmp_path / "bag")
    guardian_json("replay", tmp_path / "bag", "--out", tmp_path / "run")
    state = recorded(tmp_path / "run", topics.VEHICLE_STATE)[-1]
    assert (state.speed, state.curvature) == pytest.approx((9, 0.02), abs=1e-4)


def test_a_file_that_is_no_can_log_is_refused(tmp_path):
    (tmp_path / "notes.log").write_text("Tuesday's drive\n")
    assert "notes.log" in refusal(
        "import", "can", tmp_path / "notes.log", "--out", tmp_path / "bag"
    )
    assert not (tmp_path / "bag").exists()
