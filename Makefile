# Every target builds the environment in .venv/ first, unless it is up to date.
BIN := .venv/bin

.PHONY: lab test sweeps lint notebooks site book site-check live-check bench env

lab: env  ## open the course; ARGS go to pacbayes-teach
	$(BIN)/pacbayes-teach $(ARGS)

test: env  ## run the tests, but for the slow sweeps; ARGS go to pytest
	$(BIN)/python -m pytest -n 2 -m "not slow" $(ARGS)

sweeps: env  ## run the slow sweeps: browsers, mutations, edited formulas, devices, old notebooks
	$(BIN)/python -m pytest -n 2 -m slow tests/test_*.py tests/edited_lessons.py \
		tests/lessons_on_second_device.py tests/old_release.py $(ARGS)

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

notebooks: env  ## rebuild notebooks/ from notebooks/src/; ARGS="01 03" picks lessons
	$(BIN)/pacbayes-teach build $(patsubst %,notebooks/src/%*.md,$(or $(ARGS),[0-9])) --to notebooks

site: env  ## build the website in site/_build/html/, from the committed notebooks; see docs/browser.md
	$(BIN)/python -m tools.website $(if $(NO_BOOK),--no-book) $(if $(PRECOMPILE),--precompile)

book: env  ## build the website and print it, into site/_build/html/downloads/
	$(BIN)/python -m tools.website --book

site-check: book  ## build the website and the book, then test them
	$(BIN)/python -m pytest -n 2 --dist load tests/website_in_browser.py tests/book_in_print.py $(ARGS)

live-check: env  ## test the live lessons in Chromium; PYODIDE names a folder of Pyodide
	$(BIN)/python -m pytest tests/live_in_browser.py $(ARGS)

bench: env
	$(BIN)/python -m benchmarks $(ARGS)

env: .venv/.ready

.venv/.ready: environment.yml pyproject.toml
	sh tools/make_env.sh
	touch $@
