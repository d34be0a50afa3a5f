PYTHON ?= python3
BIN := .venv/bin
PACKAGES := dataset metric generator harness croissant
# uv takes under half of pip's time. It does not read pip's settings: for those, make INSTALLER=pip.
INSTALLER ?= uv pip
# uv compiles nothing, so Python must keep the bytecode of what it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow pytest lint style types browser chromium tex

demo: .venv/demo.installed
	$(BIN)/spinefairbench demo

# Chromium installs beside the packages, and mypy runs beside the tests.
test:
	@$(MAKE) --no-print-directory -j 2 style browser
	@$(MAKE) --no-print-directory -j 2 types pytest

# In order of name: by default, files of a few long tests would come last and leave one worker idle.
pytest: .venv/test.installed
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

test-slow: .venv/test.installed browser tex
	$(BIN)/pytest -m slow

lint: style types

style: .venv/test.installed build/types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

types: .venv/test.installed build/types
	$(BIN)/mypy

# The pages' tests drive Chromium: the one on PATH, else Debian's, else Playwright's own.
browser: chromium .venv/test.installed
	@command -v chromium >/dev/null || $(BIN)/playwright install chromium

chromium:
	@command -v chromium >/dev/null || [ "$$(id -u)" != 0 ] \
		|| { apt-get update -q && apt-get install -qy --no-install-recommends chromium; } || true

# One slow test compiles the exported tables.
tex:
	@{ command -v pdflatex && command -v pdftotext; } >/dev/null \
		|| { apt-get update -q && apt-get install -qy --no-install-recommends texlive-latex-base texlive-latex-recommended poppler-utils; }

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/pip
	$(BIN)/pip install -q uv

.venv/demo.installed: setup.cfg | $(BIN)/$(firstword $(INSTALLER))
	VIRTUAL_ENV=.venv $(BIN)/$(INSTALLER) install -e '.[local]'
	touch $@

.venv/test.installed: setup.cfg | $(BIN)/$(firstword $(INSTALLER))
	VIRTUAL_ENV=.venv $(BIN)/$(INSTALLER) install -e '.[local,api,generator,ray,croissant,dev]'
	touch $@

# mypy does not follow package_dir, so it reads the packages through links with their installed names.
build/types:
	mkdir -p $@
	$(foreach p,$(PACKAGES),ln -s ../../$(firstword $(wildcard spinefairbench_$(p)) $(p)) $@/spinefairbench_$(p);)
	ln -s ../../spinefairbench $@/spinefairbench
