# Each target does its own set-up. It needs Python 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install -q

.PHONY: run test lint bench proofs faults manual signatures snapshots screenshot

run: .venv/.app
	@$(BIN)/drift-explorer $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m compileall -q core tui
	$(BIN)/python -m tests.benchmarks $(ARGS)

proofs: .venv/.dev
	$(BIN)/python -m tests.proofs $(ARGS)

faults: .venv/.dev
	$(BIN)/python -m tests.faults $(ARGS)

signatures: .venv/.dev
	$(BIN)/python -m tests.signatures
	$(BIN)/ruff format -q core/drift_explorer/api

snapshots: .venv/.dev
	$(BIN)/pytest -q $$(grep -l snap_compare tests/tui/*.py) --snapshot-update

screenshot: .venv/.dev
	$(BIN)/python -m tests.tui.screenshot docs/screenshot.svg

manual: .venv/.dev
	$(BIN)/python -m tests.manual $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml | $(BIN)/python
	$(INSTALL) -e .
	@$(BIN)/python -m compileall -q core tui
	@touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(INSTALL) -e '.[dev]'
	@$(BIN)/python -m compileall -q core tui
	@touch $@ .venv/.app
