PYTHON ?= python3
BIN := .venv/bin

.PHONY: site test lint bench

site: .venv/runtime
	$(BIN)/sitegen build projects -o site

test: .venv/dev
	$(BIN)/pytest -n auto

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict sitegen
	$(BIN)/lint-imports

bench: .venv/dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

.venv/runtime: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: .venv/runtime
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
