"""Finds a data set's folder, unpacking its archives if it is still in them."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from guardian.outputs import progress
from guardian_core.errors import InputError

DEEPEST = 4
MOST_FILES = 500_000  # in one archive; KITTI's longest drive has about 30,000
SPARE_BYTES = 200_000_000  # of the disk, that unpacking leaves free


@contextmanager
def unpacked(source: Path, mark: str, what: str) -> Iterator[Path]:
    """The one folder with `mark` in it: `source`, one below it, or one in its archives."""
    with tempfile.TemporaryDirectory() as scratch:
        found = _marked(source, mark)
        if not found:
            archives = (
                sorted([*source.glob("*.zip"), *source.glob("*.tar*")])
                if source.is_dir()
                else [source]
            )
            for archive in progress(archives, "unpacking"):
                _unpack(archive, Path(scratch))
            found = _marked(Path(scratch), mark)
        if len(found) != 1:
            names = ", ".join(folder.name for folder in found) or "none"
            raise InputError(f"{source} must hold one {what} (found: {names}); name its folder")
        yield found[0]


def within(path: Path, most_bytes: int) -> Path:
    """A data set's file, once it is known to be small enough to read whole."""
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path}: over {most_bytes // 10**6} MB; restore it from the data set")
    return path


def _marked(root: Path, mark: str) -> list[Path]:
    paths = (path for depth in range(DEEPEST) for path in root.glob("*/" * depth + mark))
    return sorted({path.parents[mark.count("/")].resolve() for path in paths})


def _unpack(archive: Path, folder: Path) -> None:
    files, room = 0, shutil.disk_usage(folder).free - SPARE_BYTES

    def admit(count: int, size: int) -> None:
        nonlocal files, room
        files, room = files + count, room - size
        if files > MOST_FILES:
            raise InputError(f"{archive} has over {MOST_FILES:,} files; unpack the part you need")
        if room < 0:
            raise InputError(f"{archive} does not fit in {folder.parent}; unpack it elsewhere")

    def checked(member: tarfile.TarInfo, path: str) -> tarfile.TarInfo:
        admit(1, member.size)
        return tarfile.data_filter(member, path)

    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                admit(len(zipped.filelist), sum(it.file_size for it in zipped.filelist))
                zipped.extractall(folder)
        else:
            with tarfile.open(archive, "r|*") as tar:
                tar.extractall(folder, filter=checked)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError):
        raise InputError(f"{archive} is not a whole archive; give the data set's folder") from None
