"""Checksums that a vehicle file can name. Each gives the bytes that end a frame."""

import binascii
import operator
from collections.abc import Callable
from functools import reduce
from typing import Literal

ChecksumName = Literal["crc16", "toyota", "xor"]


def _crc16(frame_id: int, data: bytes) -> bytes:
    """Started from the ID, so that a frame is not valid under any other."""
    return binascii.crc_hqx(data[:-2], frame_id & 0xFFFF).to_bytes(2, "little")


def _toyota(frame_id: int, data: bytes) -> bytes:
    return bytes([((frame_id >> 8) + frame_id + len(data) + sum(data[:-1])) & 0xFF])


def _xor(frame_id: int, data: bytes) -> bytes:
    return bytes([reduce(operator.xor, data[:-1], 0xFF)])


CHECKSUMS: dict[ChecksumName, Callable[[int, bytes], bytes]] = {
    "crc16": _crc16,
    "toyota": _toyota,
    "xor": _xor,
}
