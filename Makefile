PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= ../shared/data
LOWEST ?= $(VENV)/lowest

# On Linux, PyPI's torch brings gigabytes of CUDA. For a GPU, run `make TORCH_WHEELS= ...` once: the venv remembers.
CPU_WHEELS := https://download.pytorch.org/whl/cpu/torch/
INSTALLED_TORCH := $(shell cat $(VENV)/torch 2>/dev/null)
TORCH_WHEELS ?= $(if $(INSTALLED_TORCH),$(patsubst --find-links=%,%,$(word 2,$(INSTALLED_TORCH))),$(CPU_WHEELS))
TORCH_FLOOR := $(shell sed -n 's/.*"torch>=\([0-9.]*\).*/\1/p' pyproject.toml)
# PyPI has no +cpu, so pip fails rather than take CUDA when it cannot reach the CPU wheels.
TORCH_BUILD := $(and $(findstring /cpu,$(TORCH_WHEELS)),$(filter Linux,$(shell uname)),+cpu)
TORCH := $(strip torch==$(TORCH_FLOOR)$(TORCH_BUILD) $(addprefix --find-links=,$(TORCH_WHEELS)))

.PHONY: serve test lint lowest docs graphs bench lexicons en-fr FORCE

serve: $(VENV)/installed
	$(BIN)/vitrail serve $(ARGS)

test: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile $(ARGS)

lint: $(VENV)/installed-dev node_modules
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy -p vitrail.model -p vitrail.app -p experiments -p benchmarks -p recipes -p tools
	$(BIN)/lint-imports --no-cache --no-logo
	npx eslint app/web
	npx prettier --check app/web

lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(PYTHON) .ci/floors.py > $(LOWEST)/floors.txt
	$(LOWEST)/bin/pip install --quiet --no-compile --retries 1 --no-deps $(TORCH)
	$(LOWEST)/bin/pip install --quiet --no-compile --constraint $(LOWEST)/floors.txt --editable .
	.ci/main-job $(LOWEST)/bin

docs: $(VENV)/installed
	$(BIN)/python -m tools.trace_reference > docs/trace-points.md

graphs: $(VENV)/installed
	$(BIN)/python -m tools.compile_graphs

bench: $(VENV)/installed-dev
	$(BIN)/python -m benchmarks --data $(DATA) $(ARGS)

lexicons: $(VENV)/installed
	$(BIN)/python -m recipes.lexicons $(DATA)

en-fr: $(VENV)/installed
	$(BIN)/pip install --quiet --editable '.[recipe]'
	$(BIN)/python -m recipes.en_fr --data $(DATA) $(addprefix --cases=,$(wildcard $(DATA)/../cases/faults.jsonl)) $(ARGS)

$(VENV)/torch: $(if $(filter-out $(TORCH),$(INSTALLED_TORCH))$(filter-out $(INSTALLED_TORCH),$(TORCH)),FORCE)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --retries 1 --no-deps --force-reinstall $(TORCH)
	echo '$(TORCH)' > $@

$(VENV)/installed: pyproject.toml $(VENV)/torch
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

node_modules: package.json
	npm install --no-audit --no-fund --no-package-lock
	touch $@
