"""Input past a limit of docs/limits.md is refused in one line, before it fills the memory."""

import gzip
import io
import os
import tarfile
import tracemalloc
import zipfile
import zlib
from contextlib import ExitStack
from types import SimpleNamespace

import can
import mcap.writer
import numpy as np
import pytest
from can.io import blf
from rosbags import rosbag1

from guardian.bags.storage import open_storage
from guardian.bench import command_inputs as inputs
from guardian.importers import archives
from guardian.importers.labels import read_labels
from guardian.importers.stops import read_matrix
from guardian.origin import Origin
from guardian.training.store import SEEN_FILE, seen_by
from guardian_core import topics
from guardian_core.errors import InputError
from support import guardian_json, recorded, refusal


@pytest.mark.parametrize(
    ("read", "content", "named"),
    [
        (read_labels, ("steering_wheel_rad\n", "0\n", 1_000_000), "1,000,000 lines"),
        (read_matrix, ("", "11,", 1_000_000), "100,000 characters"),
        (read_matrix, ("", "1," * 3000 + "\n", 3), "over 2000 stops"),
    ],
)
def test_tables(tmp_path, read, content, named):
    header, row, count = content
    (tmp_path / "t.csv").write_text(header + row * count)
    with pytest.raises(InputError, match=named):
        read(tmp_path / "t.csv")


@pytest.mark.parametrize(("kind", "name"), [("can", "a.log"), ("can", "a.log.gz"), ("nmea", "a")])
def test_a_log_with_no_line_ends_is_not_read_into_memory(tmp_path, kind, name):
    log, command = tmp_path / name, ("import", kind, tmp_path / name, "--out", tmp_path / "bag")
    log.touch()
    refusal(*command)  # imports what it needs
    log.write_bytes((gzip.compress if name.endswith("gz") else bytes)(bytes(20_000_000)))
    tracemalloc.start()
    try:
        refusal(*command)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_a_can_log_whose_clock_stands_still_is_cut_into_batches(tmp_path):
    (tmp_path / "a.log").write_text("(1.0) can0 123#00\n" * 2500)
    guardian_json("import", "can", tmp_path / "a.log", "--out", tmp_path / "bag")
    batches = recorded(tmp_path / "bag", topics.CAN_FRAMES)
    assert [len(it.frames) for it in batches] == [1000, 1000, 500]


def test_an_archive_that_would_fill_the_disk(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("zeros", bytes(2000))
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as tar:
        member = tarfile.TarInfo("zeros")
        member.size = 2000
        tar.addfile(member, io.BytesIO(bytes(2000)))
    nearly_full = SimpleNamespace(free=archives.SPARE_BYTES + 1000)
    monkeypatch.setattr("shutil.disk_usage", lambda _: nearly_full)
    for name in "a.zip", "a.tar.gz":
        assert "not fit" in refusal("import", "kitti", tmp_path / name, "--out", tmp_path / "bag")


@pytest.mark.parametrize(
    "name",
    ["oxts/timestamps.txt", "velodyne_points/data/0000000000.bin", "image_02/data/0000000000.png"],
)
def test_a_huge_file_in_a_kitti_drive(tmp_path, name):
    inputs.write_kitti(tmp_path / "drive", 1)
    os.truncate(tmp_path / "drive" / name, 160_000_000)
    line = refusal("import", "kitti", tmp_path / "drive", "--out", tmp_path / "bag")
    assert f"{name}: over" in line


def test_an_array_that_claims_more_than_its_file_holds(tmp_path):
    inputs.write_comma2k19(tmp_path / "segment", 1)
    with (tmp_path / "segment/processed_log/IMU/gyro/t").open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
        np.lib.format.write_array_header_1_0(file, header)
    line = refusal("import", "comma2k19", tmp_path / "segment", "--out", tmp_path / "bag")
    assert "damaged" in line


@pytest.mark.parametrize(("size", "named"), [(100, "damaged"), (60_000_000, "over 50 MB")])
def test_a_models_fingerprints(tmp_path, size, named):
    (tmp_path / SEEN_FILE).touch()
    os.truncate(tmp_path / SEEN_FILE, size)
    with pytest.raises(InputError, match=named):
        seen_by(tmp_path)


def write_mcap(path, packing, message):
    with path.open("wb") as file:
        writer = mcap.writer.Writer(file, compression=mcap.writer.CompressionType[packing.upper()])
        writer.start("ros2")
        schema = writer.register_schema(topics.RAW_IMU.type_name, "ros2msg", b"")
        channel = writer.register_channel(topics.RAW_IMU.name, "cdr", schema)
        writer.add_message(channel, 1, message, 1)
        writer.finish()


def write_cut_mcap(path, packing, message):
    write_mcap(path, packing, message)
    os.truncate(path, path.stat().st_size - 40)


def write_ros1(path, packing, message):
    writer = rosbag1.Writer(path)
    writer.set_compression(writer.CompressionFormat[packing.upper()])
    with writer:
        kind = topics.RAW_IMU.type_name
        writer.write(writer.add_connection("/imu", kind, msgdef="", md5sum="0"), 1, message)


@pytest.mark.parametrize(
    ("write", "name", "packing"),
    [
        (write_mcap, "a.mcap", "zstd"),
        (write_cut_mcap, "a.mcap", "zstd"),
        (write_cut_mcap, "a.mcap", "lz4"),
        (write_ros1, "a.bag", "bz2"),
        (write_ros1, "a.bag", "lz4"),
    ],
)
def test_a_chunk_of_a_bag(tmp_path, monkeypatch, write, name, packing):
    def read():
        with ExitStack() as stack:
            storage = open_storage(tmp_path / name, stack)
            return [data for *_, data in storage.read({storage.channels[0][0]}, 0)]

    write(tmp_path / name, packing, bytes(3_000_000))
    assert read() == [bytes(3_000_000)]
    monkeypatch.setattr("guardian.bags.compression.MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(InputError, match="unpacks to over 2 MB"):
        read()


def test_a_container_of_a_blf_log(tmp_path):
    can.BLFWriter(tmp_path / "a.blf").stop()
    body = blf.LOG_CONTAINER_STRUCT.pack(blf.ZLIB_DEFLATE, 0) + zlib.compress(bytes(20_000_000))
    size = blf.OBJ_HEADER_BASE_STRUCT.size + len(body)
    with (tmp_path / "a.blf").open("ab") as file:
        file.write(blf.OBJ_HEADER_BASE_STRUCT.pack(b"LOBJ", 16, 1, size, blf.LOG_CONTAINER) + body)
    assert "over 10 MB" in refusal("import", "can", tmp_path / "a.blf", "--out", tmp_path / "bag")


@pytest.mark.parametrize("text", ["[" * 100_000, " " * 2_000_000 + "{}"], ids=["deep", "long"])
def test_a_runs_origin(tmp_path, text):
    (tmp_path / "origin.json").write_text(text)
    with pytest.raises(InputError, match="damaged"):
        Origin.load(tmp_path)
