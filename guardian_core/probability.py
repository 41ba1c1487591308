"""Bayes' rule, and its repeated use on a hidden Markov model."""

from typing import TypeVar

import numpy as np
from numba.extending import register_jitable
from numpy.typing import ArrayLike

from guardian_core.numeric import Floats

_Probability = TypeVar("_Probability", float, Floats)


@register_jitable  # type: ignore[untyped-decorator]
def bayes(prior: _Probability, likelihood_ratio: _Probability) -> _Probability:
    """The posterior, after evidence that is `likelihood_ratio` times likelier if it is true."""
    return prior * likelihood_ratio / (prior * likelihood_ratio + 1 - prior)


class ForwardFilter:
    """The probability of each hidden state, given everything observed so far."""

    def __init__(self, start: ArrayLike, transitions: ArrayLike) -> None:
        """`transitions[i, j]` is the chance of going from state i to state j in one step."""
        self.belief: Floats = np.asarray(start, float)
        self._transitions = np.asarray(transitions, float)

    def step(self, likelihoods: ArrayLike) -> None:
        """Takes the chance of this step's observation in each state."""
        joint = self.belief @ self._transitions * likelihoods
        self.belief = joint / joint.sum()
