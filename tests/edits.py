"""Edit each of a lesson's formulas as a learner would. docs/authoring.md says what must hold.

The lesson runs once, and its variables are noted after each cell. An edit then runs only the cells
that it can reach, and the others' results are put back from those notes.
"""

import ast
import builtins
import copy
import functools
import itertools
import runpy
import subprocess
import sys
import textwrap
import traceback
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

from pacbayes_teach.builder import folding, notebook, slides
from pacbayes_teach.ui import Choice, Explorer, LivePanel

#: Arguments for which a bound charges. A learner will ask what happens if it does not.
CHARGES = {
    "bits",
    "chi2",
    "delta",
    "epsilon",
    "kept",
    "kl",
    "log_xi",
    "posterior",
    "price",
    "share",
}


def faults(source, claims):
    """What is wrong, a line for each. A lesson needs a process of its own."""
    done = subprocess.run([sys.executable, __file__, source, claims], capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode().splitlines()


def formulas(cells):
    """Each function or method that a learner sees outside the exercises: its cell and its node."""
    for place, cell in enumerate(cells):
        if not folding.is_folded(cell) and 'check("' not in cell.source:
            for top in ast.parse(cell.source).body:
                owner, nodes = (
                    (f"{top.name}.", top.body) if type(top) is ast.ClassDef else ("", [top])
                )
                for node in nodes:
                    if isinstance(node, ast.FunctionDef) and not node.name.startswith("__"):
                        yield owner + node.name, place, node


def edited(source, node, edit):
    lines = source.splitlines(keepends=True)
    span = slice(node.lineno - 1, node.end_lineno)
    text = "".join(lines[span])
    lines[span] = [text.replace(*edit, 1) if edit else f"{' ' * node.col_offset}@_shrunk\n{text}"]
    return "".join(lines)


def unpaid(source, node):
    """Each charge, and the source with a 0 for the largest term that is its only use."""
    arguments, seen = {argument.arg for argument in node.args.args}, set()
    lines, before = source.splitlines(), names_in(ast.unparse(node)) & arguments
    for k, term in enumerate(ast.walk(node)):
        if isinstance(term, ast.BinOp) and isinstance(term.op, ast.Add):
            for side in ("left", "right"):
                changed = copy.deepcopy(node)
                setattr(list(ast.walk(changed))[k], side, ast.Constant(0))
                text = ast.unparse(changed)
                lost = frozenset(before - names_in(text))
                if lost and lost <= CHARGES and lost not in seen:
                    seen.add(lost)
                    text = textwrap.indent(text, " " * node.col_offset)
                    whole = [*lines[: node.lineno - 1], text, *lines[node.end_lineno :]]
                    yield " and ".join(sorted(lost)), "\n".join(whole)


class Shrunk:
    """The edit that needs no declaring: nine tenths of each real number that is returned."""

    def __init__(self):
        self.called = self.changed = False

    def __call__(self, function):
        @functools.wraps(function)
        def shrunk(*args, **kwargs):
            self.called = True
            return self.shrink(function(*args, **kwargs))

        return shrunk

    def shrink(self, value):
        if type(value) is dict:
            return {key: self.shrink(part) for key, part in value.items()}
        if type(value) in (tuple, list):
            return type(value)(map(self.shrink, value))
        if "float" in str(getattr(value, "dtype", type(value))):
            self.changed = True
            return 0.9 * value
        return value


def names_in(source):
    return {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}


def views(shown):
    """An explorer at each option of its menus, or a live panel just after Start."""
    if isinstance(shown, LivePanel):
        records = list(itertools.islice(shown._train(**shown.values), 4))
        yield shown._picture.frame({"records": records}).png
    elif isinstance(shown, Explorer):
        start = dict(shown.values)
        menus = [(name, c) for name, c in shown.controls.items() if type(c) is Choice]
        for move in [{}, *({name: o} for name, c in menus for o in c.options if o != c.start)]:
            if move:
                shown.set(**{**start, **move})
            if shown.error is not None:
                raise shown.error
            yield shown.png


class Lesson:
    def __init__(self, sources):
        self.sources, self.variables = sources, {"__name__": "__main__"}
        self.before, self.pictures = [dict(self.variables)], []
        for source in sources:
            self.pictures.append(self.run(source))
            self.before.append(dict(self.variables))

    def run(self, source):
        """Run a cell, and return the pictures that it shows."""
        tree, self.latest = ast.parse(source), source.splitlines()[0]
        last = tree.body.pop().value if tree.body and type(tree.body[-1]) is ast.Expr else None
        with capture_output() as captured:
            exec(compile(tree, "<lesson>", "exec"), self.variables)
            shown = last and eval(compile(ast.Expression(last), "<lesson>", "eval"), self.variables)
            live = list(views(shown))
        return live + [out.data["image/png"] for out in captured.outputs if "image/png" in out.data]

    def raised(self, error):
        frames = traceback.extract_tb(error.__traceback__)
        where = " in ".join(f.name for f in reversed(frames) if f.filename == "<lesson>")
        return f"an edit raises {error!r}, in {where}, of the cell: {self.latest}"

    def go_to(self, place):
        self.variables.clear()
        self.variables.update(self.before[place])

    def run_all(self, name, place, source):
        """Run All, with this source in the cell at `place`, which defines `name`."""
        self.go_to(place)
        reached = {name.partition(".")[0]}
        for k, text in enumerate([source, *self.sources[place + 1 :]], place):
            if k == place or names_in(text) & reached:
                before = dict(self.variables)
                self.run(text)
                changed = rebound(before, self.variables).keys()
                for statement in ast.parse(text).body:
                    if (names := names_in(ast.unparse(statement))) & reached:
                        reached |= {*names, getattr(statement, "name", None)} & changed
            else:
                self.variables.update(rebound(self.before[k], self.before[k + 1]))

    def redraw(self, place, source, picture):
        """Having read down to the cell `picture`, run this source, and then only that cell."""
        self.go_to(max(place, picture) + 1)
        first = self.run(source)
        return first if picture == place else self.run(self.sources[picture])


def rebound(before, after):
    return {name: v for name, v in after.items() if name not in before or before[name] is not v}


def check(cells, declared, edits):
    found, sources = list(formulas(cells)), [cell.source for cell in cells]
    names = {name for name, _, _ in found}
    drawn_in = {
        drawing: [
            k for k, s in enumerate(sources) if slides.FIGURE.search(s) and drawing in names_in(s)
        ]
        for drawings in declared.values()
        for drawing in drawings
    }
    mistakes = [f"{name}: FORMULAS must list its pictures" for name in names - set(declared)]
    mistakes += [f"{name}: no visible cell defines it" for name in {*declared, *edits} - names]
    mistakes += [f"{name}: no cell shows it" for name, places in drawn_in.items() if not places]
    if mistakes:
        yield from sorted(mistakes)
        return
    lesson = Lesson(sources)
    for name, place, node in found:
        for charge, source in unpaid(sources[place], node):
            try:
                lesson.run_all(name, place, source)
            except Exception as error:
                yield f"{name}: without {charge}, {lesson.raised(error)}"
        source = edited(sources[place], node, edits.get(name))
        shrunk = builtins._shrunk = Shrunk()
        try:
            lesson.run_all(name, place, source)
            if source == sources[place] or (shrunk.called and not shrunk.changed):
                yield f"{name}: the edit changes nothing, so give another in EDITS"
                continue
            for drawing in declared[name]:
                picture = next((k for k in drawn_in[drawing] if k >= place), drawn_in[drawing][0])
                if lesson.redraw(place, source, picture) == lesson.pictures[picture]:
                    yield f"{name}: running its cell and then {drawing}'s does not move the picture"
                elif lesson.redraw(place, sources[place], picture) != lesson.pictures[picture]:
                    yield f"{name}: undoing the edit does not bring back {drawing}'s picture"
        except Exception as error:
            yield f"{name}: {lesson.raised(error)}"


if __name__ == "__main__":
    InteractiveShell.instance()  # stills are displayed through it
    sys.stdout.reconfigure(encoding="utf-8")
    code = [cell for cell in notebook.read(Path(sys.argv[1])).cells if cell.cell_type == "code"]
    claims = runpy.run_path(sys.argv[2])
    for fault in check(code, claims.get("FORMULAS", {}), claims.get("EDITS", {})):
        print(fault)
