"""Scores a detector on frames that are labelled as in KITTI's object benchmark."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from guardian.outputs import progress
from guardian_core.boxes import areas, intersections, paired
from guardian_core.errors import InputError
from guardian_core.images import decode
from guardian_core.numeric import Floats
from perception_node.objects.detector import Detector

LOWEST, OVERLAP = 40, 0.5  # pixels, and intersection over union
SCORED = "car", "pedestrian"
FIELDS = 15


class Label(NamedTuple):
    kind: str
    occluded: bool
    box: Floats


def score(detector: Detector, folder: Path) -> dict[str, int]:
    """For each class: how many are unoccluded and tall enough, and how many of those are found.

    A detection as tall is `unlabelled` if less than half of it lies in any label of any kind.
    """
    images = sorted(folder.glob("image_2/*.png"))
    if not images:
        raise InputError(f"{folder} has no image_2/*.png; give KITTI's object/training folder")
    labelled = [read_labels(folder / "label_2" / f"{it.stem}.txt") for it in images]
    counts: Counter[str] = Counter()
    for image, labels in progress(zip(images, labelled, strict=True), "detecting", len(images)):
        frame = decode(np.fromfile(image, np.uint8))
        found, size = detector.detect(frame), np.tile(frame.shape[1::-1], 2)
        anything = np.reshape([it.box for it in labels], (-1, 4))
        for kind in SCORED:
            ours = np.reshape([it.box for it in found if it.label == kind], (-1, 4)) * size
            plain = [it.box for it in labels if it.kind == kind and not it.occluded]
            theirs = _tall(np.reshape(plain, (-1, 4)))
            covered = intersections(_tall(ours), anything).max(axis=1, initial=0.0)
            counts[f"{kind}s"] += len(theirs)
            counts[f"{kind}s_found"] += len(paired(theirs, ours, OVERLAP))
            counts[f"{kind}s_unlabelled"] += int(np.sum(covered < areas(_tall(ours)) / 2))
    return dict(counts)


def read_labels(file: Path) -> list[Label]:
    if not file.is_file():
        raise InputError(f"{file}: no such file; each image needs its labels")
    labels = []
    lines = file.read_text("utf-8-sig", errors="replace").splitlines()
    for number, fields in enumerate(map(str.split, lines), 1):
        try:
            values = np.array(fields[1:], float)
        except ValueError:
            values = np.zeros(0)
        if len(values) >= FIELDS - 1 and np.isfinite(values).all():
            labels.append(Label(fields[0].lower(), values[1] != 0, values[3:7]))
        elif fields:
            raise InputError(
                f"{file}, line {number}: expected a class and {FIELDS - 1} numbers, between spaces"
            )
    return labels


def _tall(boxes: Floats) -> Floats:
    return boxes[boxes[:, 3] - boxes[:, 1] >= LOWEST]
