PYTHON ?= python3
# For a second Python beside the first: make bench PYTHON=python3.14 VENV=.venv-3.14
VENV ?= .venv
BIN := $(VENV)/bin
NODE_BIN := node_modules/.bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraints requirements.lock

# Without cached bytecode, each process that is started takes three times as long to be ready.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run up test test-all lint generate lock bench chaos nats

install: $(VENV)/.runtime nats

run: $(VENV)/.runtime
	@exec $(BIN)/kifu serve $(ARGS)

up: install
	@exec $(BIN)/kifu up $(ARGS)

test: $(VENV)/.dev nats
	$(BIN)/pytest -n auto -m 'not heavy' $(ARGS)

test-all: $(VENV)/.dev nats node_modules/.package-lock.json
	$(BIN)/pytest -n auto $(ARGS)

lint: $(VENV)/.dev node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd examples/liars_dice && $(abspath $(BIN))/mypy
	$(BIN)/lint-imports
	$(NODE_BIN)/buf lint
	$(NODE_BIN)/buf format --diff --exit-code
	$(NODE_BIN)/buf breaking --against proto/released.binpb
	$(NODE_BIN)/biome ci
	$(NODE_BIN)/tsc -p .
	$(NODE_BIN)/tsc -p libs/js --noEmit

bench: $(VENV)/.dev nats
	$(BIN)/python -m tests.bench $(ARGS)

chaos: $(VENV)/.dev nats
	@scripts/get_s3.sh
	$(BIN)/python -m tests.chaos $(ARGS)

generate: $(VENV)/.dev node_modules/.package-lock.json
	$(BIN)/python scripts/generate.py
	$(BIN)/python scripts/generate_js.py
	node libs/js/bundle.js

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --quiet --extra dev --universal --generate-hashes \
		--python-version 3.11 --custom-compile-command "make lock" -o requirements.lock

nats: $(BIN)/uv
	@$(BIN)/python scripts/get_nats.py

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Kifu needs Python 3.11 or newer. Name one with make PYTHON=...")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

$(VENV)/.runtime: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

$(VENV)/.dev: pyproject.toml requirements.lock | $(BIN)/uv
	$(INSTALL) --editable '.[dev]'
	@touch $(VENV)/.runtime $@

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund
