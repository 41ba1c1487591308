"""Robust least squares with priors, which says how well each unknown is known."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from guardian_core.numeric import Floats

ROUNDS = 5
OUTLIER = 3.0  # standard deviations at which a row counts half
FEWEST_ROWS = 8  # with fewer, their noise cannot be judged


class Estimate(NamedTuple):
    value: float
    sigma: float

    def widened(self, sigma: float) -> "Estimate":
        """With an error that no amount of driving averages out."""
        return Estimate(self.value, float(np.hypot(self.sigma, sigma)))


def combined(estimates: Sequence[Estimate]) -> Estimate:
    values, sigmas = np.array(estimates).T
    return Estimate(float(np.average(values, weights=sigmas**-2)), float(sum(sigmas**-2) ** -0.5))


Unknowns = Mapping[str, float]


def fit(
    misfits: Callable[[Unknowns], Sequence[Floats | float]], priors: Mapping[str, Estimate]
) -> dict[str, Estimate]:
    """`misfits` gives series in time order, each in any unit: its noise is learned from it.

    A single number is a misfit that has been divided by its known sigma.
    An unknown that the series say nothing about keeps its prior, and so shows by its sigma.
    """
    centres, sigmas = np.array(list(priors.values())).T

    def series(scaled: Floats) -> Sequence[Floats | float]:
        return misfits(dict(zip(priors, centres + sigmas * scaled, strict=True)))

    def weighted(scaled: Floats, weights: Floats) -> Floats:
        return np.concatenate([weights * np.hstack(series(scaled)), scaled])

    scaled = np.zeros(len(priors))
    for _ in range(ROUNDS):
        weights = np.concatenate([_weights(it) for it in series(scaled)])
        solution = least_squares(weighted, scaled, args=(weights,), max_nfev=15)
        scaled = solution.x
    spreads = sigmas * np.sqrt(np.linalg.inv(solution.jac.T @ solution.jac).diagonal())
    values = centres + sigmas * scaled
    return dict(zip(priors, map(Estimate, values.tolist(), spreads.tolist()), strict=True))


def _weights(misfit: Floats | float) -> Floats:
    if isinstance(misfit, float):
        return np.ones(1)
    if len(misfit) < FEWEST_ROWS:
        return np.zeros(len(misfit))
    noise = 1.48 * np.median(np.abs(misfit)) + 1e-9
    belief = 1 / np.hypot(1, misfit / (OUTLIER * noise))
    return belief / (noise * np.sqrt(_rows_per_sample(belief * misfit)))


def _rows_per_sample(misfit: Floats) -> float:
    """Neighbouring rows err together: so many of them are worth one independent row."""
    centred = misfit - misfit.mean()
    covariances = np.fft.irfft(np.abs(np.fft.rfft(centred, 2 * len(centred))) ** 2)
    correlations = covariances[1 : len(centred)] / (covariances[0] + 1e-30)
    return float(1 + 2 * correlations[: np.argmax(correlations <= 0)].sum())
