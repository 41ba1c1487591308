import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.mixture import BayesianGaussianMixture

from perception_node.steering.mixture import fit_mixture

EDGES = np.arange(82) - 0.5


def histogram(components):
    return sum(weight * np.diff(norm.cdf(EDGES, mean, sigma)) for weight, mean, sigma in components)


@pytest.mark.parametrize(
    "components",
    [
        [(1.0, 44, 2.5)],
        [(0.6, 20, 2), (0.4, 61, 3)],
        [(0.5, 40, 1.5), (0.3, 66, 2), (0.2, 12, 2.5)],
    ],
)
def test_it_agrees_with_scikit_learn_on_clear_cases(components):
    rng = np.random.default_rng(0)
    samples = np.concatenate(
        [rng.normal(mean, sigma, int(3000 * weight)) for weight, mean, sigma in components]
    )
    peer = BayesianGaussianMixture(
        n_components=len(components),
        covariance_prior=[[1.0]],
        mean_precision_prior=1e-3,
        random_state=0,
    )
    peer.fit(samples[:, None])
    theirs = np.column_stack([peer.weights_, peer.means_, np.sqrt(peer.covariances_.ravel())])
    ours = fit_mixture(np.histogram(samples, EDGES)[0] / len(samples))
    assert ours.shape == theirs.shape
    assert (np.abs(ours - theirs[np.argsort(-peer.weights_)]) < (0.01, 0.1, 0.15)).all()


def test_one_skewed_peak_is_one_manoeuvre():
    assert len(fit_mixture(histogram([(0.6, 40, 1.2), (0.4, 43, 4)]))) == 1


@given(st.lists(st.floats(0, 1), min_size=81, max_size=81).filter(lambda it: sum(it) > 1e-3))
def test_any_distribution_gives_a_proper_mixture(weights):
    weight, mean, sigma = fit_mixture(np.array(weights) / sum(weights)).T
    assert weight.sum() == pytest.approx(1)
    assert ((mean >= 0) & (mean <= 80.001) & (sigma > 0)).all()
