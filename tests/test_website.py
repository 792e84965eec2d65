"""The website's own tools. `make site-check` tests the pages that they build."""

import base64
import io

import nbformat
import pytest
from PIL import Image

from pacbayes_teach.ui._outputs import still_note
from tools.website.lessons import RUN_IT, adapt
from tools.website.links import faults


@pytest.mark.parametrize(
    ("markup", "complaint"),
    [
        ('<a href="../b%20c.html?q=1#there">, <a href="#">, <a href="https://example.org">', None),
        ('<a href="b%20c.html">', "broken link"),
        ('<img src="gone.png">', "broken link"),
        ('<a href="../../outside.html">', "broken link"),
        ('<a href="../b%20c.html#gone">', "no such anchor"),
        ('<a href="#there">', "no such anchor"),
        ('<script src="https://example.org/a.js"></script>', "another host"),
        ('<link href="//example.org/a.css">', "another host"),
    ],
)
def test_the_link_checker(markup, complaint, tmp_path):
    html = tmp_path / "html"
    (html / "folder").mkdir(parents=True)
    (tmp_path / "outside.html").touch()
    (html / "b c.html").write_text('<p id="there">')
    (html / "folder" / "a.html").write_text(markup)
    assert [complaint in fault for fault in faults(html)] == ([True] if complaint else [])


def lesson(alt):
    file, new = io.BytesIO(), nbformat.v4
    Image.new("RGB", (3, 2)).save(file, "png")
    picture = {"image/png": base64.b64encode(file.getvalue()).decode()}
    outputs = [
        new.new_output("display_data", picture, metadata={"image/png": {"alt": alt}}),
        new.new_output("display_data", {"text/html": still_note({}, {})}),
    ]
    cells = [new.new_markdown_cell("# Title"), new.new_code_cell("still(draw)", outputs=outputs)]
    return new.new_notebook(cells=cells)


def test_a_still_keeps_its_alt_text_and_its_caption_says_how_to_run_it(tmp_path):
    notebook = lesson('The "true" risk')
    adapt(notebook, "00", tmp_path)
    picture, caption = (output.data["text/html"] for output in notebook.cells[1].outputs)
    (file,) = tmp_path.iterdir()
    assert f'{file.name}" alt="The &quot;true&quot; risk" width="3" height="2"' in picture
    assert RUN_IT in caption
    assert "the cell" not in caption


def test_a_still_with_no_alt_text_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no alt text"):
        adapt(lesson(""), "00", tmp_path)
