PYTHON ?= python3
BIN := .venv/bin
NEWEST := .venv/newest
PYTEST := -m pytest -n auto --maxprocesses 4 --dist worksteal

# The install leaves bytecode to the first import. If none were kept, each process that a test
# starts would spend seconds compiling pandas and numba again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint suite slow newest lab bench

run: .venv/installed
	$(BIN)/gamelab run experiments/lien_guest_bias.toml

test: lint suite

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

suite: .venv/installed-dev
	$(BIN)/python $(PYTEST)

slow: .venv/installed-dev
	$(BIN)/python $(PYTEST) -m slow

# Users' games and variants are read from their source, so they are what a new Python can break.
newest: $(NEWEST)/installed
	$(NEWEST)/bin/python $(PYTEST) tests/backends tests/engine tests/kit tests/released

lab: .venv/installed
	$(BIN)/jupyter lab notebooks/tour.ipynb

bench: .venv/installed-bench
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	@touch $@ .venv/installed

$(NEWEST)/bin/python: | $(BIN)/python
	micromamba create --quiet --yes --prefix $(CURDIR)/$(NEWEST) --channel conda-forge python=3.14 uv

$(NEWEST)/installed: pyproject.toml | $(NEWEST)/bin/python
	$(NEWEST)/bin/uv pip install --quiet --python $(NEWEST)/bin/python --editable ".[dev]"
	@touch $@
