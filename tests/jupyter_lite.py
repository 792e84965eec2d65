"""Build the live lessons, serve them under a sub-path, and open them with other hosts blocked."""

import contextlib
import functools
import os
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tools.deck import CHROMIUM, PATIENCE
from tools.website import live
from tools.website.bytecode import precompile

OFFLINE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
_RUN = """async code => {
    const {kernel} = jupyterapp.shell.currentWidget.sessionContext.session;
    const request = kernel.requestExecute({code});
    let text = "";
    request.onIOPub = message => { text += message.content.text ?? ""; };
    const {content} = await request.done;
    if (content.status !== "ok") throw new Error(text + content.traceback.join("\\n"));
    return text;
}"""


class Site(ThreadingHTTPServer):
    """`folder` holds the live lessons, and `sent` lists the files that have been fetched."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), functools.partial(_Handler, directory=root))
        self.folder, self.sent = root / "some" / "course" / "live", []
        self.address = f"http://127.0.0.1:{self.server_port}/some/course/live/"

    def link(self, lesson):
        return f"{self.address}notebooks/index.html?path={lesson}"

    def handle_error(self, request, client_address):
        """A tab that closes drops its downloads."""


class _Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        self.server.sent.append(Path(source.name))
        super().copyfile(source, output)

    def log_message(self, *args):
        """Requests are watched from the browser's side."""


@contextlib.contextmanager
def serving(root):
    assert os.environ.get("PYODIDE"), "name a folder of Pyodide in $PYODIDE; see docs/browser.md"
    with Site(root) as site:
        live.build(site.folder, Path(os.environ["PYODIDE"]))
        precompile(site.folder)
        threading.Thread(target=site.serve_forever, daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()


def new_browser(playwright, profile, **options):
    """With a profile on disk, as a learner has: a private window caches no large file."""
    assert CHROMIUM, "no Chromium on PATH; install it, or name it in $CHROMIUM"
    browser = playwright.chromium.launch_persistent_context(
        profile, executable_path=CHROMIUM, args=[OFFLINE], **options
    )
    browser.set_default_timeout(PATIENCE)
    return browser


def wait_until_ready(page):
    bar = page.locator("#lesson-bar")
    bar.get_by_text("Ready").or_(page.locator("#lesson-bar.failed")).wait_for(timeout=2 * PATIENCE)
    errors = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').all_inner_texts()
    assert (bar.get_by_role("status").inner_text(), errors) == ("Ready.", [])


def in_the_kernel(page, code):
    """What `code` prints."""
    return page.evaluate(_RUN, code)
