PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint translations

run: .venv/run-ready
	$(BIN)/casewise serve --example-if-empty

test: .venv/test-ready .venv/oidc/ready
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/test-ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Brings the Korean catalogue up to date with the source, and compiles it. Run it again after translating.
translations: .venv/test-ready
	$(BIN)/pybabel -q extract -F pyproject.toml -k n_:1,2 -k n_listed:1,2 --no-location --sort-output --project casewise -o .venv/casewise.pot .
	$(BIN)/pybabel -q update -D casewise -d core/casewise/locales -i .venv/casewise.pot -N -w 1000 --ignore-obsolete --ignore-pot-creation-date
	$(BIN)/pybabel -q compile -D casewise -d core/casewise/locales

.venv/pyvenv.cfg: .python-version
	$(PYTHON) -m venv --clear .venv

.venv/run-ready: pyproject.toml requirements.txt .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/test-ready: pyproject.toml requirements.txt .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet -e '.[dev,notify,team]'
	touch $@ .venv/run-ready

# The tests sign in against this server. It needs an older Authlib, so it has an environment of its own.
.venv/oidc/ready: .venv/pyvenv.cfg
	$(PYTHON) -m venv .venv/oidc
	.venv/oidc/bin/python -m pip install --quiet 'oidc-provider-mock>=0.4.8,<0.5' 'authlib>=1.9,<1.10'
	touch $@
