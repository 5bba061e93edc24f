# `make` builds the results and `make test` runs the tests. Each sets up .venv first.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: all test test-wheel test-slurm lint bench pins

all: .venv/.run
	$(BIN)/snakemake -j8

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadgroup

test-wheel: .venv/.dev
	$(BIN)/pytest -m wheel

# Needs Debian's slurm-wlm, munge and iproute2.
test-slurm: .venv/.dev .venv-slurm/.run
	$(BIN)/pytest -m slurm

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules
	$(BIN)/snakemake --lint

bench: .venv/.bench
	$(BIN)/python -m benchmarks $(ONLY)

.venv/.run: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r envs/requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.dev: .venv/.run envs/requirements-dev.txt
	$(BIN)/pip install --quiet -r envs/requirements-dev.txt
	touch $@

.venv/.bench: .venv/.run
	$(BIN)/pip install --quiet -c envs/requirements.txt -e '.[bench]'
	touch $@

# Once installed, the Slurm plugin looks for a cluster on every run, so it lives apart.
.venv-slurm/.run: envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-slurm
	.venv-slurm/bin/pip install --quiet -c envs/requirements.txt -e '.[slurm]'
	touch $@

# Needs uv. Run it after changing the dependencies in pyproject.toml.
COMPILE := uv pip compile pyproject.toml --quiet --upgrade --universal --no-header --no-annotate
pins:
	$(COMPILE) -o envs/requirements.txt
	$(COMPILE) --extra test --extra lint -c envs/requirements.txt -o envs/requirements-dev.txt
