PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/run-ready
	$(BIN)/casewise serve --example-if-empty

test: .venv/test-ready
	$(BIN)/pytest -n 2

lint: .venv/test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run-ready: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/test-ready: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev,postgres]'
	touch $@ .venv/run-ready
