import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian_core import messages as msg
from guardian_core.clouds import cloud_message, cloud_points
from guardian_core.errors import InputError
from guardian_core.frames import Mounts, planar_pose, transform_message
from guardian_core.images import image_pixels
from guardian_core.stamps import header_at

HEADER = header_at(1.0, "sensor")
POINTS = np.arange(18.0).reshape(6, 3) - 4


@given(
    order=st.permutations("xyzi"),
    kind=st.sampled_from([("f4", 7), ("f8", 8), ("i2", 3)]),
    gap=st.integers(0, 5),
    row_padding=st.sampled_from([None, 0, 7]),
    big_endian=st.booleans(),
)
def test_a_cloud_reads_the_same_in_any_layout(order, kind, gap, row_padding, big_endian):
    dtype = np.dtype(kind[0]).newbyteorder(">" if big_endian else "<")
    stride = dtype.itemsize + gap
    values = [
        [np.array(dict(zip("xyz", point, strict=True)).get(name, 9), dtype) for name in order]
        for point in POINTS
    ]
    packed = [b"".join(value.tobytes() + bytes(gap) for value in point) for point in values]
    rows = [b"".join(packed[start : start + 3]) + bytes(row_padding or 0) for start in (0, 3)]
    fields = [msg.PointField(name, place * stride, kind[1], 1) for place, name in enumerate(order)]
    row_step = 0 if row_padding is None else len(rows[0])
    data = np.frombuffer(b"".join(rows), np.uint8)
    cloud = msg.PointCloud2(HEADER, 2, 3, fields, big_endian, 4 * stride, row_step, data, True)
    np.testing.assert_array_equal(cloud_points(cloud), POINTS)


def test_a_cloud_that_is_cut_short_or_has_no_z_is_refused():
    cloud = cloud_message(HEADER, POINTS)
    cloud.data = cloud.data[:-1]
    with pytest.raises(InputError, match="shorter"):
        cloud_points(cloud)
    cloud.fields.pop()
    with pytest.raises(InputError, match="x, y and z"):
        cloud_points(cloud)


def _image(encoding, rows, padding=0):
    padded = np.pad(
        rows.reshape(len(rows), -1), ((0, 0), (0, padding)), constant_values=255
    ).astype(np.uint8)
    return msg.Image(HEADER, len(rows), rows.shape[1], encoding, 0, padded.shape[1], padded.ravel())


@pytest.mark.parametrize("encoding", ["rgb8", "bgr8", "rgba8", "bgra8"])
@pytest.mark.parametrize("padding", [0, 5])
def test_colours_come_out_as_bgr(encoding, padding):
    pixel = [{"r": 200, "g": 100, "b": 20, "a": 255}[channel] for channel in encoding[:-1]]
    assert (
        image_pixels(_image(encoding, np.tile(pixel, (4, 6, 1)), padding)) == (20, 100, 200)
    ).all()


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_a_bayer_pattern_is_named_by_its_first_four_pixels(pattern):
    cell = np.reshape([{"r": 200, "g": 100, "b": 20}[colour] for colour in pattern], (2, 2))
    assert (
        image_pixels(_image(f"bayer_{pattern}8", np.tile(cell, (4, 4)))) == (20, 100, 200)
    ).all()


@pytest.mark.parametrize(
    ("encoding", "pair"), [("yuv422", [90, 81, 240, 81]), ("yuv422_yuy2", [81, 90, 81, 240])]
)
def test_bt601_red_is_red(encoding, pair):
    pixels = image_pixels(_image(encoding, np.tile(pair, (4, 3)).reshape(4, 6, 2)))
    np.testing.assert_allclose(pixels[1, 1], (0, 0, 255), atol=2)


def test_a_damaged_picture_is_refused():
    jpeg = cv2.imencode(".jpg", np.zeros((8, 8), np.uint8))[1].ravel()
    with pytest.raises(InputError, match="damaged"):
        image_pixels(msg.CompressedImage(HEADER, "jpeg", jpeg[20:]))


def test_mountings_are_followed_through_any_chain_and_leading_slashes():
    mounts = Mounts()
    mounts.add(
        msg.TFMessage([transform_message(header_at(0, "/roof"), "/lidar", planar_pose(1, 0, 0))])
    )
    assert mounts.to_base("lidar") is None
    mounts.add(
        msg.TFMessage(
            [transform_message(header_at(0, "roof"), "base_link", planar_pose(0, 2, np.pi / 2))]
        )
    )
    np.testing.assert_allclose(mounts.to_base("/lidar") @ (0, 0, 0, 1), (-2, -1, 0, 1), atol=1e-9)
