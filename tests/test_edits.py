"""The check that edits formulas passes a sound lesson, and names each fault of others."""

import pytest

import edits
from small_lessons import code, drawing, explorer, folded, write


@pytest.fixture
def faults(tmp_path):
    def of(*blocks, **declared):
        (tmp_path / "claims.py").write_text("\n".join(f"{k} = {v}" for k, v in declared.items()))
        return edits.faults(write(tmp_path / "lesson.md", *blocks), tmp_path / "claims.py")

    return of


def formula(name, value="k / 2"):
    return code(f"def {name}(k):\n    return {value}")


def test_a_sound_lesson_passes(faults):
    menu = drawing("menu", "count(2) if k == 2 else k") + "Explorer(menu, k=Choice('k', [1, 2]))"
    train = """def train():
    yield SimpleNamespace(progress=1, device="cpu", height=Line().end(3)["y"])
"""
    live = train + drawing("live", "sum(r.height for r in records)", ", records")
    lesson = [
        formula("half"),
        formula("count", "k + 1"),
        code("class Line:\n    def end(self, k):\n        return {'y': half(k)}"),
        code("scale = 2"),
        explorer("moving", "scale * half(k)"),
        code("scale = None"),
        folded(drawing("fixed", "half(4)", "") + "still(fixed)"),
        folded(menu),
        folded(live + "LivePanel(train, live)"),
        code('def answer(k): ...\n\nif False: check("name", answer)'),
    ]
    declared = {"half": ["moving", "fixed", "live"], "count": ["menu"], "Line.end": ["live"]}
    assert faults(*lesson, FORMULAS=declared, EDITS={"count": ("+ 1", "+ 2")}) == []


def test_each_fault_is_named(faults):
    lesson = [
        *map(formula, ["asserted", "stale", "fragile", "mistyped", "noisy"]),
        formula("whole", "k + 1"),
        code("result = asserted(2)"),
        code("assert result == 1"),
        code("table = [stale(k) for k in range(6)]\nrng = np.random.default_rng(whole(0))"),
        explorer("from_a_table", "table[k]"),
        explorer("picky", "{1.5: k}[fragile(3)]"),
        explorer("random", "noisy(k) + rng.random()"),
    ]
    declared = {"asserted": [], "mistyped": [], "whole": [], "fragile": []}
    declared |= {"stale": ["from_a_table"], "noisy": ["random"]}
    found = faults(*lesson, FORMULAS=declared, EDITS={"mistyped": ("k / 3", "k")})
    assert [fault[:36] for fault in found] == [
        "asserted: an edit raises AssertionEr",
        "stale: running its cell and then fro",
        "fragile: an edit raises KeyError(1.3",
        "mistyped: the edit changes nothing, ",
        "noisy: undoing the edit does not bri",
        "whole: the edit changes nothing, so ",
    ]


def test_the_declaration_must_match_the_lesson(faults):
    assert faults(formula("new"), FORMULAS={"old": ["gone"]}) == [
        "gone: no cell shows it",
        "new: FORMULAS must list its pictures",
        "old: no visible cell defines it",
    ]


def test_a_picture_must_survive_a_deleted_charge(faults):
    lesson = [
        code("def bound(q, price):\n    return q + price / 10"),
        explorer("indexed", "bound(k, np.ones(2))[0]"),
    ]
    (fault,) = faults(*lesson, FORMULAS={"bound": ["indexed"]})
    assert fault.startswith("bound: without price, an edit raises")
