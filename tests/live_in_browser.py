"""The live lessons, in Chromium. `make live-check` runs this file, and `make test` does not."""

import gzip
import json
import os
import re
import shutil
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

import in_kernel
from jupyter_lite import in_the_kernel, new_browser, serving, wait_until_ready
from pacbayes_teach.builder.running import run
from pacbayes_teach.homework.assignment import load
from pacbayes_teach.homework.handout import notebook
from test_homework import Course, new
from tools.deck import PATIENCE
from tools.website import ROOT, links, live
from tools.website.bytecode import precompile

LESSONS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))
FIRST = LESSONS[0]
NOTEBOOK = "jupyterapp.shell.currentWidget.context.model.toJSON()"
STORED = """async path => {
    const {content} = await jupyterapp.serviceManager.contents.get(path, {content: true});
    return JSON.stringify(content.cells.map(cell => cell.source));
}"""
# An integer of 32 bits would overflow at the ends of the sliders, and say nothing.
READOUTS_AT_THE_CORNERS = """
def readouts():
    import itertools
    from pacbayes_teach.builder import explorers

    for name, explorer in sorted(explorers.find(globals(), Explorer).items()):
        ends = {key: (stops[0], stops[-1]) for key, stops in explorers.stops(explorer).items()}
        for corner in itertools.product(*ends.values()):
            explorer.set(**dict(zip(ends, corner)))
            print(name, corner, explorer.error, repr(explorer.readout))

readouts()
"""
expect.set_options(timeout=PATIENCE / 3)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture
def page(site, tmp_path, request):
    """A tab, which fails the test if it asks another host for anything.

    One learner takes all the lessons, with a warm cache. Each other test has a new learner.
    """
    home = site.folder.parent if "lesson" in request.fixturenames else tmp_path
    with sync_playwright() as playwright:
        browser, asked = new_browser(playwright, home / "profile", has_touch=True), []
        browser.on("request", lambda sent: asked.append(sent.url))
        yield browser.new_page()
        browser.close()
    own = (site.address.partition("/some")[0], "attachment:", "blob:", "data:")
    assert [address for address in asked if not address.startswith(own)] == []


def test_no_page_of_a_site_that_serves_pyodide_loads_from_another_host(site):
    assert [fault for fault in links.faults(site.folder) if "another host" in fault] == []


def open_lesson(page, site, lesson):
    page.goto(site.link(lesson))
    wait_until_ready(page)


def printed(cells):
    """The text of every output but a widget's. A still's caption holds its readout."""
    lines = []
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        data = output.get("data", {})
        text = output.get("text") or output.get("evalue") or data.get("text/plain")
        lines += (text or data.get("text/html", "").partition("<style")[0]).splitlines()
    return lines


def first_slider(page):
    explorer = page.locator(".pacbayes-explorer:has(.noUi-handle)").first
    row = explorer.locator(".widget-hbox:has(> .widget-hslider)").first
    row.evaluate("row => row.scrollIntoView({block: 'center'})")
    expect(row).to_be_in_viewport()
    return explorer.locator("img"), row.locator(".noUi-handle"), row.get_by_role("textbox")


def expect_a_move(page, move):
    picture, handle, box = first_slider(page)
    source, value = picture.get_attribute("src"), box.input_value()
    move(handle)
    expect(box).not_to_have_value(value)
    expect(picture).not_to_have_attribute("src", source)
    expect(picture).to_be_visible()


def drag(handle):
    to_the_right = float(handle.get_attribute("aria-valuenow")) == 0
    track = handle.locator("xpath=../..")
    end = track.bounding_box()["width"] - 1 if to_the_right else 1
    handle.drag_to(track, target_position={"x": end, "y": 1})


def start_stop_and_reset(page, panel):
    def press(name):
        panel.get_by_role("button", name=name, exact=True).click()

    picture, downloads = panel.locator("img"), []
    page.on("download", lambda download: downloads.append(download))
    blank = picture.get_attribute("src")
    press("Start")
    expect(panel).to_contain_text("Running on")
    press("Stop")
    expect(panel).to_contain_text("Stopped on")
    expect(picture).not_to_have_attribute("src", blank)
    stopped = panel.inner_text()
    page.wait_for_timeout(500)
    assert panel.inner_text() == stopped
    press("Start")
    expect(panel).to_contain_text("Finished on")
    page.wait_for_function(f"JSON.stringify({NOTEBOOK}).includes('Finished on')")
    assert "figures/latest" not in json.dumps(page.evaluate(NOTEBOOK))  # the page has no such file
    press("Reset")
    expect(panel).to_contain_text("Press Start")
    assert downloads == []


def type_into(page, words, source):
    """Replace the code of the cell that has these words, and run it."""
    cells = page.evaluate(NOTEBOOK)["cells"]
    place = next(
        k for k, c in enumerate(cells) if c["cell_type"] == "code" and words in c["source"]
    )
    cell = page.locator(".jp-Notebook .jp-Cell").nth(place)
    cell.scroll_into_view_if_needed()
    cell.locator(".cm-content").click()
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(source)
    page.keyboard.press("Control+Enter")
    return cell


def wait_until_stored(page, lesson, words):
    for _ in range(PATIENCE // 200):
        if words in page.evaluate(STORED, lesson):
            return
        page.wait_for_timeout(200)
    pytest.fail(f"{words!r} was not saved")


def fetched(page, act):
    with page.expect_download() as download:
        act()
    return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.mark.parametrize("lesson", LESSONS)
def test_run_move_a_slider_check_an_answer_and_reload(page, site, lesson, tmp_path):
    page.goto(site.link(lesson))
    copy = nbformat.read(site.folder / "files" / lesson, as_version=4)
    copy.cells.append(nbformat.v4.new_code_cell(READOUTS_AT_THE_CORNERS))
    copy.metadata.kernelspec.name = "python3"
    *on_the_desktop, corners = run(copy, tmp_path, sweep=False).cells
    wait_until_ready(page)
    cells = page.evaluate(NOTEBOOK)["cells"]
    code = "".join(cell["source"] for cell in cells if cell["cell_type"] == "code")
    panels = page.locator(".pacbayes-explorer:has(.widget-hprogress)")
    expect(panels).to_have_count(code.count("LivePanel("))
    expect(page.locator(".pacbayes-explorer")).to_have_count(
        code.count("Explorer(") + panels.count()
    )
    expect_a_move(page, drag)
    for panel in panels.all():
        start_stop_and_reset(page, panel)
    in_the_browser = in_the_kernel(page, READOUTS_AT_THE_CORNERS).splitlines()

    exercises = [
        (name, f"# mine\n{in_kernel.solution(below)}", f'check("{name}", {argument})')
        for name, argument, below in in_kernel.exercises(ROOT / "notebooks" / lesson)
    ]
    name, solution, check = exercises[0]
    expect(type_into(page, check, f"{solution}\n{check}")).to_contain_text("Correct.")
    for name, solution, check in exercises[1:]:
        assert in_the_kernel(page, f"{solution}\nprint(bool({check}))").endswith("True\n"), name

    wait_until_stored(page, lesson, "# mine")
    page.reload()
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
    assert any(cell["source"].startswith("# mine") for cell in page.evaluate(NOTEBOOK)["cells"])
    assert printed(cells) + in_the_browser == printed([*on_the_desktop, corners])


def test_the_reference_values_and_safe_rounding_hold_in_pyodide(page, site):
    names = ["reference_values", "divergences", "bounds", "concentration", "extremes"]
    tests = [f"test_{name}.py" for name in names]
    files = {
        name: (ROOT / "tests" / name).read_bytes() for name in [*tests, "reference_values.json"]
    }
    for package in ("pytest", "pluggy", "iniconfig", "mpmath"):
        files |= live.installed(package)
    (site.folder / "tests.zip").write_bytes(live.zipped(files))
    open_lesson(page, site, FIRST)
    options = ["-q", "--tb=short", "--capture=sys", "-Werror::RuntimeWarning"]
    options += ["-pno:faulthandler", "-pno:cacheprovider"]
    report = in_the_kernel(
        page,
        "from pyodide.http import pyfetch\n"
        f"await (await pyfetch('{site.address}tests.zip')).unpack_archive()\n"
        "import pytest\n"
        f"print('bits', np.iinfo(np.int_).bits, 'status', int(pytest.main({options + tests})))",
    )
    print(report)
    assert report.endswith("bits 32 status 0\n")
    assert "skipped" not in report


def test_keys_touch_an_edited_formula_and_saving_a_view(page, site):
    open_lesson(page, site, FIRST)

    def tab_and_press(handle):
        first_slider(page)[2].focus()
        page.keyboard.press("Tab")
        expect(handle).to_be_focused()
        page.keyboard.press("ArrowDown")  # which would also go to the notebook's next cell
        expect(handle).to_be_focused()
        expect(handle).to_have_attribute("aria-label", re.compile(r"\w"))

    def swipe(handle):
        place, screen = handle.bounding_box(), page.context.new_cdp_session(page)
        for kind, shift in [("Start", 5), ("Move", 30), ("Move", 60), ("End", None)]:
            points = [{"x": place["x"] + shift, "y": place["y"] + 5}] if shift else []
            screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})

    expect_a_move(page, tab_and_press)
    expect_a_move(page, lambda handle: page.keyboard.press("ArrowLeft"))
    page.set_viewport_size({"width": 390, "height": 800})
    expect_a_move(page, swipe)

    menu = page.locator(".pacbayes-save select").first
    for kind, start in [("PDF", b"%PDF"), ("SVG", b"<?xml"), ("PNG", b"\x89PNG")]:
        name, content = fetched(page, lambda kind=kind: menu.select_option(label=kind))
        assert content.startswith(start)
        expect(page.locator(".pacbayes-saved").first).to_have_text(f"Saved as {name}")

    mine = "def line(ax, a):\n    ax.plot([0, a])\n    return f'twice is {2 * a}'\n"
    mine += "mine = Explorer(line, a=Slider('a', 0, 9, start=4))\nmine"
    expect(type_into(page, "check(", mine)).to_contain_text("twice is 8")
    assert fetched(page, lambda: in_the_kernel(page, "mine.save('a.svg')"))[0] == "a.svg"
    expect(type_into(page, "twice", "import torch")).to_contain_text("does not run in a browser")


def test_what_the_start_postponed_works_when_a_learner_wants_it(page, site):
    open_lesson(page, site, FIRST)
    for code, expected in [
        ("import scipy.linalg; print(scipy.linalg.solve([[2, 0], [0, 4]], [2, 8]))", "[1. 2.]"),
        ("from numpy.polynomial import Polynomial; print(Polynomial([1, 2])(3))", "7.0"),
        ("import scipy; print(type(np.testing), type(scipy.linalg))", "<class 'module'> " * 2),
        ("help(Explorer)", "Sliders around an ordinary matplotlib function"),
        ("import inspect; print(inspect.getsource(np.flip))", "def flip(m, axis=None):"),
        ("import scipy.sparse; print(scipy.sparse.eye(3).tocsr().sum())", "3.0"),
        ("import matplotlib.dates as d; print(d.num2date(0, 'UTC'))", "1970-01-01 00:00:00+00:00"),
        ("import pandas as pd; print(pd.Timestamp(0, tz='Asia/Tokyo'))", "09:00:00+09:00"),
        ("import wcwidth; print('width', wcwidth.wcswidth('kl'))", "width 2"),
        ("%pip install -q numpy\nimport piplite; print(piplite.piplite._PIPLITE_URLS)", "all.json"),
    ]:
        assert expected.strip() in in_the_kernel(page, code)
    expect(type_into(page, "check(", "Slider('a', 9, 0, start=1)")).to_contain_text("raise Value")
    expect(type_into(page, "Slider('a'", "np.linspace(0, 1, -1)")).to_contain_text("raise Value")


def test_published_bytecode_is_used_unless_its_source_has_changed(page, site):
    """The bytecode is marked, so that Python can say which of the two it ran."""
    bytecode, library = site.folder / f"bytecode-{live.PYODIDE}.bin", site.folder / "library.zip"
    originals = {file: file.read_bytes() for file in (bytecode, library)}
    marked = gzip.decompress(originals[bytecode]).replace(b"Sliders around", b"Cached, around")
    marked = marked.replace(b"Reverse the order of", b"Cached: the order of")
    with zipfile.ZipFile(library) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files["pacbayes_teach/ui/explorer.py"] += b"# a new edition"
    try:
        bytecode.write_bytes(gzip.compress(marked, 1))
        library.write_bytes(live.zipped(files))
        open_lesson(page, site, FIRST)
        said = in_the_kernel(page, "print(np.flip.__doc__.split()[0], Explorer.__doc__.split()[0])")
        assert said == "Cached: Sliders\n"
    finally:
        for file, content in originals.items():
            file.write_bytes(content)


def test_a_lesson_runs_when_no_bytecode_arrives(page, site):
    page.context.route("**/*.bin", lambda request: request.fulfill(body="not gzip"))
    open_lesson(page, site, FIRST)
    expect_a_move(page, drag)


def test_precompiling_with_pyodide_out_of_reach_says_so(site, tmp_path):
    shutil.copy(site.folder / "python.js", tmp_path)
    (tmp_path / "python.json").write_text(json.dumps({"address": "absent/", "wanted": []}))
    with pytest.raises(SystemExit, match=r"did not start.*pyodide-lock.json could not be fetched"):
        precompile(tmp_path)


def test_publishing_again_changes_only_a_lesson_that_was_not_edited(page, site):
    def publish(words):
        notebook = json.loads(original)
        notebook["cells"][0]["source"] = f"# {words}"
        file.write_text(json.dumps(notebook))
        os.utime(file, (later := file.stat().st_mtime + 10, later))
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")

    file, title = site.folder / "files" / FIRST, page.locator(".jp-Cell h1")
    original = file.read_bytes()
    try:
        open_lesson(page, site, FIRST)
        expect(page.get_by_text("kept in this browser")).to_be_in_viewport()
        publish("Second edition")
        open_lesson(page, site, FIRST)
        expect(title).to_contain_text("Second edition")
        type_into(page, "check(", "print(111 * 3)")
        wait_until_stored(page, FIRST, "111 * 3")
        publish("Third edition")
        open_lesson(page, site, FIRST)
        expect(title).to_contain_text("Second edition")
        expect_a_move(page, drag)

        name, content = fetched(page, page.get_by_role("button", name="Download my work").click)
        assert name == FIRST
        assert "333" in printed(nbformat.reads(content.decode(), as_version=4).cells)

        asked = []
        page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
        page.get_by_role("button", name="Start again").click()
        expect(title).to_contain_text("Third edition")
        assert "111 * 3" in page.evaluate(STORED, re.search(r"\S+\.ipynb", asked[0])[0])
    finally:
        file.write_bytes(original)


@pytest.mark.parametrize(
    "lost", ["pyodide/pyodide.asm.wasm", "pyodide/scipy*", "pyodide/openblas*"]
)
def test_a_failure_to_load_gives_a_plain_message(page, site, lost):
    (file,) = site.folder.glob(lost)
    aside = file.rename(file.with_name("lost"))
    try:
        page.goto(site.link(FIRST))
        expect(page.locator("#lesson-bar")).to_contain_text("Python did not start")
        expect(page.locator("#lesson-bar progress")).to_be_hidden()
        expect(page.locator(".jp-RenderedImage img").first).to_be_attached()
    finally:
        aside.rename(file)


def test_links_lead_to_a_cell_to_another_lesson_and_to_the_docs(page, site):
    cells = nbformat.read(site.folder / "files" / LESSONS[13], as_version=4).cells
    place = max(k for k, cell in enumerate(cells) if cell.get("attachments"))
    page.context.route("**/python.json", lambda request: request.abort())  # none is needed
    page.on("dialog", lambda dialog: pytest.fail("there is no unsaved work to warn of"))
    page.goto(site.link(LESSONS[6]))
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")  # as an edit would
    page.goto(f"{site.link(LESSONS[13])}&cell={cells[place].id}")
    cell = page.locator(".jp-Notebook .jp-Cell").nth(place)
    expect(cell.locator("img")).to_be_in_viewport()
    for link, address in [
        (cell.get_by_role("link", name="GPU"), "**/course/docs/browser.html#cells-that-need-torch"),
        (page.locator(f".jp-Cell a[href*='{LESSONS[1]}']").first, site.link(LESSONS[1])),
        (page.get_by_role("link", name="06", exact=True).first, site.link(LESSONS[6])),
    ]:
        with page.context.expect_page() as opened:
            link.click()
        opened.value.wait_for_url(address, wait_until="commit")
        opened.value.close()
    page.reload()


def test_a_reader_keeps_their_place_as_the_lesson_runs_and_a_jump_lands_true(page, site):
    lesson = LESSONS[6]
    stored = nbformat.read(site.folder / "files" / lesson, as_version=4).cells
    place = next(k for k, cell in enumerate(stored) if cell.source.startswith("## 4"))
    page.goto(f"{site.link(lesson)}&cell={stored[place].id}")
    cells = page.locator(".jp-Notebook .jp-Cell")
    heading = cells.nth(place).locator("h2")
    expect(heading).to_be_in_viewport()
    page.wait_for_timeout(1000)
    before = heading.bounding_box()["y"]
    wait_until_ready(page)
    page.wait_for_timeout(1000)
    assert heading.bounding_box()["y"] == pytest.approx(before, abs=5)
    expect(page.locator(".jp-Cell.jp-mod-selected")).to_have_text([cells.nth(place).text_content()])

    drift = """async cell => {
        cell.scrollIntoView({block: "end"});
        const top = cell.getBoundingClientRect().top;
        await new Promise(later => setTimeout(later, 300));
        return cell.getBoundingClientRect().top - top;
    }"""
    drifts = [cell.evaluate(drift) for cell in cells.all()[::7]]
    assert max(map(abs, drifts)) < 5


def test_homework_is_uploaded_answered_downloaded_and_marked(page, site, tmp_path):
    assert new(tmp_path / "week", "--lessons", "01", "05") == 0
    page.goto(f"{site.address}tree/index.html")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    chooser.value.set_files(tmp_path / "week" / "homework.ipynb")
    with page.context.expect_page() as opened:
        page.get_by_text("homework.ipynb").dblclick()
    wait_until_ready(page := opened.value)

    key = notebook(load(tmp_path / "week"), "0042")  # with the desktop's numbers
    sources = [cell.source for cell in key.cells if cell.cell_type == "code"]
    fill = """sources => jupyterapp.shell.currentWidget.content.widgets
        .filter(cell => cell.model.type === "code")
        .forEach((cell, place) => cell.model.sharedModel.setSource(sources[place]))"""
    page.evaluate(fill, sources)
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    expect(page.get_by_text("To be handed in for the ID 0042")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my work").click()
    course, work = Course(tmp_path / "week"), download.value.path().read_text(encoding="utf-8")
    assert course.mark({"homework.ipynb": work}, "id\n0042") == {"0042": "441111"}
    assert "Nothing." in course.text()
