"""A core fits one sitting, by a rule of thumb, and leads on. No learner has been timed."""

import itertools
import re

import nbformat
import pytest

from pacbayes_teach.cli.folder import lessons

WORDS_A_MINUTE, FOR_CONTROLS, FOR_AN_EXERCISE = 70, 4, 7
HELP = re.compile(
    r"<details><summary>(Hint|Solution).*?</details>|^\*\*Sources\.\*\*.*", re.S | re.M
)


def minutes(cells):
    """For the prose, proofs and unfolded code, each explorer or panel, and each exercise."""
    read = [c.source for c in cells if "hide-input" not in c.metadata.get("tags", [])]
    words = sum(len(re.findall(r"\S*\w\S*", HELP.sub("", source))) for source in read)
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    controls = code.count("Explorer(") + code.count("LivePanel(")
    return (
        words / WORDS_A_MINUTE + FOR_CONTROLS * controls + FOR_AN_EXERCISE * code.count('check("')
    )


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_the_core_takes_what_it_says_and_at_most_90_minutes(path):
    cells = nbformat.read(path, as_version=4).cells
    further = [k for k, cell in enumerate(cells) if cell.source.startswith("## Going further")]
    core = cells[: min(further, default=None)]
    stated = int(re.search(r"Time: about (\d+) minutes", "".join(c.source for c in core))[1])
    assert stated - 15 <= minutes(core) <= stated <= 90


@pytest.mark.parametrize(
    ("path", "following"), list(itertools.pairwise(lessons())), ids=lambda path: path.stem
)
def test_the_recap_leads_to_the_next_lesson(path, following):
    """A live lesson has no list of files beside it."""
    text = "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    assert f"]({following.name})" in text.partition("## Recap")[2].partition("## Going further")[0]
