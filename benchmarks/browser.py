"""Live lessons on localhost: the wait, the download, and a drag against the desktop's."""

import gzip
import json
import os
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Page, Playwright, sync_playwright

from benchmarks.report import Report
from tests.jupyter_lab import running_lab
from tests.jupyter_lite import new_browser, serving, wait_until_ready
from tools.course import NOTEBOOKS

LESSONS = ("00_start_here.ipynb", "05_classical_bounds.ipynb")
PROFILES = 3
#: What static hosts compress. Wheels and pictures are compressed already.
TEXT = {".css", ".html", ".ipynb", ".js", ".json", ".mjs", ".wasm"}
_SLIDER = ".pacbayes-explorer .noUi-handle"
_TIME_THE_NEXT_MOVE = """handle => {
    const picture = handle.closest(".pacbayes-explorer").querySelector("img");
    window.moved = new Promise(done => addEventListener("mousemove", ({timeStamp}) => {
        picture.addEventListener("load", () => done(performance.now() - timeStamp), {once: true});
    }, {once: true, capture: true}));
}"""


def drag(page: Page) -> float:
    """Median milliseconds from a move of the mouse, on the first slider, to the new picture."""
    handle = page.locator(_SLIDER).first
    handle.evaluate("handle => handle.scrollIntoView({block: 'center'})")
    page.wait_for_timeout(2000)
    track = handle.locator("xpath=../..").bounding_box()
    handle.hover()
    page.mouse.down()
    page.mouse.move(track["x"], track["y"])
    times = []
    for share in [0.9, 0.3, 0.7, 0.1, 0.5] * 5:
        page.wait_for_timeout(100)
        handle.evaluate(_TIME_THE_NEXT_MOVE)
        page.mouse.move(track["x"] + share * track["width"], track["y"])
        times.append(page.evaluate("window.moved"))
    page.mouse.up()
    return median(times[5:])


def first_slider(page: Page, link: str) -> float:
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(link)
    # A locator looks only twice a second.
    page.wait_for_function(f"document.querySelector('{_SLIDER}')", polling=50)
    seconds = time.perf_counter() - start
    wait_until_ready(page)
    page.wait_for_timeout(3000)  # in which the bytecode is stored
    return seconds


def with_no_bytecode(playwright: Playwright, profile: Path, link: str, settings: Path) -> float:
    """A first visit to a site that was not precompiled."""
    published = settings.read_bytes()
    settings.write_text(json.dumps(json.loads(published) | {"precompiled": False}))
    with new_browser(playwright, profile) as browser:
        seconds = first_slider(browser.new_page(), link)
    settings.write_bytes(published)
    return seconds


def on_the_desktop(page: Page, home: Path, lesson: str) -> float:
    (home / "course").mkdir(parents=True)
    shutil.copy(NOTEBOOKS / lesson, home / "course")
    with running_lab(home, home / "course") as address:
        page.goto(address.replace(LESSONS[0], lesson))
        page.get_by_text("| Idle").wait_for()
        page.get_by_role("menuitem", name="Run", exact=True).click()
        page.locator('.lm-Menu-item[data-command="runmenu:run-all"]').click()
        page.locator(_SLIDER).first.wait_for(state="attached")
        page.locator(".jp-InputPrompt", has_text="*").last.wait_for(state="detached")
        return drag(page)


def run(report: Report) -> None:
    if not os.environ.get("PYODIDE"):
        print(report.judged("browser", "\nThe part 'browser' needs PYODIDE=FOLDER", met=False))
        return
    rows = []
    with tempfile.TemporaryDirectory() as name, serving(Path(name)) as site, sync_playwright() as p:
        for lesson in LESSONS:
            visits = []
            for profile in range(PROFILES):
                with new_browser(p, Path(name, lesson, str(profile))) as browser:
                    page = browser.new_page()
                    site.sent.clear()
                    cold = first_slider(page, site.link(lesson))
                    files = [(file.suffix, file.read_bytes()) for file in site.sent]
                    visits.append((cold, first_slider(page, site.link(lesson))))
                    if not profile:
                        ours, theirs = drag(page), on_the_desktop(page, Path(name, lesson), lesson)
            cold, warm = map(median, zip(*visits, strict=True))
            plain = with_no_bytecode(
                p, Path(name, lesson, "plain"), site.link(lesson), site.folder / "python.json"
            )
            raw = sum(len(data) for _, data in files) / 1e6
            sent = sum(len(gzip.compress(d, 6) if kind in TEXT else d) for kind, d in files) / 1e6
            cells = {
                "cold": (f"{cold:.1f}", cold <= 15),
                "warm": (f"{warm:.1f}", warm <= 8),
                "drag": (f"{ours:.0f} / {theirs:.0f} = {ours / theirs:.1f}×", ours <= 2 * theirs),
                "download": (f"{sent:.1f}", sent <= 50),
            }
            judged = [report.judged(f"{lesson[:2]} {what}", *cell) for what, cell in cells.items()]
            rows.append([lesson[:2], *judged, f"{raw:.1f}", f"{plain:.1f}"])
    header = ["Lesson", "First slider, cold, s (target 15)", "Warm, s (8)"]
    header += ["Drag, ms, browser / desktop (2×)", "MB with gzip (50)", "MB without"]
    report.table([*header, "Cold, not precompiled, s"], rows)
