import numpy as np

from pacbayes_teach import bounds


def claims(lesson):
    says = lesson.says
    says("which owed {:.1f} nats", np.log(10_000))
    kappa = lesson.kappa_for(100, 0.05)
    hoeffding = bounds.hold_out_hoeffding(emp_risk=0.1, n=100, delta=0.05)
    assert np.isclose(lesson.linear_bound(0.1, 0, kappa**2 / 800, kappa, 0.05), hoeffding)

    drawn = lesson.curves("draw_one_draw")
    assert (drawn["one-draw bound"] < drawn["true risk"])[[0, -1]].all()
    assert lesson.readout("draw_one_draw")[-1] < 0.001
    assert lesson.readout("draw_one_draw", gamma=1)[-1] == 0

    log_xi, kl, bound = lesson.peeking_accounts(20, 0.05, np.array([0, 1, 5, 30, 300]))
    assert log_xi[0] < np.log(20) < log_xi[3]  # κ²/(8n) = ln(1/δ)
    assert 0.95 < kl[0] < np.log(3)
    assert kl[-1] < 0.001
    assert abs(log_xi[-1] - log_xi[0] - 1) < 0.05
    assert bound.min() == bound[0] > bound.max() - 0.02

    assert np.diff(lesson.peeking_accounts(20, 0.5, np.array([0, 300]))[2]) < 0
    assert np.diff(lesson.curves("draw_accounts", delta=0.5)["their sum"][[0, -1]]) < -0.1
    assert lesson.readout("draw_one_draw")[0] < 100
    assert lesson.curves("draw_one_draw", gamma=500)["one-draw bound"].min() < 0
    chance, (cheat, _), _ = lesson.cheat_and_honest(100, 0.05, np.array([0.0005, 0.001]))
    assert (cheat[0] < 0.5) @ chance < 0.05 < (cheat[1] < 0.5) @ chance
    assert round(1 / lesson.readout("draw_swap", w=0.01)[1]) == 3
    says("fails with probability {:.2f}", lesson.readout("draw_swap", w=0.1)[1])
    chance, (_, honest), _ = lesson.cheat_and_honest(100, 0.05, np.geomspace(1e-5, 1, 20))
    assert np.ptp(honest @ chance) < 0.003
    says("higher by {:.1f} nats", lesson.readout("draw_swap", w=1)[0])
    for n in (20, 100, 1000):
        for delta in (0.001, 0.05, 0.5):
            assert (lesson.curves("draw_swap", n=n, delta=delta)["with the true ξ"] < delta).all()
            chance, both, _ = lesson.cheat_and_honest(n, delta, np.array([1e-5, 1]))
            assert 0.3 < np.min(both @ chance) < np.max(both @ chance) < 0.7  # stays in view
    says("That is {:.2f}.", 0.8 * np.e + 0.2 / np.e)
    says("\\cosh 1 = {:.2f}", np.cosh(1))
