PYTHON ?= python3
TARGET ?= Li6.4La3Zr1.4Ta0.6O12
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: run test lint setup

run: setup
	$(BIN)/precursa predict "$(TARGET)" --top 3 --grams 5

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,structure]"
	touch $@
