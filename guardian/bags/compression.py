"""Unpacks a bag's messages and chunks, and stops at a size that no recorder writes."""

import bz2
import io
from collections.abc import Callable
from typing import Any

import lz4.frame
import zstandard

MAX_UNPACKED_BYTES = 250_000_000
_PIECE = 1 << 20  # bytes
_OPENERS: dict[str, Callable[..., Any]] = {
    "bz2": bz2.open,
    "lz4": lz4.frame.open,
    "zstd": zstandard.open,
}


class TooLargeError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"a message or chunk unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB")


def unpack(compression: str, data: bytes) -> bytes:
    plain = io.BytesIO()
    with _OPENERS[compression](io.BytesIO(data)) as packed:
        while piece := packed.read(_PIECE):
            plain.write(piece)
            if plain.tell() > MAX_UNPACKED_BYTES:
                raise TooLargeError
    return plain.getvalue()
