"""Start the live lessons' Python once, and publish what it compiled, so that learners need not."""

import functools
import gzip
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

from tools.deck import CHROMIUM, PATIENCE
from tools.website.live import PYODIDE

#: The entries that `python.js` keeps in the browser's cache, in the order in which it writes them.
KEPT = ("bytecode", "stdlib")
_START = """([shelf, last]) => new Promise((done, fail) => {
    const worker = new Worker("python.js");
    worker.onerror = worker.onmessage = ({message, data}) =>
        (message || data.lesson.fault) && fail(message || data.lesson.fault);
    setInterval(async () => await (await caches.open(shelf)).match(last) && done(true), 200);
})"""
_DOWNLOAD = """async ([shelf, name]) => {
    const content = await (await (await caches.open(shelf)).match(name)).blob();
    const link = {href: URL.createObjectURL(content), download: name};
    Object.assign(document.createElement("a"), link).click();
}"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *details: object) -> None:
        """A file that is missing is reported by the worker."""


def precompile(live: Path) -> None:
    """Add the bytecode to the live lessons in the folder `live`. Pyodide must be within reach."""
    shelf, handler = f"pacbayes-{PYODIDE}", functools.partial(_Quiet, directory=live)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            tab = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
            tab.goto(f"http://127.0.0.1:{server.server_port}/python.json")
            tab.wait_for_function(_START, arg=[shelf, KEPT[-1]], timeout=PATIENCE)
            for name in KEPT:
                with tab.expect_download() as download:
                    tab.evaluate(_DOWNLOAD, [shelf, name])
                content = gzip.compress(download.value.path().read_bytes(), mtime=0)
                (live / f"{name}-{PYODIDE}.bin").write_bytes(content)
        except Error as error:
            raise SystemExit(f"Python did not start in Chromium. {error.message}") from None
        finally:
            server.shutdown()
    settings = json.loads((live / "python.json").read_bytes()) | {"precompiled": True}
    (live / "python.json").write_text(json.dumps(settings), encoding="utf-8")
