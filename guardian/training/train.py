"""`guardian train`: from bags to a model folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import torch
from torch import distributed

from guardian.outputs import staged
from guardian.training.batches import BATCH, Batches
from guardian.training.export import export, load_weights
from guardian.training.familiarity import fit_unfamiliarity
from guardian.training.fit import fit
from guardian.training.network import Dropout, SteeringNetwork
from guardian.training.scoring import Tally, calibrate
from guardian.training.store import SEEN_FILE, Store, drives_by_camera, seen_by
from guardian_core.errors import InputError
from guardian_core.numeric import Ints
from perception_node.steering.card import CameraIdentity, Card, KnownCamera, TrainingData
from perception_node.steering.model import Network, calibrated

EPOCHS = 30
FEWEST_STEPS, MOST_STEPS = 600, 100_000
MOST_HELD_OUT = 10_000  # frames of one camera that are enough to calibrate on


@dataclass(frozen=True)
class Recipe:
    bags: tuple[Path, ...]
    start_from: Path | None = None
    steps: int | None = None
    dropout: Dropout | None = None
    seed: int = 0


def train(recipe: Recipe, out: Path) -> Card | None:
    """Work in progress is kept beside `out`, so the same call resumes. Only rank 0 gets a card."""
    work = out.with_name(f"{out.name}.partial")
    parent = Card.load(recipe.start_from) if recipe.start_from else None
    cameras = drives_by_camera(recipe.bags)
    with _ranks() as rank:
        if rank == 0:
            _prepare(recipe, work)
        if distributed.is_initialized():
            distributed.barrier()
        store = Store(work)
        splits = {camera: store.split(drives) for camera, drives in cameras.items()}
        trained, held_out = map(list, zip(*splits.values(), strict=True))
        steps = recipe.steps or int(
            np.clip(EPOCHS * sum(map(len, trained)) / BATCH, FEWEST_STEPS, MOST_STEPS)
        )

        torch.manual_seed(recipe.seed * 1000 + rank)
        network = SteeringNetwork(recipe.dropout or (parent.dropout if parent else "spatial"))
        if recipe.start_from:
            load_weights(network, recipe.start_from)
        batches = Batches(store, trained, seed=(recipe.seed, rank))
        curve = fit(network, batches, steps, work / "checkpoint.pt", fine_tuning=parent is not None)
    if rank > 0:
        return None

    with staged(out) as draft:
        draft.mkdir()
        torch.manual_seed(recipe.seed)
        unfamiliarity = fit_unfamiliarity(
            network, store, trained, np.random.default_rng(recipe.seed)
        )
        export(network, unfamiliarity, draft)
        seen = seen_by(recipe.start_from) if recipe.start_from else store.fingerprints[:0]
        np.save(draft / SEEN_FILE, np.union1d(seen, store.fingerprints))
        known = (
            _calibrate(Network(draft), store, *it) for it in zip(splits, held_out, strict=True)
        )
        card = Card(
            dropout=network.dropout,
            steps=steps,
            fine_tuned_from=recipe.start_from.name if recipe.start_from else None,
            data=_inventory(recipe, store, trained, held_out),
            cameras=tuple(known),
            learning_curve=tuple(round(loss, 3) for loss in curve),
        )
        card.save(draft)
    shutil.rmtree(work)
    return card


def _inventory(recipe: Recipe, store: Store, *parts: list[Ints]) -> tuple[TrainingData, ...]:
    counts = [
        np.bincount(store.drives[np.concatenate(rows)], minlength=len(recipe.bags))
        for rows in parts
    ]
    return tuple(
        TrainingData(name=bag.name, trained=used, held_out=held)
        for bag, used, held in zip(recipe.bags, *counts, strict=True)
    )


@contextmanager
def _ranks() -> Iterator[int]:
    """Joins the other processes if `torchrun` started this one, and gives its rank."""
    if "WORLD_SIZE" not in os.environ:
        yield 0
        return
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
    backend = "nccl" if torch.cuda.is_available() else "gloo"
    distributed.init_process_group(
        backend, timeout=timedelta(hours=6)
    )  # rank 0 reads the bags first
    try:
        yield distributed.get_rank()
    finally:
        distributed.destroy_process_group()


def _prepare(recipe: Recipe, work: Path) -> None:
    identity = repr((recipe, [bag.stat().st_mtime_ns for bag in recipe.bags]))
    note = work / "recipe.txt"
    if (work / "index.npy").exists():
        if note.read_text() != identity:
            raise InputError(
                f"{work} is from training with other bags or options; repeat those, or delete it"
            )
        return
    work.mkdir(parents=True, exist_ok=True)
    note.write_text(identity)
    Store.build(work, recipe.bags)


def _calibrate(
    network: Network, store: Store, camera: CameraIdentity, held_out: Ints
) -> KnownCamera:
    rows = held_out[:: 1 + len(held_out) // MOST_HELD_OUT]
    readings = [
        network.read(view) for chunk in np.array_split(rows, 20) for view in store.views(chunk)
    ]
    calibration, tally = calibrate(readings, store.curvatures[rows], store.times[rows]), Tally()
    for reading, row in zip(readings, rows, strict=True):
        tally.add(calibrated(reading, calibration), store.curvatures[row], store.speeds[row])
    return KnownCamera(camera=camera, calibration=calibration, held_out=tally.scores())
