"""Every training view on disk, so that memory holds only a small index however long the drives."""

import os
import zlib
from array import array
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from guardian.bags.reader import Bag
from guardian.training.examples import calibrated_cameras, examples
from guardian_core.errors import InputError
from guardian_core.images import decode, encode_jpeg
from guardian_core.numeric import Bools, Floats, Ints, Pixels
from perception_node.steering.card import CameraIdentity
from perception_node.steering.view import view_of

HELD_OUT_SHARE = 0.15
SEVERAL_DRIVES = 3  # from this many drives of one camera, whole ones are held out
GUARD_TIME = 2.0  # s dropped before a held-out stretch, as neighbouring frames are near copies
FEWEST_FRAMES = 100
SEEN_FILE = "seen.npy"
MAX_SEEN_BYTES = 50_000_000  # a thousand hours of video
FINGERPRINT_STRIDE = 20
_COLUMNS = 7


def fingerprint(view: Pixels) -> int:
    return zlib.crc32(view.data)


def seen_by(model: Path) -> Ints:
    """The fingerprints of the views that it was trained on."""
    path = model / SEEN_FILE
    try:
        if path.stat().st_size > MAX_SEEN_BYTES:
            raise InputError(f"{path}: over {MAX_SEEN_BYTES // 10**6} MB; copy the model again")
        return np.array(np.load(path, "r"))
    except (ValueError, EOFError):
        raise InputError(f"{path} is damaged; copy the model again") from None


class Store:
    def __init__(self, folder: Path) -> None:
        table = np.load(folder / "index.npy")
        self._offsets, self._sizes, self._fingerprints, self.drives = (
            table[:, :4].astype(np.int64).T
        )
        self.times, self.curvatures, self.speeds = table[:, 4:].T
        self._views = folder / "views.jpegs"

    @classmethod
    def build(cls, folder: Path, bags: Sequence[Path]) -> None:
        table = array("d")
        with (folder / "views.jpegs").open("wb") as views:
            for drive, path in enumerate(bags):
                before = len(table)
                with Bag([path]) as bag:
                    for it in examples(bag, side_cameras=True):
                        view = view_of(it.pixels, it.geometry)
                        jpeg = encode_jpeg(view)
                        table.extend((views.tell(), len(jpeg), fingerprint(view), drive))
                        table.extend((it.time, it.curvature, it.speed))
                        views.write(jpeg.data)
                if (count := (len(table) - before) // _COLUMNS) < FEWEST_FRAMES:
                    raise InputError(
                        f"{path}: {count} frames show a driver steering a moving car, and "
                        f"{FEWEST_FRAMES} are needed; leave it out or record for longer"
                    )
        np.save(folder / "unfinished.npy", np.reshape(table, (-1, _COLUMNS)))
        (folder / "unfinished.npy").replace(folder / "index.npy")

    def views(self, rows: Ints) -> list[Pixels]:
        # pread and not a memory map, whose pages would count against the process.
        with self._views.open("rb") as file:
            jpegs = [os.pread(file.fileno(), self._sizes[row], self._offsets[row]) for row in rows]
        return [decode(np.frombuffer(jpeg, np.uint8)) for jpeg in jpegs]

    @property
    def fingerprints(self) -> Ints:
        """Of a sample of the views, so that `evaluate` can tell if it is given training frames."""
        return self._fingerprints[::FINGERPRINT_STRIDE]

    def split(self, drives: Sequence[int]) -> tuple[Ints, Ints]:
        """The rows of `drives` to train on, and to hold out: whole drives, or the end of each."""
        mine = np.isin(self.drives, drives)
        if len(drives) >= SEVERAL_DRIVES:
            held: Bools = np.isin(
                self.drives, drives[-max(1, round(HELD_OUT_SHARE * len(drives))) :]
            )
            return np.flatnonzero(mine & ~held), np.flatnonzero(held)
        cuts: Floats = np.zeros(self.drives.max() + 1)
        for drive in drives:
            cuts[drive] = np.quantile(self.times[self.drives == drive], 1 - HELD_OUT_SHARE)
        early = cuts[self.drives] - self.times
        return np.flatnonzero(mine & (early > GUARD_TIME)), np.flatnonzero(mine & (early <= 0))


def drives_by_camera(bags: Sequence[Path]) -> dict[CameraIdentity, list[int]]:
    groups: dict[CameraIdentity, list[int]] = {}
    for drive, path in enumerate(bags):
        with Bag([path]) as bag:
            geometry = calibrated_cameras(bag)[0].geometry
        assert geometry
        groups.setdefault(CameraIdentity.of(geometry), []).append(drive)
    return groups
