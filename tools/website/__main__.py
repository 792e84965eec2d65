"""Build the website afresh, with no kernel and no network.

python -m tools.website [--book | --no-book] [--precompile]

If $PYODIDE names a folder of Pyodide, the site serves a copy of it to the live lessons.
Otherwise --precompile, which shortens their first visit, does need the network.
If $REPOSITORY is the course's address on GitHub, the torch lessons get Colab and Binder buttons.
"""

import argparse
import os
import shutil
from pathlib import Path

from tools.deck import CHROMIUM
from tools.website import BUILD, HTML, colab, downloads, live
from tools.website.book import print_book
from tools.website.bytecode import precompile
from tools.website.gather import gather
from tools.website.render import render

parser = argparse.ArgumentParser(prog="python -m tools.website")
parser.add_argument("--book", action=argparse.BooleanOptionalAction, help="print the PDFs")
parser.add_argument("--precompile", action="store_true", help="even with no $PYODIDE")
asked = parser.parse_args()
if asked.precompile and not CHROMIUM:
    raise SystemExit("Precompiling needs Chromium. Put it on PATH, or name it in $CHROMIUM.")
book = asked.book
if book is not False and not CHROMIUM:
    advice = "The book needs Chromium. Put it on PATH, or name it in $CHROMIUM."
    if book:
        raise SystemExit(advice)
    print(f"{advice} This site will offer no PDFs.")
book = book is not False and bool(CHROMIUM)
repository = colab.repository(address) if (address := os.environ.get("REPOSITORY")) else None
if BUILD.exists():
    shutil.rmtree(BUILD)  # Sphinx does not repeat the warnings of a page that it has cached
live.build(HTML / "live", Path(folder) if (folder := os.environ.get("PYODIDE")) else None)
if asked.precompile or (folder and CHROMIUM):
    precompile(HTML / "live")
gather(BUILD / "source")
downloads.offer(BUILD / "source", HTML / "downloads", pdfs=book)
if repository:
    colab.write_copies(repository, BUILD / "colab")
    colab.add_buttons(repository, BUILD / "source" / "notebooks")
if not render(BUILD / "source", HTML, print_book if book else None):
    raise SystemExit("The website has the faults above. Mend the originals, not site/_build/.")
print(f"The website is in {HTML}. Its live lessons work once a web server serves that folder.")
if book:
    print(f"The book is {HTML / 'downloads' / downloads.BOOK}, beside a PDF of each lesson.")
