import numpy as np

from pacbayes_teach import bounds
from pacbayes_teach.counterexamples import false_theorem4
from pacbayes_teach.coverage import failure_rate


def claims(lesson):
    says, puzzle = lesson.says, lesson.puzzle
    says("at most **{:.4f}**", false_theorem4(**puzzle).claimed, up=True)
    says("gives {:.4f} here", bounds.dp_release(**puzzle))
    assert bounds.dp_kernel(**puzzle) > 0.5
    rate = failure_rate(
        lambda rng: (false_theorem4(**lesson.memorise(rng)).claimed, 0.5), trials=200, rng=2
    )
    assert rate.low > 0.95
    assert 1 - 1000 * 999 / 2e8 >= 0.995
    terms = [puzzle["kl"], np.log(3 * np.sqrt(1000) / 0.05), 20, 0.2 * np.sqrt(500 * np.log(3))]
    says("{:.2f} + {:.2f} + {:d} + {:.2f}$, and comes to {:.2f}", *terms, sum(terms))
    says("\\ln 2 = {:.2f}", 1000 * np.log(2))
    says(
        "saved {:.0f} nats, and the theorem charges only {:.0f}",
        1000 * np.log(2) - terms[0],
        sum(terms[1:]),
    )
    says("adds {:.2f} nats where {:.1f} are", np.log(4 / 3), 1000 * np.log(2) - sum(terms))

    # A hundred times the printed charge is still too little, for a small ε and a large n.
    n, epsilon = 1e12, 1e-3
    saving = n * np.log(2) - n * np.log1p(np.exp(-epsilon / 2))
    assert np.isclose(saving, n * epsilon / 4, rtol=1e-3)
    assert saving > 100 * (n * epsilon**2 / 2 + epsilon * np.sqrt(n) + np.log(n / 0.05))

    shared, at_the_tail = (
        lesson.curves("draw_neighbours", place=x)["log-ratio"] for x in (0.6, 0.1)
    )
    assert np.isclose(np.ptp(shared), 1)
    assert abs(shared).max() < 0.8 < 0.99 < abs(at_the_tail).max() <= 1

    def failing(**settings):
        drawn = lesson.curves("draw_counterexample", **settings)
        assert min(drawn["repaired"].min(), drawn["crude"].min()) > 0.5
        return (drawn["as printed"] < 0.5).sum()

    assert 0 == failing(n=100) < failing(delta=1e-6) < failing() < failing(n=100_000)

    levels = np.geomspace(1e-5, 1, 200)
    drawn = lesson.private_bounds(40_000, levels, 1000, 0.05, np.random.default_rng(0))
    seeger = drawn["Seeger"][0]
    assert abs(drawn["kernel prior"][0] - seeger) < 0.001 < drawn["released prior"][0] - seeger
    for name in ("kernel prior", "released prior"):
        assert 0.012 < levels[drawn[name].argmin()] < 0.03
        assert drawn[name].min() < seeger
        says("Both bounds reach about {:.3f}", drawn[name].min(), up=True)
    assert drawn["crude"].min() > seeger
    at_zero = lesson.private_bounds(40_000, np.zeros(1), 1000, 0.05, np.random.default_rng(0))
    assert np.isclose(at_zero["crude"][0], seeger)

    table = lesson.table
    sample = table.sample(40_000, rng=0)
    posterior, gamma = table.gibbs(sample, 1000), 40_000 * 0.02 / 2

    def ingredients(prior, part):
        fit, price = table.average_emp_risk(posterior, part), lesson.kl(posterior, prior)
        return {"emp_risk": fit, "kl": price, "n": part.n, "delta": 0.05}

    local = bounds.gibbs_local_kl(**ingredients(table.gibbs(sample, gamma), sample), gamma=gamma)
    says("localised bound gives {:.3f}", local, up=True)
    first, second = table.split(sample, prior_fraction=0.05, rng=0)
    split = bounds.seeger(**ingredients(table.gibbs(first, 1000), second))
    says("of the sample gives {:.3f}", split, up=True)

    small = lesson.curves("draw_best_epsilon", n=2000)
    assert small["kernel prior"].min() > small["Seeger"][0] - 0.002
    assert small["released prior"].min() > small["Seeger"][0]
