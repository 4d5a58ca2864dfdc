# Each target sets up what it needs in .venv. It takes Python 3.11 or later: `make demo PYTHON=python3.12`.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-long lint

demo: .venv/with-platform
	$(BIN)/talentloop demo

test: .venv/with-dev
	$(BIN)/pytest

test-long: .venv/with-dev .venv/with-finetune
	$(BIN)/pytest -m long
	.ci/check-wheel lowest

lint: .venv/with-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# uv installs several times faster than pip.
$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Found Python %d.%d; talentloop needs 3.11 or later. Name one with PYTHON=..." % sys.version_info[:2])'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/with-%: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --python $(BIN)/python --compile-bytecode --editable '.[$*]'
	@touch $@
