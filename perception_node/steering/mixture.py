"""A Gaussian mixture for a histogram, by variational Bayes (Bishop, PRML, section 10.2).

Each bin counts as its share of `EVIDENCE` samples, so nothing is drawn and the fit is
deterministic. It starts from the most components allowed; a sparse prior starves those not needed.
"""

import math

import numpy as np

from guardian_core.numeric import Floats, kernel

MOST_COMPONENTS = 6
EVIDENCE = 100.0  # samples that the histogram is worth
CONCENTRATION = 1e-3  # of the Dirichlet prior on weights
MEAN_PRECISION = 1e-3  # of the prior on means, which is nearly flat
PRIOR_SAMPLES, PRIOR_VARIANCE = 1.0, 1.0  # the prior on spread: one sample, a bin wide
BIN_VARIANCE = 1 / 12  # of a value spread evenly over its bin
ITERATIONS = 40
NEGLIGIBLE = 1e-4
LEAST_WEIGHT = 0.04
VALLEY = 0.75  # of the lower of two peaks, to which the histogram must dip between them

WEIGHT, MEAN, SIGMA = range(3)


@kernel
def fit_mixture(probabilities: Floats) -> Floats:
    """(K, 3) of weight, mean and sigma, in bins, heaviest first; one row for each separate peak."""
    places = np.flatnonzero(probabilities > NEGLIGIBLE * probabilities.max())
    counts = EVIDENCE * probabilities[places] / probabilities[places].sum()
    shares = np.zeros((MOST_COMPONENTS, len(places)))
    start = (np.cumsum(counts) - counts / 2) / EVIDENCE * MOST_COMPONENTS
    for i in range(len(places)):
        shares[int(start[i]), i] = 1.0
    for _ in range(ITERATIONS):
        _assign(shares, places * 1.0, counts, _moments(shares, places * 1.0, counts))
    components = _moments(shares, places * 1.0, counts)
    components[:, WEIGHT] /= EVIDENCE
    return _separate_peaks(components, probabilities)


@kernel
def _moments(shares: Floats, places: Floats, counts: Floats) -> Floats:
    """The count, mean and standard deviation of the samples that each component claims."""
    moments = np.empty((len(shares), 3))
    for k in range(len(shares)):
        count, first, second = 1e-12, 0.0, 0.0
        for i in range(len(places)):
            claimed = shares[k, i] * counts[i]
            count, first = count + claimed, first + claimed * places[i]
            second += claimed * places[i] ** 2
        variance = max(second / count - (first / count) ** 2, 0.0) + BIN_VARIANCE
        moments[k] = count, first / count, math.sqrt(variance)
    return moments


@kernel
def _assign(shares: Floats, places: Floats, counts: Floats, moments: Floats) -> None:
    """Updates each component's posterior, and from that its share of each bin."""
    centre = (counts * places).sum() / EVIDENCE
    for k in range(len(shares)):
        count, average, spread = moments[k]
        beta, nu = MEAN_PRECISION + count, PRIOR_SAMPLES + count
        mean = (MEAN_PRECISION * centre + count * average) / beta
        scatter = PRIOR_SAMPLES * PRIOR_VARIANCE + count * spread**2
        scatter += MEAN_PRECISION * count / beta * (average - centre) ** 2
        log_precision = _digamma(nu / 2) + math.log(2 / scatter)
        level = _digamma(CONCENTRATION + count) + (log_precision - 1 / beta) / 2
        for i in range(len(places)):
            shares[k, i] = level - nu / scatter * (places[i] - mean) ** 2 / 2
    for i in range(len(places)):
        best, total = shares[:, i].max(), 0.0
        for k in range(len(shares)):
            shares[k, i] = math.exp(shares[k, i] - best) if shares[k, i] > best - 20 else 0.0
            total += shares[k, i]
        shares[:, i] /= total


@kernel
def _separate_peaks(components: Floats, probabilities: Floats) -> Floats:
    """Joins the components that together describe one skewed peak, and drops slight ones."""
    peaks = components[components[:, WEIGHT] > LEAST_WEIGHT / 2]
    peaks = peaks[np.argsort(peaks[:, MEAN])]
    while len(peaks) > 1:
        fullness = np.array(
            [_fullness(probabilities, peaks[k], peaks[k + 1]) for k in range(len(peaks) - 1)]
        )
        k = np.argmax(fullness)
        if fullness[k] < VALLEY:
            break
        pair = peaks[k : k + 2]
        weight = pair[:, WEIGHT].sum()
        mean = (pair[:, WEIGHT] * pair[:, MEAN]).sum() / weight
        spread = (pair[:, WEIGHT] * (pair[:, SIGMA] ** 2 + (pair[:, MEAN] - mean) ** 2)).sum()
        peaks[k] = weight, mean, math.sqrt(spread / weight)
        peaks = peaks[np.arange(len(peaks)) != k + 1]
    peaks = peaks[peaks[:, WEIGHT] > LEAST_WEIGHT]
    peaks[:, WEIGHT] /= peaks[:, WEIGHT].sum()
    return peaks[np.argsort(-peaks[:, WEIGHT])]


@kernel
def _fullness(probabilities: Floats, lower: Floats, upper: Floats) -> float:
    """The lowest bin between two components' means, as a share of the lower of their own."""
    between = probabilities[round(lower[MEAN]) : round(upper[MEAN]) + 1]
    return (
        between.min() / (min(between[0], between[-1]) + 1e-12) if between[0] * between[-1] else 0.0
    )


@kernel
def _digamma(x: float) -> float:
    """The recurrence up to 6, then the asymptotic series. A kernel cannot call SciPy's."""
    total = 0.0
    while x < 6:
        total, x = total - 1 / x, x + 1
    return total + math.log(x) - 1 / (2 * x) - 1 / (12 * x**2) + 1 / (120 * x**4)
