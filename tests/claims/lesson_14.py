import json
import pickle
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from pacbayes_teach import bounds, estimators
from pacbayes_teach.certificate import Certificate
from pacbayes_teach.nets import _presets

FORMULAS = {
    "forecast": ["draw_forecast"],
    "trim_and_certify": ["draw_leak"],
    "my_pipeline": [],
    "Residual.forward": [],
    "report": [],
}
EDITS = {
    "my_pipeline": ("LinearDiscriminantAnalysis()", "KNeighborsClassifier(3)"),
    "Residual.forward": ("hidden + ", ""),
    "report": ("!=", "=="),
}


def claims(lesson):
    for part in (
        plan,
        biopsies,
        leak,
        patients,
        own_data,
        other_tables,
        models,
        write_up,
        exercises,
    ):
        part(lesson)


def plan(lesson):
    lesson.says("a table of {:d} breast biopsies. Each has {:d} measurements", *lesson.x.shape)
    assert 20 * 569 < 12_000
    assert lesson.readout("draw_forecast", rows=12_000)[0] > 0.04
    lesson.says("you can hope for {:.3f}", lesson.readout("draw_forecast")[0], up=True)
    assert lesson.readout("draw_forecast", rows=15_000)[0] <= 0.04
    lesson.says("rises only to {:.3f}", lesson.readout("draw_forecast", choices=100)[0], up=True)
    lesson.says("for this plan is {:.3f}", lesson.forecast(469, 0.03, 1, 8), up=True)
    floor = lesson.forecast(569, 0, 0, 1)
    lesson.says("could not get less than {:.3f}", np.floor(1000 * floor) / 1000)


def biopsies(lesson):
    made = lesson.best.certificate
    lesson.says("**n** is {:d}, and not", made.n)
    assert [*map(len, lesson.best.split), len(lesson.aside)] == [234, 235, 100]  # the diagram
    assert made.delta == 0.05
    assert _presets.RECIPES["dense", "quick"].grid_size == 4
    for line in made.ledger:
        lesson.says("Each line is shared {:d} ways", line.choices)
    assert made.value > lesson.forecast(2 * made.n, made.emp_risk, made.kl, 8)
    assert 0.04 < made.value <= 0.12
    assert abs(made.value - lesson.forecast(469, 0.03, 1, 8)) < 0.01
    assert lesson.test.rate < made.value < made.guessing_risk / 2
    assert lesson.best.hold_out.value < made.value
    assert lesson.y.mode()[0] == "benign"
    assert not set(lesson.aside) & set(lesson.used)


def leak(lesson):
    honest, leaky = np.transpose([lesson.readout("draw_leak", rng=k)[1:3] for k in range(20)])
    assert leaky.max() < 0.25
    assert honest.min() > 0.5
    few = [lesson.curves("draw_leak", columns=100, rng=k)["ranked on all rows"] for k in range(20)]
    dips = np.min(few, axis=1)
    assert dips[0] <= lesson.readout("draw_leak", columns=100, rng=0)[-1] < 0.5
    assert np.mean(dips < 0.5) > 0.5
    assert dips.min() > leaky.max()
    assert lesson.fails(seen=100).high < 0.05
    assert lesson.fails(seen=200).low > 0.95


def patients(lesson):
    def on_both_sides(result):
        return len(np.intersect1d(*(lesson.patient[rows] for rows in result.split)))

    assert lesson.by_row.certificate.value < 0.25
    assert lesson.by_patient.certificate.value > 0.5
    lesson.says("{:d} of the 100 have visits on both sides", on_both_sides(lesson.by_row))
    assert on_both_sides(lesson.by_patient) == 0
    shuffled = np.random.default_rng(0).permutation(lesson.coins)
    unwarned = estimators.certify(lesson.nearest, lesson.visits, shuffled).certificate
    assert unwarned.value > unwarned.guessing_risk
    counted = lesson.patient[lesson.by_patient.split.bound_rows]
    assert len(set(counted)) == len(counted) == lesson.by_patient.certificate.n
    lesson.says("Each of the other {:d} gives the bound one visit", len(counted))


def own_data(lesson):
    lesson.says("we use {:d} wines", len(lesson.my_y))
    assert np.array_equal(lesson.my_x, lesson.load_wine().data)
    assert lesson.on_noise.value > lesson.on_noise.guessing_risk
    assert lesson.mine.certificate.value < lesson.mine.certificate.guessing_risk
    rng = np.random.default_rng(0)
    noise, coins = rng.normal(size=(200, 2000)), rng.integers(2, size=200)
    inside = estimators.certify(make_pipeline(SelectKBest(k=99), GaussianNB()), noise, coins)
    before = estimators.certify(GaussianNB(), SelectKBest(k=99).fit_transform(noise, coins), coins)
    assert before.certificate.value < before.certificate.guessing_risk <= 0.5
    assert inside.certificate.value > 0.5


def other_tables(lesson):
    """The cells of "Your turn", changed only as their comments say, on tables unlike the wines."""
    path = Path(__file__).parents[2] / "notebooks" / "14_your_own_certificate.ipynb"
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    template = "\n".join(source for source in cells if "my_pipeline(" in source)
    rng = np.random.default_rng(0)
    weight = rng.normal(70, 10, 240)
    clinic = pd.DataFrame(
        {
            "weight": np.where(rng.random(240) < 0.05, np.nan, weight),
            "age": rng.uniform(20, 80, 240),
            "ward": rng.choice(["east", "west", None], 240),
            "Outcome": np.where(weight > 70, "sick", "well"),
        }
    )
    visits = clinic.assign(patient=[f"p{k // 2}" for k in range(240)], seen="2024-03-01")
    spreadsheet = "\ufeffClinic, März;;;\r\n;;;\r\n" + clinic.to_csv(
        sep=";", decimal=",", index=False, lineterminator="\r\n"
    )
    from_file, copied = "datasets.read_table(file", clinic.to_csv(sep="\t", index=False)
    for text, reading, groups, n in [
        (spreadsheet, from_file, "None", 120),
        (visits.to_csv(index=False), from_file, 'my_x.pop("patient")', 60),
        ("", f"read_pasted(r'''\n{copied}'''", "None", 120),
    ]:
        with TemporaryDirectory() as folder:
            names = {**vars(lesson), "file": Path(folder, "clinic.csv")}
            names["file"].write_bytes(text.encode())
            source = template.replace(
                'read_pasted(wines, label="target"', f'{reading}, label="outcome"'
            )
            source = source.replace("columns=[]", f"columns={['seen'] * ('seen' in text)}")
            exec(source.replace("my_groups = None", f"my_groups = {groups}"), names)
        assert np.allclose(names["my_x"]["weight"], clinic["weight"], equal_nan=True)
        assert names["mine"].certificate.n == n
        assert names["mine"].certificate.value < 0.3
        assert names["on_noise"].value > names["on_noise"].guessing_risk


def models(lesson):
    lesson.says("the errors above {:.0f} go", lesson.capped.max_loss)
    assert lesson.capped.value < lesson.capped.guessing_risk
    for result in (lesson.network, lesson.head):
        wrong = result.predict(lesson.digits.x_test, rng=0) != lesson.digits.y_test
        assert wrong.mean() < result.certificate.value < result.certificate.guessing_risk / 2
    assert "you declared, the backbone saw none" in lesson.head.certificate.assumptions[1]


def write_up(lesson):
    made = lesson.mine.certificate
    assert Certificate.from_json(json.dumps(lesson.record)) == made
    with pytest.raises(ValueError, match="too low"):
        Certificate.from_json(json.dumps(lesson.files["first"]))
    assert Certificate.from_json(json.dumps(lesson.files["second"])).value < made.value
    assert lesson.again.certificate == lesson.network.certificate
    kept = pickle.loads(pickle.dumps(lesson.mine))
    assert np.array_equal(kept.predict(lesson.my_x), lesson.mine.predict(lesson.my_x))


def exercises(lesson):
    lesson.says("so {:.3f} overall", 0.7 * 0.01 + 0.3 * 0.05)
    claimed = bounds.seeger(emp_risk=0.022, kl=4, n=6000, delta=0.05)
    lesson.says("gives {:.3f}", claimed, up=True)
    assert claimed < 0.05
    unpaid = bounds.seeger(emp_risk=0.08, kl=6, n=400, delta=0.05)
    lesson.says("Seeger's bound is {:.3f}", unpaid, up=True)
    malignant = int((lesson.y == "malignant").sum())
    missed = 0.1 / (1 - bounds.hold_out(errors=569 - malignant, n=569, delta=0.01))
    lesson.says("{:d} malignant rows in 569", malignant)
    lesson.says("a further 0.01, it is {:.3f}", missed, up=True)
    assert 0.3 < missed < 1 / 3
