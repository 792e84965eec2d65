import numpy as np

from pacbayes_teach import bounds, concentration
from pacbayes_teach.counterexamples import winner_as_prior_failure
from pacbayes_teach.problems import RandomLabels


def claims(lesson):
    says, table = lesson.says, lesson.table
    given = {"emp_risk": lesson.fit, "n": 10_000, "delta": 0.05}
    honest, free = (bounds.seeger(kl=kl, **given) for kl in (lesson.price, 0))
    risk = table.average_risk(lesson.posterior)
    says("certificate is {:.2f} for a true risk of {:.2f}", honest, risk)
    says("costs {:.0f} nats", lesson.price)
    assert honest - free > free - risk > 0

    for n in (100, 1000):
        assert winner_as_prior_failure(n=n, hypotheses=100_000, delta=0.05) > 0.999

    split, data_free, _ = lesson.readout("draw_split")
    says("drops from {:.2f} to about {:.2f}", data_free, split)
    assert all(lesson.readout("draw_split", split=share)[0] > split for share in (0.05, 0.85, 0.95))
    split, data_free, _ = lesson.readout("draw_split", n=100_000, split=0.05)
    assert split < data_free

    # (⋆), which is the paper's Lemma 7, and its Lemma 6 for a loss in [0, 1], where σ = 1/2.
    rng = np.random.default_rng(0)
    base, (true, seen) = rng.dirichlet(np.ones(3), 1000), rng.random((2, 1000, 3))
    twin, prior = (lesson.gibbs(base, risks, 5) for risks in (true, seen))
    lead = true - seen - np.sum(twin * (true - seen), axis=1, keepdims=True)
    assert (prior / twin <= np.exp(5 * lead) * (1 + 1e-12)).all()
    assert (np.sum((prior - twin) * true, axis=1) <= np.sqrt(lesson.kl(prior, twin) / 2)).all()

    assert lesson.inner.min() < np.exp(lesson.log_xi) < lesson.inner.max()
    shown = np.union1d(np.geomspace(0.1, 1000, 24), 30)
    for n in (10, 100, 200):
        drawn = lesson.curves("draw_moments", n=n)
        assert (drawn["Lemma 5"] >= 4 * drawn["ψ"]).all()
        assert (drawn["ψ"] >= np.maximum(drawn["endless table"], drawn["coin"])).all()
        assert np.ptp(drawn["coin"]) < np.log(2)
        assert (drawn["ψ"] / drawn["endless table"])[: np.searchsorted(shown, n)].max() < 4.5
    endless_table = RandomLabels()
    noise = endless_table.sample(1000, rng=0)
    gap = 0.5 - endless_table.average_emp_risk(endless_table.gibbs(noise, 200), noise)
    assert np.isclose(gap, 200 / (4 * 1000), rtol=0.01)
    *_, psi, endless, _ = lesson.readout("draw_moments", gamma=80)
    assert round(psi / endless) == 4
    gammas = np.geomspace(0.01, 1e4, 200)
    assert (
        concentration.gibbs_log_moment(n=100, gamma=gammas, kappa=10) <= 1 / 8 + gammas / 10
    ).all()

    for b in (0.1, 1, 10):
        scaled = {"n": 100, "gamma": gammas, "max_loss": b}
        ours = concentration.gibbs_log_moment(**scaled, kappa=10)
        assert np.allclose(ours, b**2 * lesson.psi(100, gammas, 10))
        assert (ours < concentration.gibbs_log_moment_printed(**scaled)).all()

    def wins(n):
        drawn = lesson.curves("draw_gibbs", n=n)
        assert all((drawn["Eq. (3)"] >= curve).all() for curve in drawn.values())
        assert all((drawn["true risk"] <= curve).all() for curve in drawn.values())
        return drawn["localised kl"] < drawn["Seeger"]

    assert wins(10_000).any()
    assert not wins(10_000)[[0, -1]].any()
    assert not wins(1000).any()
    at = lesson.compare(100_000, np.array([1000.0]), 0.05, rng=0)
    assert (
        abs((at["localised kl"] - at["true risk"]) / (at["Seeger"] - at["true risk"]) - 0.5) < 0.1
    )

    drawn = lesson.curves("draw_gibbs")
    below = {name for name, curve in drawn.items() if (curve < drawn["Seeger"]).any()}
    assert drawn["Gibbs linear"][0] < min(drawn["Seeger"][0], drawn["localised kl"][0])
    assert drawn["true risk"][0] > 0.4
    assert below == {"localised kl", "Gibbs linear", "true risk"}

    def outright(n):
        row = lesson.compare(n, np.geomspace(10, 1e5, 120), 0.05, rng=0)
        return row["localised kl"].min() < row["Seeger"].min()

    assert not any(map(outright, (1000, 3000, 4000)))
    assert all(map(outright, (6000, 10_000, 1_000_000)))

    phrase = "a split prior gets {:.3f}, where the best Gibbs prior gets {:.3f}"
    says(phrase, lesson.by_split, lesson.by_gibbs, up=True)
