PYTHON ?= python3
CONFIG ?= config/config.yaml
export CONFIG

.PHONY: run test site

run: .venv/installed
	.venv/bin/eegleak run "$$CONFIG"

test: .venv/installed-dev
	.venv/bin/pytest --numprocesses 2 --dist loadgroup

site: .venv/installed-dev
	.venv/bin/mkdocs build

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml envs/constraints.txt | .venv/bin/python
	.venv/bin/pip install --quiet --constraint envs/constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml envs/constraints.txt | .venv/bin/python
	.venv/bin/pip install --quiet --constraint envs/constraints.txt --editable ".[dev]"
	touch $@ .venv/installed
