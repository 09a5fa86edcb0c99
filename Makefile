PYTHON ?= python3
BIN := .venv/bin

# The install leaves bytecode to the first import. If none were kept, each process that a test
# starts would spend seconds compiling pandas and numba again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint suite slow lab bench

run: .venv/installed
	$(BIN)/gamelab run experiments/lien_guest_bias.toml

test: lint suite

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

suite: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

slow: .venv/installed-dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m slow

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
