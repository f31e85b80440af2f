PYTHON ?= python3
BIN := .venv/bin
# Biome pins its own dependencies exactly, so this version needs no lock file.
BIOME := npx --yes @biomejs/biome@2.6.9

.PHONY: site serve test test-quick lint lint-js bench schema

site: .venv/installed
	$(BIN)/evalpages build

serve: .venv/installed
	$(BIN)/evalpages serve

test: .venv/installed-dev
	$(BIN)/pytest -n 2

test-quick: .venv/installed-dev
	$(BIN)/pytest -n 2 -m "not slow"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Apart from lint, as it is the only target that needs Node.
lint-js:
	$(BIOME) lint --error-on-warnings

bench: .venv/installed-dev
	$(BIN)/python -m compileall -q src
	$(BIN)/python bench/run.py

schema: .venv/installed
	$(BIN)/python -c "from evalpages.store.run_file import schema_text; print(schema_text(), end='')" > docs/run.schema.json

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
