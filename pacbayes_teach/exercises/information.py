"""Checks for lesson 18."""

from math import comb, log, sqrt

import numpy as np

from pacbayes_teach import bounds
from pacbayes_teach._checks import Array
from pacbayes_teach.distributions import kl, uniform
from pacbayes_teach.divergences import kl_inverse
from pacbayes_teach.exercises.checker import Code, Exercise, Number, Select


def _information(chances: Array, posteriors: Array) -> float:
    return float(chances @ kl(posteriors, chances @ posteriors))


def _vc(dimension: int, times: int = 2) -> float:
    labellings = sum(comb(1000, j) for j in range(dimension + 1))
    return 0.1 + times * sqrt(log(labellings) / 2000) + sqrt(log(20) / 2000)


_PRICE = log(comb(500, 20)) + log(21 * 22) + log(20)

EXERCISES: dict[str, Exercise] = {
    "mutual_information": Code(
        solution=_information,
        cases=[
            {
                "chances": np.array([0.2, 0.3, 0.5]),
                "posteriors": np.array([[0.9, 0.1], [0.5, 0.5], [0.2, 0.8]]),
            },
            {"chances": np.array([0.25, 0.75]), "posteriors": np.array([[0.3, 0.7], [0.3, 0.7]])},
        ],
        draw=lambda d: (d.weights(), np.array([d.weights() for _ in range(d.size)])),
        mistakes={
            "That is the entropy of Q̄, which equals MI only for a deterministic learner.": (
                lambda c, q: -(c @ q) @ np.log(c @ q)
            ),
            "That is the average KL from a uniform prior. The best prior is Q̄.": (
                lambda c, q: c @ kl(q, uniform(q.shape[1]))
            ),
            "In Q̄, weight each posterior by the chance of its sample.": (
                lambda c, q: c @ kl(q, q.mean(axis=0))
            ),
            "Weight each KL by the chance of its sample.": lambda c, q: np.mean(kl(q, c @ q)),
            "KL is the wrong way round: the posterior goes first.": lambda c, q: c @ kl(c @ q, q),
            "That is in bits. Use natural logarithms.": lambda c, q: _information(c, q) / log(2),
        },
    ),
    "twenty_prototypes": Number(
        solution=float(bounds.compression(emp_risk=24 / 480, kept=20, n=500, delta=0.05)),
        safe="up",
        mistakes={
            "The prototypes do not count towards q: divide the mistakes by 480.": float(
                kl_inverse(24 / 500, _PRICE / 480)
            ),
            "Only 480 rows test the classifier, so divide the price by 480.": float(
                kl_inverse(24 / 480, _PRICE / 500)
            ),
            "The prototypes were chosen, so the other rows are not a test set.": float(
                bounds.hold_out_kl(emp_risk=24 / 480, n=480, delta=0.05)
            ),
            "That holds if the number 20 was fixed beforehand. Our bound also pays for k.": float(
                kl_inverse(24 / 480, (_PRICE - log(21 * 22)) / 480)
            ),
        },
    ),
    "audit_compression": Select(
        solution="ac",
        mistakes={
            "a": "Does the refitted machine depend on anything but the kept rows?",
            "b": "Could you work out the scaling from the kept rows alone?",
            "c": "The bound holds for every codeword at once, however you find yours.",
            "d": "Both risks in that theorem are averages over all samples.",
        },
    ),
    "cmi_of_compression": Number(
        solution=sqrt(2 * log(comb(2000, 10)) / 1000),
        safe="up",
        mistakes={
            "Given the pairs, a kept row may be any of 2n examples, not n.": sqrt(
                2 * log(comb(1000, 10)) / 1000
            ),
            "That is the formula for MI. The CMI bound is twice as large.": sqrt(
                log(comb(2000, 10)) / 2000
            ),
            "That is valid, but counts each set of rows once for each of its orders.": sqrt(
                2 * 10 * log(2000) / 1000
            ),
            "Count sets of rows, chosen from all 2n examples in the pairs.": sqrt(
                2 * 10 * log(1000) / 1000
            ),
            "That is the ceiling on CMI. Now put it into the bound.": log(comb(2000, 10)),
        },
    ),
    "vc_of_intervals": Number(
        solution=_vc(2),
        safe="up",
        mistakes={
            "That is for thresholds. An interval can label two inputs in all four ways.": _vc(1),
            "No interval gives three inputs the labels 1, 0, 1.": _vc(3),
            "That is the dimension. Now put it into the VC bound.": 2,
            "The complexity enters the bound twice.": _vc(2, times=1),
        },
    ),
}
