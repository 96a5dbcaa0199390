# Thin wrappers over `simloss`. ARGS goes to every `simloss run`:
#   make reproduce-table1 ARGS="budget=smoke"
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ARGS ?=
PIP_FLAGS ?= --quiet
RUN = $(BIN)/simloss run
SIMLOSS_MIRROR ?= $(abspath $(wildcard ../shared/data))
export SIMLOSS_MIRROR
# `make reproduce-table1 budget=smoke` works too: variables in lower case are passed on.
LOWER_CASE := $(addsuffix %,a b c d e f g h i j k l m n o p q r s t u v w x y z)
OVERRIDES = $(strip $(foreach key,$(filter $(LOWER_CASE),$(.VARIABLES)),\
	$(if $(filter command,$(origin $(key))),'$(key)=$($(key))')) $(ARGS))

CORE := $(VENV)/.installed
FULL := $(VENV)/.installed-dev

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: $(shell sed -n 's/^\([a-z][a-z0-9-]*\):.*/\1/p' Makefile)

help:  ## this list; times are rough, for two CPU cores
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-25s%s\n", $$1, $$2}' Makefile

# A .venv of the wrong Python, or a half-made one, would count as made from then on.
SUPPORTED = -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))'
CHECK_VENV = @$(BIN)/python $(SUPPORTED) || { echo "$(VENV) has a Python other than 3.11 to 3.13. \
Remove it, and name another: make PYTHON=python3.12" >&2; exit 1; }

$(BIN)/python:
	@$(PYTHON) $(SUPPORTED) || { echo "simloss needs Python 3.11 to 3.13, and $(PYTHON) is \
	$$($(PYTHON) --version 2>/dev/null || echo missing). Name another: make PYTHON=python3.12" >&2; exit 1; }
	$(PYTHON) -m venv $(VENV) || { rm -f $(BIN)/python $(BIN)/python3*; exit 1; }

$(CORE): pyproject.toml constraints.txt | $(BIN)/python
	$(CHECK_VENV)
	$(BIN)/python -m pip install $(PIP_FLAGS) -c constraints.txt -e .
	@touch $@

$(FULL): pyproject.toml constraints.txt | $(BIN)/python
	$(CHECK_VENV)
	$(BIN)/python -m pip install $(PIP_FLAGS) -c constraints.txt -e ".[dev]"
	@touch $(CORE) $@

install: $(FULL)  ## make .venv with every extra (minutes, 6 GB)

install-karateclub: $(FULL)  ## add karateclub's Graph2Vec, without its stale pins (seconds)
	$(BIN)/python -m pip install $(PIP_FLAGS) --no-deps karateclub==1.3.3 python-louvain pygsp six

PYTEST = SIMLOSS_OFFLINE=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test: $(FULL)  ## the tests (5 min)
	$(PYTEST) -m "not slow"

test-slow: $(FULL)  ## whole sweeps, the wheel, the notebooks and the manual's commands (3 min)
	$(PYTEST) -m slow

lint: $(FULL)  ## ruff, mypy and import-linter (2 min)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(FULL)  ## the speed ratios of docs/running.md; wants an idle machine (3 min)
	$(BIN)/python scripts/bench.py $(ARGS)

gpu-results: $(FULL)  ## all that wants a GPU, in order; minutes=9 stops then, and a repeat goes on
	$(BIN)/python scripts/gpu_results.py $(OVERRIDES)

reproduce-table1: $(CORE)  ## PSED Table 1, as printed and joint, and its CD diagrams (5 min)
	$(RUN) experiment=psed_table1 $(OVERRIDES)

tune-psed: $(FULL)  ## choose psed_paper's widths and rates on validation data, into conf/ (20 min)
	$(RUN) experiment=psed_tune results_dir=$(TUNING) summary=false $(OVERRIDES)
	SIMLOSS_RESULTS=$(TUNING) $(BIN)/python scripts/write_tuned.py
TUNING = $(or $(SIMLOSS_RESULTS),results)/tuning

reproduce-table2: $(FULL)  ## PSED Tables 2 and 11: MLPs on five image sets (10 min)
	$(RUN) experiment=psed_table2 $(OVERRIDES)

reproduce-depth: $(FULL)  ## PSED Tables 3 and 6 to 10: 5 and 8 layers (1 hour)
	$(RUN) experiment=psed_depth $(OVERRIDES)

reproduce-table12: $(FULL)  ## PSED Table 12: ViT and ConvNeXt (GPU hours; budget=cpu 10 min)
	$(RUN) experiment=psed_table12 $(OVERRIDES)

reproduce-theory: $(CORE)  ## PSED Figures 1 and 2 and Theorem 5.2 (1 min)
	$(RUN) experiment=psed_properties,psed_bound $(OVERRIDES)

reproduce-gl-svm: $(CORE)  ## GL Tables 3 to 9, as published and fairly, and its own solver (25 min)
	$(RUN) experiment=gl_svm,gl_svm_fair,gl_svm_solver $(OVERRIDES)

reproduce-gl-regression: $(CORE)  ## GL Tables 10 to 13 (90 min; Tables 10 and 11 5 min each)
	$(RUN) experiment=gl_regression $(OVERRIDES)

reproduce-gl-graphs: $(FULL)  ## GL Tables 14 to 17 (2 hours; budget=cpu 10 min)
	$(RUN) experiment=gl_graphs $(OVERRIDES)

reproduce-gl-images: $(FULL)  ## GL Tables 18, 19 and 21 (GPU hours; budget=cpu 20 min)
	$(RUN) experiment=gl_images $(OVERRIDES)

audit: $(CORE)  ## the 20 tables at depths 3 and 8, compared fairly, with controls (40 min)
	$(RUN) experiment=audit $(OVERRIDES)

reproduce-readings: $(FULL)  ## both papers under other readings, and the closest ones checked (1 hour)
	$(BIN)/simloss reproduce gl --readings both $(OVERRIDES)
	$(BIN)/simloss reproduce psed --readings both $(OVERRIDES)

leaderboard: $(CORE)  ## the known losses, six conditions, 20 tables (70 min); loss=NAME places one
	$(RUN) experiment=leaderboard $(OVERRIDES)

ship-leaderboard: $(CORE)  ## put your stored leaderboard into the package (2 min)
	$(BIN)/simloss leaderboard --ship src/simloss/leaderboard/shipped

reproduce-psed: reproduce-table1 reproduce-table2 reproduce-depth reproduce-theory reproduce-table12  ## the whole PSED paper (wants a GPU)

reproduce-gl: reproduce-gl-svm reproduce-gl-regression reproduce-gl-graphs reproduce-gl-images  ## the whole GL paper (wants a GPU)

reproduce-all: reproduce-psed reproduce-gl reproduce-readings audit report  ## both papers, the audit and the report (wants a GPU)

report: $(CORE)  ## index.html from your own stored runs (1 min)
	$(BIN)/simloss report

figures: $(CORE)  ## index.html and every figure from results/reference, without training (1 min)
	$(BIN)/simloss report --from results/reference

reference: $(CORE)  ## merge your stored runs into results/reference (2 min)
	$(BIN)/simloss report --write-reference results/reference --leaderboard
