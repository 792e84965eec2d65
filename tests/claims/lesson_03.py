import numpy as np


def claims(lesson):
    says, prior, gap = lesson.says, lesson.prior, lesson.gap
    says("the flattery averages {:.2f}", prior @ gap)
    says("leaves a slack of {:.2f}", lesson.readout("draw_slack", w1=0, w2=0, w3=0, w4=100)[-1])
    weights = np.round(100 * lesson.tilt(prior, gap, 5)).astype(int).tolist()
    says("try the weights {:d}, {:d}, {:d} and {:d}", *weights)
    assert lesson.readout("draw_slack", **{f"w{i + 1}": w for i, w in enumerate(weights)})[-1] == 0
    assert abs(lesson.donsker_varadhan(lesson.reverse, prior, gap, 1000) - 0.4) < 0.005

    *_, kl, _, chi_squared = lesson.readout("draw_currencies")
    says("KL is {:.1f} but χ² is about {:,.0f}", kl, round(chi_squared, -3))
    light = lesson.curves("draw_currencies")
    order = [light[name][-1] for name in ("true average", "Donsker-Varadhan", "Rényi", "χ²")]
    assert order == sorted(order)
    heavy = lesson.curves("draw_currencies", function="heavy tail: exp(h)")
    assert heavy["Donsker-Varadhan"][8] > 10 * heavy["χ²"][8]  # the ninth centre is 1
    for drawn in (light, heavy):
        for name in ("Donsker-Varadhan", "Rényi", "χ²"):
            assert (drawn[name] >= drawn["true average"] * (1 - 1e-9)).all()

    spent = lesson.kl(np.array([lesson.tilt(prior, gap, g) for g in np.arange(200)]), prior)
    assert (np.diff(spent[:100]) > 0).all()
    assert np.allclose(spent[[0, -1]], [0, np.log(10)])

    assert lesson.kl(0.5 * prior[:3] / 0.9, prior[:3] / 0.9) < 0
    drawn = lesson.curves("draw_support")
    assert np.isinf(drawn["Donsker-Varadhan"]).all()
    assert (drawn["term dropped"] < drawn["true average"]).all()
    says("its lowest point, {:.3f},", lesson.readout("draw_support", p4=1e-9)[-1])
