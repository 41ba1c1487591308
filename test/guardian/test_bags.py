"""Other people's bags and logs. The counts are those in the recordings' own descriptions."""

import shutil

import numpy as np
import pytest
from mcap.reader import make_reader

from guardian.bags.reader import Bag
from guardian.bags.writer import BagWriter
from guardian_core import topics
from guardian_core.clouds import cloud_message, cloud_points, point_times
from guardian_core.images import image_pixels
from guardian_core.stamps import header_at, seconds
from support import guardian, guardian_json, recorded, refusal


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("ros1/husky_imu_gps_odom.bag", 11865 + 3952 + 989),
        ("ros1/spot_images_raw.bag", 4),
        ("ros1/spot_images_compressed.bag", 4),
        ("ros1/rgb_cloud_tf.bag", 3533),
        ("ros1/turtlesim_bz2.bag", 8647),
        ("ros1/turtlesim_lz4.bag", 8647),
        ("ros2/vlp16_packets", 4),
        ("ros2/novatel_bestpos.db3", 55),
        ("ros2/talker_sqlite3", 20),
        ("ros2/talker_mcap", 20),
        ("ros2/split_sqlite3", 6074),
        ("ros2/split_mcap", 6074),
        ("ros2/cdr_types_mcap", 7),
        ("ros2/empty_sqlite3", 0),
        ("ros2/file_compression", 775),
        ("ros2/message_compression", 1127),
    ],
)
def test_info_counts_every_message(data, name, count):
    assert guardian_json("info", data / "bags" / name)["messages"] == count


def of_kind(path, kind):
    with Bag([path]) as bag:
        return {
            name: list(bag.messages(kind.renamed(name)))
            for name in bag.topics
            if bag.has(kind.renamed(name))
        }


def test_an_ouster_in_a_ros_1_mcap(data):
    path = data / "bags/ros1/ouster_os1_64.mcap"
    (clouds,), (readings,) = (
        of_kind(path, topics.RAW_POINTS).values(),
        of_kind(path, topics.RAW_IMU).values(),
    )
    assert (len(clouds), len(readings)) == (2, 17)
    for cloud in clouds:
        own_ranges = cloud.data.reshape(-1, 48)[:, 32:36].copy().view("<u4")[:, 0] / 1000
        np.testing.assert_allclose(
            np.linalg.norm(cloud_points(cloud), axis=1), own_ranges, atol=0.06
        )
        assert np.ptp(point_times(cloud)) == pytest.approx(0.1, abs=0.005)
    assert all(
        9 < np.hypot(it.linear_acceleration.z, it.linear_acceleration.x) < 11 for it in readings
    )
    images = [it for each in of_kind(path, topics.RAW_IMAGE).values() for it in each]
    assert [image_pixels(it).shape for it in images] == [(64, 2048, 3)] * 6


def test_raw_and_compressed_copies_of_four_pictures_agree(data):
    raw = of_kind(data / "bags/ros1/spot_images_raw.bag", topics.RAW_IMAGE)
    compressed = of_kind(data / "bags/ros1/spot_images_compressed.bag", topics.RAW_COMPRESSED_IMAGE)
    assert len(raw) == len(compressed) == 4
    for name, (picture,) in raw.items():
        (copy,) = next(it for other, it in compressed.items() if other.startswith(name + "/"))
        assert (
            np.abs(image_pixels(picture) - image_pixels(copy).astype(int)).mean() < 6
        )  # JPEG's own loss


def test_a_coloured_cloud_and_fixes_with_no_metadata(data):
    ((cloud,),) = of_kind(data / "bags/ros1/rgb_cloud_tf.bag", topics.RAW_POINTS).values()
    assert cloud_points(cloud).shape == (13966, 3)
    assert np.nanmax(np.abs(cloud_points(cloud))) < 5
    (fixes,) = of_kind(data / "bags/ros2/novatel_bestpos.db3", topics.RAW_FIX).values()
    assert len(fixes) == 11
    assert all(
        abs(it.latitude - 51.1) < 0.2 and abs(it.longitude + 114.0) < 0.2
        for it in fixes
        if it.latitude
    )  # Calgary


@pytest.mark.long
def test_a_husky_says_that_its_imu_is_on_its_side_and_replays_once_it_is_placed(data, tmp_path):
    bag = data / "bags/ros1/husky_imu_gps_odom.bag"
    assert (
        "z axis is not up"
        in guardian_json("replay", bag, "--out", tmp_path / "run")["problems"]["imu"][0]
    )
    frame = next(iter(of_kind(bag, topics.RAW_IMU).values()))[0].header.frame_id
    (tmp_path / "c.yaml").write_text(f"rig: {{imu: {{frame: {frame}, mount: {{roll_deg: 90}}}}}}")
    summary = guardian_json(
        "replay", bag, "--config", tmp_path / "c.yaml", "--out", tmp_path / "placed"
    )
    assert summary["messages"]["/odometry"] > 11000
    assert summary["messages"]["/fix/filtered"] > 3000


@pytest.mark.parametrize(
    ("source", "scans"),
    [("kitti/sample_velodyne_vlp16_gps.pcap", 4), ("bags/ros2/vlp16_packets", 4)],
)
def test_velodyne_packets_become_sixteen_beams(data, tmp_path, source, scans):
    guardian_json("import", "pcap", data / source, "--out", tmp_path / "bag")
    clouds = recorded(tmp_path / "bag", topics.RAW_POINTS)
    assert len(clouds) == scans
    x, y, z = cloud_points(clouds[1]).T
    elevations = np.degrees(np.arctan2(z, np.hypot(x, y)))[np.hypot(x, y) > 1.5]
    assert set(np.round(elevations)) <= set(range(-15, 16, 2))
    assert np.ptp(point_times(clouds[1])) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(
    ("log", "fixes", "first"),
    [
        ("bt451", 13, None),
        ("haicom-305N", 68, (-27.2107, 153.0520)),
        ("nmea-rtk", 122, (41.5750, -93.7506)),
        ("sirfstarv-nmea", 59, (44.0689, -121.3143)),
        ("ublox-neo-m9n-nmea", 61, (38.1105, -122.6269)),
    ],
)
def test_nmea_logs(unpacked, tmp_path, log, fixes, first):
    guardian_json(
        "import", "nmea", unpacked("nav/nmea.tar.xz") / f"nmea/{log}.log", "--out", tmp_path / "bag"
    )
    good = [it for it in recorded(tmp_path / "bag", topics.RAW_FIX) if it.status.status >= 0]
    assert len(good) == fixes
    assert first is None or (good[0].latitude, good[0].longitude) == pytest.approx(first, abs=2e-3)
    assert (np.diff([seconds(it.header.stamp) for it in good]) > 0).all()


def test_a_bag_with_no_sensors_says_so(data, tmp_path):
    assert "has no camera, lidar or CAN frames" in refusal(
        "replay", data / "bags/ros2/talker_mcap", "--out", tmp_path / "run"
    )


@pytest.mark.parametrize("share", [0.3, 0.55, 0.999])
def test_a_bag_that_was_cut_off_gives_its_whole_chunks_and_a_warning(tmp_path, share):
    with BagWriter(tmp_path / "whole") as bag:
        for scan in range(10):  # each is a chunk
            bag.write(
                topics.RAW_POINTS,
                1 + scan,
                cloud_message(header_at(1 + scan, "lidar"), np.ones((100_000, 3))),
            )
    cut = shutil.copy(tmp_path / "whole/whole_0.mcap", tmp_path / "cut.mcap")
    with cut.open("r+b") as file:
        file.truncate(int(share * cut.stat().st_size) + 5000 * (share < 0.9))
    assert "was cut off" in guardian("info", cut).err
    assert len(recorded(cut, topics.RAW_POINTS)) in (int(10 * share), round(10 * share))


def test_a_bag_cut_at_any_byte_gives_exactly_the_chunks_before_the_cut(tmp_path, capsys):
    whole, cut = tmp_path / "whole/whole_0.mcap", tmp_path / "cut.mcap"
    with BagWriter(whole.parent) as bag:
        for time in range(1, 61):
            bag.write(topics.BOOKMARK, time, header_at(time, ""))
            if time % 5 == 0:
                bag.flush()
    with whole.open("rb") as file:
        chunks = make_reader(file).get_summary().chunk_indexes
    ends, content = [it.chunk_start_offset + it.chunk_length for it in chunks], whole.read_bytes()
    assert len(ends) == 12
    for size in (*ends, *np.random.default_rng(0).integers(ends[0], len(content) - 8, 100)):
        cut.write_bytes(content[:size])
        times = [seconds(it.stamp) for it in recorded(cut, topics.BOOKMARK)]
        assert times == list(range(1, 1 + 5 * sum(end <= size for end in ends))), size
        assert "was cut off" in capsys.readouterr().err
