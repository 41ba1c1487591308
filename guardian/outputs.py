"""Files and folders that commands create. Nothing is overwritten unless the user asks."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from guardian_core.errors import InputError

T = TypeVar("T")

# What shows a folder to be a run, bag, model or map, and so to be replaceable.
_MARKS = (
    ("config.yaml", "bag"),
    ("config.yaml", "truth.npz"),
    ("metadata.yaml",),
    ("card.json",),
    ("map.json",),
)


def check_free(out: Path, overwrite: bool, inputs: Iterable[Path] = ()) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not overwrite:
        raise InputError(f"{out} exists already; choose another --out, or add --overwrite")
    if any(path.resolve().is_relative_to(out.resolve()) for path in inputs):
        raise InputError(f"{out} holds an input of this command; choose another --out")
    if not _is_ours(out):
        raise InputError(
            f"{out} is not a run, bag, model or map, so it stays; choose another --out"
        )


def _is_ours(out: Path) -> bool:
    return out.is_dir() and any(all((out / name).exists() for name in marks) for marks in _MARKS)


def clear(out: Path) -> None:
    """Makes way for an output that `check_free` has allowed."""
    if out.exists():
        shutil.rmtree(out)
    out.parent.mkdir(parents=True, exist_ok=True)


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `out` only once the work has succeeded."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}.") as folder:
        draft = Path(folder) / out.name
        yield draft
        clear(out)
        draft.rename(out)


def progress(items: Iterable[T], doing: str, total: int | None = None) -> Iterable[T]:
    """Shows a bar on standard error once the work has taken two seconds."""
    return tqdm(items, doing, total, leave=False, delay=2, mininterval=1)
