PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PYTEST := $(BIN)/python -m pytest -n 2 --dist worksteal
WITH_SERVERS := $(BIN)/python -m tests.services

.PHONY: run test test-all bench lint messages

run: $(VENV)/requirements.txt
	@exec $(BIN)/python manage.py serve --demo $(ARGS)

# ARGS="-k name" runs just those, on the embedded database.
test: $(VENV)/requirements-dev.txt
	@$(BIN)/python -m compileall -q $(dir $(wildcard */__init__.py)) # tests start hundreds of processes
ifdef ARGS
	$(PYTEST) $(ARGS)
else
	$(PYTEST) -m "not site and not slow"
	$(WITH_SERVERS) $(PYTEST) tests/browser/test_first_day.py tests/browser/test_working_day.py
endif

test-all: test
	$(PYTEST) -m "site or slow"
	$(WITH_SERVERS) $(PYTEST) -m "database or site"

# ARGS="--help" says how to run a part.
bench: $(VENV)/requirements-dev.txt
	@$(BIN)/python -m benchmarks $(ARGS)

lint: $(VENV)/requirements-dev.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# After changing any text that users read. Needs GNU gettext.
messages: $(VENV)/requirements.txt
	$(BIN)/python manage.py makemessages --locale es --ignore tests --ignore benchmarks --no-location --no-obsolete
	msgfmt --check -o noshow_site/locale/es/LC_MESSAGES/django.mo noshow_site/locale/es/LC_MESSAGES/django.po

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "NoShow needs Python 3.11 or later.")'
	$(PYTHON) -m venv $(VENV)

# A copy of each file marks it as installed.
$(VENV)/requirements.txt: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $<
	@cp $< $@

$(VENV)/requirements-dev.txt: requirements-dev.txt $(VENV)/requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r $<
	@cp $< $@
