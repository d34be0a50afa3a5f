PYTHON ?= python3
BIN := .venv/bin
PACKAGES := dataset metric generator harness croissant

.PHONY: demo test test-slow lint browser tex

demo: .venv/demo.installed
	$(BIN)/spinefairbench demo

test: lint browser
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

test-slow: .venv/test.installed browser tex
	$(BIN)/pytest -m slow

lint: .venv/test.installed build/types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

# The pages' tests drive Chromium: the one on PATH, else Debian's, else Playwright's own.
browser: .venv/test.installed
	@command -v chromium >/dev/null \
		|| { [ "$$(id -u)" = 0 ] && apt-get update -q && apt-get install -qy chromium; } \
		|| $(BIN)/playwright install chromium

# One slow test compiles the exported tables.
tex:
	@{ command -v pdflatex && command -v pdftotext; } >/dev/null \
		|| { apt-get update -q && apt-get install -qy --no-install-recommends texlive-latex-base texlive-latex-recommended poppler-utils; }

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/demo.installed: setup.cfg | $(BIN)/pip
	$(BIN)/pip install -e '.[local]'
	touch $@

.venv/test.installed: setup.cfg | $(BIN)/pip
	$(BIN)/pip install -e '.[local,api,generator,ray,croissant,dev]'
	touch $@

# mypy does not follow package_dir, so it reads the packages through links with their installed names.
build/types:
	mkdir -p $@
	$(foreach p,$(PACKAGES),ln -s ../../$(firstword $(wildcard spinefairbench_$(p)) $(p)) $@/spinefairbench_$(p);)
	ln -s ../../spinefairbench $@/spinefairbench
