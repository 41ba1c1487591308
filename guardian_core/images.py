"""Image messages to and from arrays of BGR pixels."""

from typing import cast

import cv2
import numpy as np

from guardian_core import messages as msg
from guardian_core.errors import InputError
from guardian_core.numeric import Pixels

# Bytes per pixel and the conversion to BGR. OpenCV names a Bayer pattern by its second row.
_ENCODINGS: dict[str, tuple[int, int | None]] = {
    "bgr8": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "8UC1": (1, cv2.COLOR_GRAY2BGR),
    "8UC3": (3, None),
    "mono16": (2, cv2.COLOR_GRAY2BGR),
    "16UC1": (2, cv2.COLOR_GRAY2BGR),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
}
JPEG_QUALITY = 92


def image_message(header: msg.Header, pixels: Pixels) -> msg.Image:
    height, width, _ = pixels.shape
    return msg.Image(header, height, width, "bgr8", 0, 3 * width, pixels.reshape(-1))


def jpeg_message(header: msg.Header, pixels: Pixels) -> msg.CompressedImage:
    return msg.CompressedImage(header, "bgr8; jpeg compressed bgr8", encode_jpeg(pixels))


def encode_jpeg(pixels: Pixels) -> Pixels:
    return cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].reshape(-1)


def decode(data: Pixels) -> Pixels:
    try:
        pixels = cv2.imdecode(data, cv2.IMREAD_COLOR) if len(data) else None
    except cv2.error:
        raise InputError("a compressed image has too many pixels; scale it down") from None
    if pixels is None:
        raise InputError("a compressed image is damaged, or is neither JPEG nor PNG")
    return cast(Pixels, pixels)


def image_pixels(image: msg.Image | msg.CompressedImage) -> Pixels:
    """The (height, width, 3) BGR pixels."""
    if isinstance(image, msg.CompressedImage):
        return decode(image.data)
    if image.encoding not in _ENCODINGS:
        raise InputError(f"image encoding {image.encoding!r} is none of {', '.join(_ENCODINGS)}")
    depth, conversion = _ENCODINGS[image.encoding]
    row_bytes = image.width * depth
    step = max(image.step, row_bytes)
    if not 0 < image.height * step <= len(image.data):
        raise InputError("an image is empty, or its data is shorter than its size says")
    rows = image.data[: image.height * step].reshape(image.height, step)[:, :row_bytes]
    pixels = np.ascontiguousarray(rows).reshape(image.height, image.width, depth)
    if "16" in image.encoding:  # the more significant byte
        pixels = np.ascontiguousarray(pixels[:, :, 0 if image.is_bigendian else 1])
    return pixels if conversion is None else cast(Pixels, cv2.cvtColor(pixels, conversion))
