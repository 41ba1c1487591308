"""Finds a data set's folder, unpacking its archives if it is still in them."""

import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from guardian.outputs import progress
from guardian_core.errors import InputError

DEEPEST = 4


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


def _marked(root: Path, mark: str) -> list[Path]:
    paths = (path for depth in range(DEEPEST) for path in root.glob("*/" * depth + mark))
    return sorted({path.parents[mark.count("/")].resolve() for path in paths})


def _unpack(archive: Path, folder: Path) -> None:
    try:
        if archive.suffix == ".zip":
            shutil.unpack_archive(archive, folder)
        else:
            with tarfile.open(archive, "r|*") as tar:
                tar.extractall(folder, filter="data")
    except (tarfile.TarError, zipfile.BadZipFile, shutil.ReadError, EOFError):
        raise InputError(f"{archive} is not a whole archive; give the data set's folder") from None
