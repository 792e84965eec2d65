"""Problems whose loss has no upper limit. Each also knows E ℓ(h, z)², as `second_moment`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from pacbayes_teach import _checks as check
from pacbayes_teach._checks import Array, Seed


@dataclass(frozen=True)
class NormalMean:
    """Guess Z ~ Normal(0.5, 1) under the square loss, with 41 guesses from −1 to 1.

    Examples
    --------
    >>> float(NormalMean().second_moment.max())
    21.5625
    """

    @property
    def guesses(self) -> Array:
        return np.linspace(-1, 1, 41)

    @property
    def risk(self) -> Array:
        return 1 + (self.guesses - 0.5) ** 2

    @property
    def second_moment(self) -> Array:
        miss = self.guesses - 0.5
        return miss**4 + 6 * miss**2 + 3

    def sample(self, n: int, rng: Seed) -> Array:
        return check.generator(rng).normal(0.5, 1, check.size("n", n))

    def emp_risk(self, sample: ArrayLike) -> Array:
        z = _values(sample)
        return np.asarray(z.var() + (self.guesses - z.mean()) ** 2)


@dataclass(frozen=True, kw_only=True)
class HeavyTail:
    """Guess Z ≥ 0 under the absolute loss |h − Z|, with 41 guesses from 0 to 2.

    P(Z > z) = (1 + z/(a − 1))^(−a), where a is `tail_index`, so the mean of Z is 1. A smaller
    index is a heavier tail, and the second moment is infinite unless a > 2.

    Examples
    --------
    >>> float(HeavyTail(tail_index=3).second_moment[0])
    4.0
    """

    tail_index: float

    def __post_init__(self) -> None:
        index = check.numbers(
            "tail_index", self.tail_index, "a number in (1, inf)", lambda x: (x > 1) & (x < np.inf)
        )
        check.single("tail_index", index)

    @property
    def guesses(self) -> Array:
        return np.linspace(0, 2, 41)

    @property
    def risk(self) -> Array:
        scale = self.tail_index - 1
        return np.asarray(self.guesses - 1 + 2 * np.exp(-scale * np.log1p(self.guesses / scale)))

    @property
    def second_moment(self) -> Array:
        a = self.tail_index
        return (a / (a - 2) if a > 2 else np.inf) + (self.guesses - 1) ** 2

    def sample(self, n: int, rng: Seed) -> Array:
        """With the same seed, the luck is the same whatever the index."""
        luck = check.generator(rng).standard_exponential(check.size("n", n))
        return np.asarray((self.tail_index - 1) * np.expm1(luck / self.tail_index))

    def emp_risk(self, sample: ArrayLike) -> Array:
        z = np.sort(_values(sample))
        below = z.searchsorted(self.guesses)
        sums = np.append(0, z.cumsum())
        total = self.guesses * (2 * below - z.size) + sums[-1] - 2 * sums[below]
        return np.asarray(np.maximum(total / z.size, 0))


def _values(sample: ArrayLike) -> Array:
    z = check.finite("sample", sample)
    if z.ndim != 1 or not z.size:
        raise ValueError(f"sample must be a list of numbers, but has shape {z.shape}")
    return z
