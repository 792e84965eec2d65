"""Solving an inequality for the risk, on the safe side."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pacbayes_teach._checks import Array


def right_end(meets: Callable[[Array], ArrayLike], low: Array, top: float) -> Array:
    """The end of the interval around `low` on which `meets` is true, by bisection, rounded up."""
    high = np.full(low.shape, top)
    for _ in range(42):
        middle = (low + high) / 2
        inside = meets(middle)
        low, high = np.where(inside, middle, low), np.where(inside, high, middle)
    return np.asarray(np.minimum(high + top * 1e-12, top))
