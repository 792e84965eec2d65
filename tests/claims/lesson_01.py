import numpy as np
from scipy.stats import binom

from pacbayes_teach import bounds


def claims(lesson):
    says = lesson.says
    assert round(1 / binom.cdf(10, 100, 0.12)) == 3
    answers = list(lesson.answers.values())
    assert answers == sorted(answers, reverse=True)
    says("might be wrong {:.0%} of the time", answers[-1])
    says("test-set bound of {:.3f}", answers[-1], up=True)
    assert binom.cdf(10, 100, 0.2) < 0.05

    says(
        "*Chebyshev* gives {:.1f} and *Hoeffding* only {:.2f}",
        lesson.chebyshev(0.01, 0.02, 1000),
        lesson.hoeffding(0.01, 0.02, 1000),
    )
    for n, p in [(10, 0.01), (100, 0.2), (100, 0.5), (1000, 0.02)]:
        drawn = lesson.curves("draw_tails", n=n, p=p)
        assert (drawn["exact"] <= drawn["kl"] * (1 + 1e-9)).all()
        assert (drawn["kl"] <= drawn["Hoeffding"]).all()
        assert np.isclose(drawn["kl"][0], drawn["exact"][0], atol=0)

    fails = lesson.failure_probabilities(100, 0.05, 0.1)
    says("probability {:.3f}, *kl* with {:.4f}", fails["test-set bound"], fails["kl"])
    assert fails["Hoeffding"] == 0
    margins = [lesson.readout("draw_bounds", delta=delta)[-1] for delta in (0.05, 1e-6)]
    assert 2 < margins[1] / margins[0] < 2.2

    sizes = np.geomspace(10, 2000, 40).round().astype(int)
    errors = np.cumsum(np.random.default_rng(0).random((4000, 2000)) < 0.1, axis=1)[:, sizes - 1]
    dips = (bounds.hold_out(errors=errors, n=sizes, delta=0.05) < 0.1).any(axis=1).mean()
    assert abs(dips - 1 / 4) < 0.04, dips

    says(
        "fails with probability {:.2f}, and at $n = 5000$ with probability {:.2f}",
        lesson.clip_failure(1000, 10, 0.05, counted=1000),
        lesson.clip_failure(5000, 10, 0.05, counted=5000),
    )
    for n in (100, 1000, 5000):
        for delta in (0.001, 0.05, 0.2):
            assert (lesson.curves("draw_clips", n=n, delta=delta)["counting clips"] < delta).all()
    assert np.isclose(bounds.hold_out(errors=0, n=300, delta=0.05), 1 - 0.05 ** (1 / 300))
