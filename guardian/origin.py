"""A run's `origin.json`: which code and model made it, and how."""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Literal

from guardian.config import Config
from guardian_core.settings import Settings, load_json
from perception_node.steering.model import NETWORK_FILE

FILE_NAME = "origin.json"
_LIBRARIES = ("numba", "numpy", "onnxruntime", "opencv-python-headless", "piqp", "scipy")


class Origin(Settings):
    format_version: Literal[1] = 1
    version: str
    code: str
    """A hash of the nodes' source, which shows edits that a version number would not."""
    model: str
    libraries: dict[str, str]
    transmit: bool
    real_car: bool

    @classmethod
    def now(cls, config: Config, transmit: bool = False, real_car: bool = False) -> "Origin":
        root, model = Path(__file__).parents[1], config.steering.folder
        sources = [*root.glob("guardian_core/*.py"), *root.glob("*_node/**/*.py")]
        return cls(
            version=version("guardian"),
            code=_hash(sorted(sources)),
            model=_hash([model / NETWORK_FILE, model / "card.json"]),
            libraries={name: version(name) for name in _LIBRARIES},
            transmit=transmit,
            real_car=real_car,
        )

    @classmethod
    def load(cls, run: Path) -> "Origin | None":
        path = run / FILE_NAME
        damaged = f"{path} is damaged; copy it again, or remove it"
        return load_json(cls, path, damaged) if path.is_file() else None

    def save(self, run: Path) -> None:
        (run / FILE_NAME).write_text(self.model_dump_json(indent=2) + "\n")


def _hash(files: list[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]
