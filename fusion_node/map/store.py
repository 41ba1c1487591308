"""A map's folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from zipfile import BadZipFile

import numpy as np

from fusion_node.map.voxels import VoxelMap
from guardian_core.errors import InputError
from guardian_core.numeric import Floats
from guardian_core.settings import Settings, load_json

_INFO, _ARRAYS = "map.json", "surfaces.npz"
MAX_ARRAY_BYTES = 1_000_000_000  # unpacked


class MapInfo(Settings):
    format_version: Literal[1] = 1
    origin: tuple[float, float, float] | None
    """The latitude, longitude and height about which it is east-north-up; None without GNSS."""
    length_m: float
    voxels: int

    @classmethod
    def load(cls, folder: Path) -> "MapInfo":
        remedy = f"{folder}: not a map; give a folder made by `guardian map`"
        return load_json(cls, folder / _INFO, remedy)


@dataclass(frozen=True)
class Map:
    info: MapInfo
    voxels: VoxelMap
    corridor: Floats
    """(N, 4, 4): the car's pose at each step of the drive that made it."""

    def save(self, folder: Path) -> None:
        keys, moments = self.voxels.contents()
        np.savez_compressed(folder / _ARRAYS, keys=keys, moments=moments, corridor=self.corridor)
        (folder / _INFO).write_text(self.info.model_dump_json(indent=1) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Map":
        info = MapInfo.load(folder)
        try:
            with np.load(folder / _ARRAYS) as arrays:
                if sum(it.file_size for it in arrays.zip.filelist) > MAX_ARRAY_BYTES:
                    raise InputError(f"{folder}: the map is over 1 GB; map the drive in parts")
                return cls(info, VoxelMap.of(arrays["keys"], arrays["moments"]), arrays["corridor"])
        except (ValueError, KeyError, EOFError, BadZipFile):
            raise InputError(f"{folder / _ARRAYS} is damaged; build the map again") from None
