PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: demo test check encoder

demo: .venv/runtime.stamp
	LOOKALIKE_DATA_DIR=.demo LOOKALIKE_DATABASE_URL= $(BIN)/lookalike serve --demo --port $(PORT)

test: .venv/dev.stamp
	$(BIN)/pytest --numprocesses 2 --dist loadfile

check: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	folder=$$(mktemp -d) && trap 'rm -r "$$folder"' EXIT && \
		export LOOKALIKE_DATA_DIR=$$folder LOOKALIKE_DATABASE_URL= && $(BIN)/alembic upgrade head && $(BIN)/alembic check

# The optional extra, which brings PyTorch. Its tests skip without it.
encoder: .venv/dev.stamp
	$(INSTALL) '.[encoder]'

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "Lookalike needs Python 3.11 to 3.14; try make PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/runtime.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing Lookalike into .venv; this takes a minute or two the first time."
	$(INSTALL) .
	$(BIN)/python -m lookalike.runtime.rehearsal
	@touch $@

# Only the generator's command line needs the older Typer that it pins, and the tests do not use it.
.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev]'
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps openapi-python-client==0.29.1
	$(BIN)/python -m lookalike.runtime.rehearsal
	@touch $@ .venv/runtime.stamp
