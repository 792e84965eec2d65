import numpy as np

from pacbayes_teach import bounds


def claims(lesson):
    assert round(10 * 0.999**100) == 9
    lesson.says("certifies {:.3f}", lesson.second_moment_bound(0, 0, 100, 0.05, 0.1, 0), up=True)
    honest = [lesson.second_moment_bound(0, 0, 100, 0.05, lam, 1000) for lam in (0.1, lesson.lam)]
    lesson.says("honest {:.1f} is far above the {:.2f}", *honest, up=True)
    plugged_in = lesson.second_moment_bound(lesson.fit, 0, 100, 0.05, 0.1, 1000 * lesson.fit)
    assert round(10 * lesson.chance[plugged_in < 1].sum()) == 9
    rescaled = 0.01 * bounds.seeger(emp_risk=1, kl=0, n=100, delta=0.05)
    lesson.says("then certifies {:.2f}", rescaled, up=True)

    gains = {}
    for name in lesson.problems:
        drawn = lesson.curves("draw_losses", loss=name)
        assert (drawn["worst moment"] >= drawn["refined"]).all()
        assert (drawn["refined"] > drawn["true risk"]).all()
        gains[name] = drawn["worst moment"].min() - drawn["refined"].min()
    assert gains["cross-entropy"] > gains["square loss"] > 0.1 > 0.02 > gains["heavy tail"]
    forecasts = lesson.problems["cross-entropy"]
    assert (
        80 < forecasts.second_moment.max() / forecasts.second_moment[forecasts.risk.argmin()] < 120
    )
    guessed = lesson.certificate_at(lesson.guess).value
    assert guessed < lesson.from_grid
    lesson.says("with {:.3f} against {:.3f}", guessed, lesson.from_grid, up=True)
    assert 1.4 < (lambda c: (c + 1 / c) / 2)(np.sqrt((50 + np.log(20)) / (5 + np.log(20)))) < 1.5

    for seed in range(3):
        below, above = (lesson.heavy_tail_row(a, 300, 0.05, seed) for a in (2, 2.01))
        assert below[1] == below[2] == np.inf
        assert np.isclose(above[2], 1 + 2.01 / 0.01)
        assert abs(below[3] / above[3] - 1) < 0.02
        assert above[3] < above[2] / 10

    def failure_rates(tail_index):
        runs = [lesson.shortcuts(tail_index, 200, 0.05, seed) for seed in range(10)]
        return [np.mean([run[name] < 1 for run in runs]) for name in runs[0]]

    assert np.allclose(failure_rates(1.3), [2 / 3, 1 / 3, 0], atol=0.07)
    assert not lesson.curves("draw_shortcuts")["true moment"].any()
    lifted = lesson.curves("draw_shortcuts", tail_index=3)["true moment"]
    assert lifted[100] == 0 < 0.9 < lifted[-1]  # at the true risk, and at the right edge
    bounded, *others = failure_rates(3)
    assert max(others) < 0.05 < bounded
