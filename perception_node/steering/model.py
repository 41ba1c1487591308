"""A trained model: from a view to a belief."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from guardian_core import messages as msg
from guardian_core.numeric import Floats, Pixels, kernel
from perception_node.runtime import open_network
from perception_node.steering import bins
from perception_node.steering.card import Calibration
from perception_node.steering.mixture import fit_mixture

SHIPPED = Path(__file__).parents[1] / "models" / "shipped"
NETWORK_FILE = "network.onnx"
Z_90, Z_99 = 1.645, 2.576  # sigmas either side of a mean that hold 90% and 99%
DROPOUT_WEIGHT = 0.5  # of the logarithm of the passes' disagreement, beside the unfamiliarity
DOUBT_SCALE = 0.45  # the doubt that changes the odds of trust by a factor of e


class Reading(NamedTuple):
    """What the network makes of a view, before calibration."""

    probabilities: Floats
    mixture: Floats
    """As from `fit_mixture`."""
    epistemic_sigma: float
    doubt: float


@dataclass(frozen=True)
class Belief:
    probabilities: Floats
    mean: float
    modes: list[msg.SteeringMode]
    epistemic_sigma: float
    trust: float


class Network:
    def __init__(self, folder: Path) -> None:
        self._session = open_network(folder / NETWORK_FILE)
        self.runtime: str = self._session.get_providers()[0]

    def read(self, view: Pixels) -> Reading:
        passes, unfamiliarity = self._session.run(None, {"view": view[None]})
        probabilities, epistemic_sigma, disagreement = _pool(passes, bins.CENTRES)
        doubt = float(unfamiliarity[0]) + DROPOUT_WEIGHT * math.log(max(disagreement, 1e-6))
        return Reading(probabilities, fit_mixture(probabilities), epistemic_sigma, doubt)


def calibrated(reading: Reading, calibration: Calibration) -> Belief:
    weights, means, sigmas = reading.mixture.T
    inner, outer = Z_90 * calibration.spread, Z_99 * calibration.outer_spread
    places = means[:, None] + sigmas[:, None] * (0.0, -inner, inner, -outer, outer)
    modes = [
        msg.SteeringMode(weight, centre, (upper - lower) / (2 * Z_90), lower, upper, least, most)
        for weight, (centre, lower, upper, least, most) in zip(
            weights.tolist(), bins.curvature_at(places).tolist(), strict=True
        )
    ]
    excess = (reading.doubt - calibration.doubt_limit) / DOUBT_SCALE
    trust = 1 / (1 + math.exp(min(excess, 50.0)))
    mean = float(reading.probabilities @ bins.CENTRES)
    return Belief(reading.probabilities, mean, modes, reading.epistemic_sigma, trust)


@kernel
def _pool(passes: Floats, curvatures: Floats) -> tuple[Floats, float, float]:
    """The mean distribution, the spread of the passes' means, and their mutual information.

    The last is the entropy that is left over once each pass's own is taken away, so a junction
    that all passes agree to be ambiguous does not count.
    """
    pooled, means, own = np.zeros(passes.shape[1]), np.zeros(len(passes)), 0.0
    for k in range(len(passes)):
        for i, probability in enumerate(passes[k]):
            pooled[i] += probability / len(passes)
            means[k] += probability * curvatures[i]
            if probability > 1e-6:
                own -= probability * math.log(probability) / len(passes)
    return pooled, float(means.std()), -(pooled * np.log(pooled + 1e-12)).sum() - own
