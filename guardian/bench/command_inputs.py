"""Generated inputs for timing commands. Each is in proportion to `scale`."""

import itertools
import math
import struct
from pathlib import Path

import cv2
import dpkt
import numpy as np
import pynmea2

SOUTH_WEST, BLOCK = (48.0, 11.0), 0.001  # degrees
SECONDS = 5  # of driving, at a scale of one


def write_scenario(path: Path, scale: int) -> None:
    duration = SECONDS * scale
    path.write_text(
        f"version: 1\ndescription: A straight road.\nduration: {duration}\ndriver: {{speed: 10}}\n"
        f"road: {{pieces: [{{straight: {10 * duration + 100}}}]}}\n"
    )


def write_video(path: Path, labels: Path, scale: int) -> None:
    """With its labels."""
    frames, scenery = 120 * scale, np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8)
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 20, (320, 240))
    picture = cv2.resize(scenery, (320, 240))
    for frame in range(frames):
        video.write(np.roll(picture, frame, axis=1))
    video.release()
    rows = (f"{0.1 * math.sin(frame / 20):.4f},20\n" for frame in range(frames))
    labels.write_text("steering_wheel_rad,speed_mps\n" + "".join(rows))


def write_can_log(path: Path, scale: int) -> None:
    lines = (f"({1 + i / 2000:.6f}) can0 {i % 99:03X}#{i:016X}\n" for i in range(20_000 * scale))
    path.write_text("".join(lines))


def write_nmea(path: Path, scale: int) -> None:
    """With no RMC sentence, so that the search for a date reads all of it."""
    satellites = pynmea2.GSV("GP", "GSV", ("1", "1", "01", "07", "45", "120", "40"))
    place = "4800.000", "N", "01100.000", "E", "1", "08", "0.9", "500", "M", "47", "M", "", ""
    with path.open("w") as file:
        for second in range(1000 * scale):
            clock = f"{second // 3600:02}{second // 60 % 60:02}{second % 60:02}"
            file.write(f"{pynmea2.GGA('GP', 'GGA', (clock, *place))}\n" + f"{satellites}\n" * 8)


def write_pcap(path: Path, scale: int) -> None:
    """A VLP-16 in a round room."""
    returns, strongest, vlp16, period = struct.pack("<HB", 5000, 50) * 32, 0x37, 0x22, 1327
    with path.open("wb") as file:
        capture = dpkt.pcap.Writer(file)
        for packet in range(1500 * scale):
            azimuths = (40 * (12 * packet + block) % 36_000 for block in range(12))
            data = b"".join(struct.pack("<HH", 0xEEFF, it) + returns for it in azimuths)
            data += struct.pack("<IBB", period * packet, strongest, vlp16)
            udp = dpkt.udp.UDP(dport=2368, ulen=8 + len(data), data=data)
            frame = dpkt.ethernet.Ethernet(data=dpkt.ip.IP(p=dpkt.ip.IP_PROTO_UDP, data=udp))
            capture.writepkt(bytes(frame), 3600 + period * packet / 1e6)


def write_kitti(drive: Path, scale: int) -> None:
    frames, rng = 4 * scale, np.random.default_rng(0)
    stamps = np.datetime64("2011-09-26T12:00") + np.arange(frames) * np.timedelta64(100, "ms")
    picture = cv2.resize(rng.integers(0, 255, (40, 120, 3), np.uint8), (1242, 375))
    for sensor, suffix, content in (
        ("oxts", "txt", b"1 " * 30),
        ("velodyne_points", "bin", rng.normal(0, 20, (120_000, 4)).astype("<f4").tobytes()),
        ("image_02", "png", cv2.imencode(".png", picture)[1].tobytes()),
    ):
        (drive / sensor / "data").mkdir(parents=True)
        (drive / sensor / "timestamps.txt").write_text("\n".join(map(str, stamps)))
        for frame in range(frames):
            (drive / sensor / "data" / f"{frame:010}.{suffix}").write_bytes(content)
    unturned = "1 0 0 0 1 0 0 0 1"
    for pair in "imu_to_velo", "velo_to_cam":
        (drive / f"calib_{pair}.txt").write_text(f"R: {unturned}\nT: 0 0 0\n")
    (drive / "calib_cam_to_cam.txt").write_text(
        f"S_rect_02: 1242 375\nR_rect_00: {unturned}\nP_rect_02: 720 0 620 0 0 720 187 0 0 0 1 0\n"
    )


def write_comma2k19(segment: Path, scale: int) -> None:
    imu, fixes, can = (np.arange(1, 1 + 6 * scale, 1 / rate) for rate in (100, 10, 2000))
    arrays = {
        "IMU/gyro/t": imu,
        "IMU/gyro/value": np.zeros((len(imu), 3)),
        "IMU/accelerometer/value": np.zeros((len(imu), 3)),
        "GNSS/live_gnss_ublox/t": fixes,
        "GNSS/live_gnss_ublox/value": np.ones((len(fixes), 6)),
        "CAN/raw_can/t": can,
        "CAN/raw_can/src": np.zeros(len(can), int),
        "CAN/raw_can/address": np.arange(len(can)) % 99,
        "CAN/raw_can/data": np.full(len(can), b"12345678"),
    }
    for name, values in arrays.items():
        (path := segment / "processed_log" / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            np.save(file, values)


def write_town(path: Path, scale: int) -> tuple[str, str]:
    """A grid of streets. Returns two opposite corners."""
    side = round(math.sqrt(1000 * scale))
    ids = 1 + np.arange(side**2).reshape(side, side)
    places = SOUTH_WEST + BLOCK * np.array(list(itertools.product(range(side), repeat=2)))
    nodes = (f'<node id="{i}" lat="{a:.6f}" lon="{b:.6f}"/>' for i, (a, b) in enumerate(places, 1))
    streets = ("".join(f'<nd ref="{it}"/>' for it in street) for street in (*ids, *ids.T))
    ways = (
        f'<way id="{i}">{it}<tag k="highway" v="residential"/></way>'
        for i, it in enumerate(streets, 1)
    )
    path.write_text("\n".join(('<osm version="0.6">', *nodes, *ways, "</osm>")))
    first, last = ("{:.6f},{:.6f}".format(*it) for it in places[[0, -1]])
    return first, last


def write_matrix(path: Path, scale: int) -> None:
    points = np.random.default_rng(0).uniform(0, 10_000, (50 * scale, 2))
    np.savetxt(path, np.linalg.norm(points[:, None] - points, axis=2), "%.0f", ",")
