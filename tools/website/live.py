"""Build the live lessons: a JupyterLite with the Pyodide kernel, the library and the notebooks."""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import nbformat

from tools.website import ROOT
from tools.website.torch_cells import show_finished_runs

SOURCE = ROOT / "site" / "live"
PYODIDE = "0.27.7"
MAKERS = f"https://cdn.jsdelivr.net/pyodide/v{PYODIDE}/full/"
#: What every lesson needs from Pyodide. Others are fetched when a cell imports them.
PACKAGES = ["micropip", "ipython", "matplotlib", "scipy"]
#: Pyodide lists these as their dependencies, but they serve a terminal, or only pandas.
UNUSED = ["prompt-toolkit", "wcwidth", "pytz"]
EXTENSIONS = Path(sys.prefix, "share", "jupyter", "labextensions")
KERNEL = EXTENSIONS / "@jupyterlite" / "pyodide-kernel-extension"


def build(target: Path, pyodide: Path | None, notebooks: Path = ROOT / "notebooks") -> None:
    """Write the site into `target`. It serves the folder `pyodide`, or else uses the makers'."""
    if pyodide:
        check_pyodide(pyodide)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        shutil.copy(SOURCE / "jupyter-lite.json", work)
        (work / "files").mkdir()
        for path in sorted(notebooks.glob("*.ipynb")):
            notebook = nbformat.read(path, as_version=4)
            notebook.cells = show_finished_runs(notebook.cells)
            notebook.metadata.kernelspec.name = "python"
            nbformat.write(notebook, work / "files" / path.name)
        command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", target]
        command += ["--apps=notebooks", "--apps=tree", "--no-sourcemaps", "--ignore-sys-prefix"]
        for extension in (KERNEL, EXTENSIONS / "@jupyter-widgets" / "jupyterlab-manager"):
            command.append(f"--LiteBuildConfig.federated_extensions={extension}")
        done = subprocess.run(command, cwd=work, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"JupyterLite's build failed:\n{done.stdout}{done.stderr}")
    (target / "library.zip").write_bytes(_library())
    python = {"address": "pyodide/" if pyodide else MAKERS, "wanted": PACKAGES, "unwanted": UNUSED}
    (target / "python.json").write_text(json.dumps(python), encoding="utf-8")
    for name in ("lesson.js", "lesson.css", "python.js"):
        shutil.copy(SOURCE / name, target)
    shutil.copy(next((ROOT / "pacbayes_teach").rglob("deck.js")), target)
    page = target / "notebooks" / "index.html"
    head, body = (SOURCE / "lesson.html").read_text(encoding="utf-8").split("\n\n")
    text = page.read_text(encoding="utf-8").replace("</head>", f"{head}</head>")
    page.write_text(text.replace("</body>", f"{body}</body>"), encoding="utf-8")
    if pyodide:  # without its console, a page that loads scripts from other hosts
        shutil.copytree(pyodide, target / "pyodide", ignore=shutil.ignore_patterns("*.html"))


def check_pyodide(folder: Path) -> None:
    """Refuse a folder that would fail only in front of the class."""
    try:
        lock = json.loads((folder / "pyodide-lock.json").read_text(encoding="utf-8"))
    except (OSError, ValueError):
        raise SystemExit(f"{folder} is not a Pyodide: it has no pyodide-lock.json.") from None
    if (version := lock["info"]["version"]) != PYODIDE:
        raise SystemExit(f"{folder} holds Pyodide {version}, but the lessons need {PYODIDE}.")
    files = {"pyodide.mjs", "pyodide.asm.js", "pyodide.asm.wasm", "python_stdlib.zip"}
    names = [*PACKAGES, "pandas", "scikit-learn"]
    for name in names:
        package = lock["packages"][name.replace("_", "-")]
        files.add(package["file_name"])
        names += package["depends"]
    if missing := sorted(file for file in files if not (folder / file).is_file()):
        raise SystemExit(f"{folder} lacks {', '.join(missing)}.")


def installed(name: str) -> dict[str, bytes]:
    """The files of a pure Python package of this environment, by their place in site-packages."""
    files = [
        f for f in distribution(name).files or [] if f.suffix != ".pyc" and ".." not in f.parts
    ]
    return {file.as_posix(): file.read_binary() for file in files if file.locate().is_file()}


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _library() -> bytes:
    """All that Pyodide lacks, as one download with no dependencies to resolve."""
    files = installed("ipywidgets") | installed("comm")
    for path in (ROOT / "pacbayes_teach").rglob("*.py"):
        files[path.relative_to(ROOT).as_posix()] = path.read_bytes()
    files |= {path.name: path.read_bytes() for path in SOURCE.glob("*.py")}
    for wheel in (KERNEL / "static" / "pypi").glob("*.whl"):
        if not wheel.name.startswith("widgetsnbextension"):
            with zipfile.ZipFile(wheel) as archive:
                files |= {name: archive.read(name) for name in archive.namelist()}
    return zipped(files)
