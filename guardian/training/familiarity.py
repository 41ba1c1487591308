"""How unlike the training frames a view is, judged from the trunk's features.

Dropout alone misses much: the passes can agree about a picture that means nothing. Two signals are
added. One is the distance from each training camera's features (Lee et al., 2018). The other is a
linear probe, taught to spot training views that were blurred, faded, or warped as by a camera
that has been knocked or has another lens than its calibration says.
"""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from guardian.training.augment import relight
from guardian.training.network import SteeringNetwork
from guardian.training.store import Store
from guardian_core.numeric import Ints, Pixels
from perception_node.resampling import resample
from perception_node.steering import view

BANDS = 4  # the probe sees the sky, the distance and the road apart
SAMPLES = 2600  # views of each camera
SHRINKAGE = 0.003
PROBE_WEIGHT = 1 / 3
FLOOR = 0.02  # added to a feature before its logarithm


def banded(layers: Sequence[Tensor]) -> Tensor:
    """(N, channels, BANDS): each feature map's mean over horizontal bands."""
    return torch.cat([it.reshape(*it.shape[:2], BANDS, -1).mean(dim=3) for it in layers], dim=1)


def _overall(bands: Tensor) -> Tensor:
    return torch.log(bands.mean(dim=2) + FLOOR)


def _detailed(bands: Tensor) -> Tensor:
    return torch.log(bands + FLOOR).flatten(1)


class Unfamiliarity(nn.Module):
    def __init__(self, means: Tensor, whiteners: Tensor, probe: Tensor, probe_bias: float) -> None:
        super().__init__()
        self.means, self.whiteners = nn.Buffer(means), nn.Buffer(whiteners)
        self.probe, self.probe_bias = nn.Buffer(probe), probe_bias

    def forward(self, bands: Tensor) -> Tensor:
        whitened = (_overall(bands) - self.means[:, None]) @ self.whiteners
        distance = whitened.square().mean(dim=2).amin(dim=0)
        return torch.log(distance) + PROBE_WEIGHT * (
            _detailed(bands) @ self.probe + self.probe_bias
        )


def fit_unfamiliarity(
    network: SteeringNetwork, store: Store, cameras: Sequence[Ints], rng: np.random.Generator
) -> Unfamiliarity:
    @torch.no_grad()
    def bands_of(
        rows: Ints, change: Callable[[Pixels, np.random.Generator], Pixels], count: int
    ) -> Tensor:
        chunks = np.array_split(rng.choice(rows, min(count, 4 * len(rows))), 20)
        batches = (np.stack([change(it, rng) for it in store.views(chunk)]) for chunk in chunks)
        return torch.cat([banded(network.features(torch.from_numpy(it))) for it in batches])

    familiar = [bands_of(rows, _varied, 2 * SAMPLES) for rows in cameras]
    strange = [bands_of(rows, _distorted, SAMPLES) for rows in cameras]

    features = [_overall(bands).double() for bands in familiar]
    means = torch.stack([it.mean(dim=0) for it in features])
    whiteners = torch.stack([_whitener(it) for it in features])

    inputs = _detailed(torch.cat(familiar + strange)).numpy()
    is_strange = np.arange(len(inputs)) >= sum(map(len, familiar))
    centre, scale = inputs.mean(axis=0), inputs.std(axis=0) + 1e-3
    fitted = LogisticRegression(C=0.02, max_iter=500).fit((inputs - centre) / scale, is_strange)
    probe = fitted.coef_[0] / scale
    bias = float(fitted.intercept_[0] - probe @ centre)
    return Unfamiliarity(means.float(), whiteners.float(), torch.from_numpy(probe).float(), bias)


def _whitener(features: Tensor) -> Tensor:
    covariance = torch.cov(features.T)
    covariance += SHRINKAGE * covariance.diagonal().mean() * torch.eye(len(covariance))
    return torch.linalg.cholesky(torch.linalg.inv(covariance))


def _varied(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    return relight(pixels, rng)[:, :: rng.choice([1, -1])] if rng.random() < 0.5 else pixels


def _distorted(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    kind, sign = rng.choice(5, p=[0.22, 0.23, 0.23, 0.23, 0.09]), rng.choice([-1, 1])
    if kind in (0, 4):
        contrast = rng.uniform(0, 0.04) if kind == 4 else 1.0
        faded = cv2.GaussianBlur(pixels, (0, 0), rng.uniform(1.8, 6)) * contrast
        faded += (1 - contrast) * 255 * rng.random() ** 4 + rng.normal(
            0, rng.uniform(0, 1.5), pixels.shape
        )
        return _varied(np.clip(faded, 0, 255).astype(np.uint8), rng)
    zoom = rng.uniform(1.8, 3) ** sign if kind == 1 else 1.0
    pitch = rng.uniform(0.06, 0.15) * sign if kind == 2 else rng.normal(0, 0.02)
    roll = rng.uniform(0.25, 0.6) * sign if kind == 3 else 0.0
    # The border stays where a narrow camera's is, or it would give the answer away.
    reach, lowest = (0.27, -0.22) if rng.random() < 0.7 else (1.0, -1.0)
    left, up = np.meshgrid(view.LEFT_SLOPES.clip(-reach, reach), view.UP_SLOPES.clip(lowest))
    road = -0.08j  # it turns and zooms about a point on the road
    slopes = (left + 1j * up - road) * np.exp(1j * roll) * zoom + road * zoom + 1j * pitch
    places = np.arcsinh(np.array([slopes.real, slopes.imag]) / view.FOVEA) / view.PITCH
    sources = np.array([view.MIDDLE_COLUMN - places[0], view.HORIZON_ROW - places[1]], np.float32)
    return _varied(resample(pixels, sources), rng)
