"""Training batches. Each depends only on its number, so a resumed run sees the same ones."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.utils.data import Dataset

from guardian.training.augment import augment, disguise
from guardian.training.store import Store
from guardian_core.numeric import Floats, Ints
from perception_node.steering import bins

BATCH = 64
REBALANCING = 0.3  # 0 samples turns as often as they happen, and 1 makes all equally common
LABEL_BLUR = 0.7  # bins; tells the network that neighbouring bins are nearly right


def sampling_weights(curvatures: Floats, cameras: Sequence[Ints]) -> Floats:
    """Favours rare turns, and cameras with few frames. `cameras` has each one's rows."""
    weights = np.zeros(len(curvatures))
    for rows in cameras:
        sharpness = (bins.position_of(np.abs(curvatures[rows])) // 4).astype(int)
        rarity = np.bincount(sharpness)[sharpness] ** -REBALANCING
        weights[rows] = rarity / rarity.sum() * np.sqrt(len(rows))
    return weights / weights.sum()


def targets(curvatures: Floats) -> torch.Tensor:
    """(N, bins.COUNT): the one command that the driver gave, as a distribution."""
    distance = np.arange(bins.COUNT) - bins.position_of(curvatures)[:, None]
    return torch.from_numpy(-0.5 * (distance / LABEL_BLUR) ** 2).float().softmax(dim=1)


class Batches(Dataset[tuple[torch.Tensor, torch.Tensor]]):
    def __init__(self, store: Store, cameras: Sequence[Ints], seed: Sequence[int]) -> None:
        self._store, self._seed = store, seed
        self._cumulative = np.cumsum(sampling_weights(store.curvatures, cameras))

    def __getitem__(self, step: int) -> tuple[torch.Tensor, torch.Tensor]:
        rng, store = np.random.default_rng([*self._seed, step]), self._store
        rows = np.searchsorted(self._cumulative, rng.random(BATCH) * self._cumulative[-1])
        recorded = zip(store.views(rows), store.curvatures[rows], store.speeds[rows], strict=True)
        views, curvatures = zip(*(augment(*example, rng) for example in recorded), strict=True)
        disguised = [disguise(view, views[index - 1], rng) for index, view in enumerate(views)]
        return torch.from_numpy(np.stack(disguised)), targets(np.array(curvatures))
