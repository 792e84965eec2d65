"""What a kernel does in a browser before its first cell. `python.js` imports this."""

import asyncio
import functools
import gc
import inspect
import io
import logging
import marshal
import re
import sys
import time
import zipimport
from collections.abc import Callable
from importlib import import_module
from importlib._bootstrap_external import _code_to_hash_pyc
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any
from zipfile import ZipFile
from zlib import crc32

import lesson_page
import pyodide_js
from pacbayes_wheels import Wheels, postponing
from pyodide.ffi import to_js

#: Pyodide fetches the packages that a cell imports, but cannot see those that a call will import.
LATE_IMPORTS = {
    "datasets.load(": "scikit-learn",
    "as_frame": "pandas",
    "read_table": "pandas",
    "estimators": "scikit-learn pandas",
}

#: Stands for the module behind ``%pip``, and takes the kernel's settings, until a cell needs it.
PIP = SimpleNamespace()

STANDARD_LIBRARY = "/lib/python312.zip"
#: The modules that Python had to compile as it booted.
BOOTED = {
    module.__file__.removeprefix(f"{STANDARD_LIBRARY}/")
    for module in sys.modules.values()
    if re.fullmatch(rf"{STANDARD_LIBRARY}/.*\.py", getattr(module, "__file__", None) or "")
}


class Bytecode:
    """Half of an import's time goes on compiling, so the result is kept for the next visit."""

    def __init__(self) -> None:
        self.known = marshal.loads(lesson_page.compiled.to_bytes()) if lesson_page.compiled else {}
        self.latest = 0.0  # when something was last compiled, if that has not been kept yet

    def compile(self, path: str, source: bytes) -> CodeType:
        return self.load(path, crc32(source), lambda: source)

    def load(self, path: str, stamp: int, read: Callable[[], bytes]) -> CodeType:
        if path in self.known and self.known[path][0] == stamp:
            return marshal.loads(self.known[path][1])
        code = compile(read(), path, "exec", dont_inherit=True)
        self.known[path] = stamp, marshal.dumps(code)
        if not self.latest:
            self.task = asyncio.ensure_future(self.keep())
        self.latest = time.monotonic()
        return code

    async def keep(self) -> None:
        while time.monotonic() < self.latest + 2:  # until the imports rest
            await asyncio.sleep(0.5)
        self.latest = 0.0
        lesson_page.keep("bytecode", to_js(marshal.dumps(self.known)))
        if BOOTED:
            keep_standard_library()


def keep_standard_library() -> None:
    """Python imports a hundred modules as it boots. Next time, it gets them compiled."""
    content = io.BytesIO(Path(STANDARD_LIBRARY).read_bytes())
    with ZipFile(content, "a") as archive:
        while BOOTED:
            path = BOOTED.pop()
            code = compile(archive.read(path), f"{STANDARD_LIBRARY}/{path}", "exec")
            archive.writestr(f"{path}c", _code_to_hash_pyc(code, bytes(8), checked=False))
    lesson_page.keep("stdlib", to_js(content.getvalue()))


async def fetch_late_imports(lines: list[str]) -> list[str]:
    for call, packages in LATE_IMPORTS.items():
        if any(call in line for line in lines):
            await pyodide_js.loadPackage(to_js(packages.split()))
    if sys.modules["piplite.piplite"] is PIP and re.search(r"%pip|piplite", "".join(lines)):
        del sys.modules["piplite"], sys.modules["piplite.piplite"]
        vars(import_module("piplite.piplite")).update(vars(PIP))
    return lines


def refuse_torch(name: str, *details: Any) -> None:
    if name == "torch":
        raise ModuleNotFoundError(
            "torch does not run in a browser. Install the course on a computer to use it."
        )


def download(path: Path) -> Path:
    """Python's files go when the tab closes, so a saved view is handed to the browser."""
    lesson_page.download(path.name, to_js(path.read_bytes()))
    return Path(path.name)


def start() -> None:
    lesson_page.starting(0.05)
    gc.set_threshold(100_000)  # imports make many objects, and no garbage
    bytecode = Bytecode()
    wheels = (wheel.to_bytes() for wheel in lesson_page.archives.splice(0))
    sys.meta_path.insert(0, Wheels(wheels, bytecode.load))
    lesson_page.linked()
    SourceFileLoader.source_to_code = lambda _, source, path: bytecode.compile(path, source)
    zipimport._compile_source = bytecode.compile  # the standard library
    sys.meta_path.append(SimpleNamespace(find_spec=refuse_torch))
    logging.getLogger("matplotlib.font_manager").addFilter(lambda r: "font cache" not in r.msg)

    sys.modules["IPython.terminal.embed"] = SimpleNamespace(embed=None)  # there is no terminal
    sys.modules["piplite"] = SimpleNamespace(piplite=PIP)
    sys.modules["piplite.piplite"] = PIP
    inspect.cleandoc = functools.cache(inspect.cleandoc)  # matplotlib repeats it for each artist

    with postponing("pydoc", "stack_data"):
        import pyodide_kernel

    transforms = pyodide_kernel.kernel_instance.lite_transform_manager.line_transforms
    transforms.insert(0, fetch_late_imports)
    pyodide_kernel.ipython_shell.Completer.use_jedi = False  # it is not fetched

    lesson_page.starting(0.3)
    with postponing("scipy.linalg", "numpy.f2py", "numpy.polynomial", "numpy.testing"):
        import scipy.special  # noqa: F401
    lesson_page.starting(0.6)
    import pacbayes_teach.exercises  # noqa: F401  (every lesson will, and the page is still busy)
    from pacbayes_teach.ui import LivePanel, _saving

    save, write = _saving.save, _saving.SaveMenu._write
    _saving.save = lambda *given: download(save(*given))
    _saving.SaveMenu._write = lambda *given: download(write(*given))
    # The page cannot see Python's files, so a panel's still stays in the notebook.
    LivePanel._keep = lambda panel: panel._screen.replace(panel._still())


start()
