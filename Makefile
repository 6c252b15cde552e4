PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= python$(PYTHON_VERSION)
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= ../shared/data
LOWEST ?= $(VENV)/lowest

VENV_VERSION := $(shell sed -n 's/^version[_a-z]* = \([0-9]*\.[0-9]*\).*/\1/p' $(VENV)/pyvenv.cfg 2>/dev/null)
ifneq ($(filter-out $(PYTHON_VERSION),$(VENV_VERSION)),)
$(error $(VENV) has Python $(VENV_VERSION), and Vitrail needs $(PYTHON_VERSION): delete that folder, and run make again)
endif

# On Linux, PyPI's torch brings gigabytes of CUDA. For a GPU, run `make TORCH_WHEELS= ...` once: the venv remembers.
CPU_WHEELS := https://download.pytorch.org/whl/cpu/torch/
INSTALLED_TORCH := $(shell cat $(VENV)/torch 2>/dev/null)
TORCH_WHEELS ?= $(if $(INSTALLED_TORCH),$(patsubst --find-links=%,%,$(word 2,$(INSTALLED_TORCH))),$(CPU_WHEELS))
TORCH_FLOOR := $(shell sed -n 's/.*"torch>=\([0-9.]*\).*/\1/p' pyproject.toml)
# PyPI has no +cpu, so pip fails, and does not take CUDA in silence, when it cannot reach the CPU wheels.
TORCH_BUILD := $(and $(findstring /cpu,$(TORCH_WHEELS)),$(filter Linux,$(shell uname)),+cpu)
TORCH := $(strip torch==$(TORCH_FLOOR)$(TORCH_BUILD) $(addprefix --find-links=,$(TORCH_WHEELS)))
PIP_TORCH := $(BIN)/pip install --quiet --retries 1 --no-deps --force-reinstall
# Wheels that were asked for by name are never swapped for others.
MAY_TAKE_PYPI := $(and $(TORCH_BUILD),$(filter $(CPU_WHEELS),$(TORCH_WHEELS)),$(filter file,$(origin TORCH_WHEELS)))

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

lowest: $(VENV)/installed
	$(BIN)/python -m venv --clear $(LOWEST)
	$(BIN)/python .ci/floors.py > $(LOWEST)/floors.txt
	$(BIN)/python .ci/lend_torch.py $(LOWEST)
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

$(BIN)/pip:
	@command -v $(PYTHON) >/dev/null || { echo "There is no $(PYTHON): install it, or give its path as PYTHON=." >&2; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/torch: $(if $(filter-out $(TORCH),$(INSTALLED_TORCH))$(filter-out $(INSTALLED_TORCH),$(TORCH)),FORCE) | $(BIN)/pip
ifeq ($(MAY_TAKE_PYPI),)
	$(PIP_TORCH) $(TORCH)
	echo '$(TORCH)' > $@
else
	@echo "Installing torch's CPU build."
	@if $(PIP_TORCH) --timeout 15 $(TORCH) 2> $@.log; then echo '$(TORCH)' > $@; else \
	  echo "torch's CPU build cannot be had (see $@.log), so taking PyPI's, with gigabytes of CUDA." >&2; \
	  $(PIP_TORCH) torch==$(TORCH_FLOOR) && echo 'torch==$(TORCH_FLOOR)' > $@; fi
endif

$(VENV)/installed: pyproject.toml $(VENV)/torch
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

node_modules: package.json
	npm install --no-audit --no-fund --no-package-lock
	touch $@
