"""The sampling rule of Algorithm 1 of London (2017)."""

import math

import numpy as np

from pacbayes_teach import _checks as check
from pacbayes_teach._checks import Seed
from pacbayes_teach.sgd.tree import SumTree


class AdaptiveSampler:
    """Draws examples by weight, and keeps the books that a certificate needs.

    Example i has weight exp(U_i), and each score U_i starts at 0. After training on an example,
    `reward` it with a utility u in [0, 1]: U_i ← tau U_i + alpha u.

    Attributes
    ----------
    log_ratio
        Σ ln(n Q_t(i)) over the draws so far: ln(Q/P) for this run, against uniform sampling.

    Examples
    --------
    >>> sampler = AdaptiveSampler(2, alpha=np.log(3), tau=0.5)
    >>> sampler.reward(0, 1.0)
    >>> round(sampler.probability(0), 2)
    0.75
    """

    def __init__(self, n: int, *, alpha: float, tau: float) -> None:
        n = check.size("n", n)
        self.alpha = check.single("alpha", check.nonnegative("alpha", alpha))
        self.tau = check.single("tau", check.open_unit("tau", tau))
        largest = self.alpha / (1 - self.tau) + math.log(n)
        reason = "at most 700, or the weights could overflow"
        check.numbers("alpha/(1 − tau) + ln n", largest, reason, lambda x: x <= 700)
        self.log_ratio = 0.0
        self._log_weights, self._tree = [0.0] * n, SumTree(np.ones(n))

    def probability(self, index: int) -> float:
        """The chance that the next draw is this example."""
        return math.exp(self._log_weights[self._valid(index)]) / self._tree.total

    def draw(self, rng: Seed) -> int:
        index = int(self._tree.sample(rng))
        mean_weight = self._tree.total / len(self._log_weights)
        self.log_ratio += self._log_weights[index] - math.log(mean_weight)
        return index

    def reward(self, index: int, utility: float) -> None:
        index = self._valid(index)
        if type(utility) is not float or not 0 <= utility <= 1:
            utility = check.single("utility", check.unit("utility", utility))
        self._log_weights[index] = self.tau * self._log_weights[index] + self.alpha * utility
        self._tree.update(index, math.exp(self._log_weights[index]))

    def _valid(self, index: int) -> int:
        last = len(self._log_weights) - 1
        quick = type(index) is int and 0 <= index <= last
        return index if quick else check.size("index", index, least=0, most=last)
