# Every target installs what it needs first. System packages come from apt, through sudo unless you are root.

PYTHON ?= python3
PYTEST_OPTIONS ?= -n 3 --dist worksteal
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

BROWSER := $(if $(shell command -v chromium || command -v chromium-browser || command -v google-chrome),,chromium)
TEST_PACKAGES := opensta iverilog verilator g++ ccache ghdl tcl git iproute2 libpython3-dev python3-tk $(BROWSER) \
	poppler-utils texlive-latex-recommended yosys

# Into the user's default cache, where dse finds a library whatever DSE_CACHE_DIR is.
FETCH_OSU018 := DSE_CACHE_DIR= .venv/bin/dse fetch osu018

define install_packages
@if ! command -v apt-get >/dev/null; then echo "There is no apt here. Install these yourself: $(1)"; exit 0; fi; \
missing=$$(for package in $(1); do \
	dpkg-query -W -f '$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; done); \
[ -z "$$missing" ] || { echo Installing $$missing; $(SUDO) apt-get update -qq && \
	$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; }
endef

.PHONY: sweep test test-tools lint setup docs reference tables lock

sweep: setup ## Run the quickstart study
	.venv/bin/dse sweep configs/quickstart.yaml

test: lint docs test-tools ## Lint, check types, build the manual and run the tests
	.venv/bin/python -m compileall -q src
	.venv/bin/pytest $(PYTEST_OPTIONS)

test-tools: .venv/installed
	$(call install_packages,$(TEST_PACKAGES))
	$(FETCH_OSU018)

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

# A sweep goes on without the ASIC tools: it gives its FPGA rows, and says what is missing.
setup: .venv/installed ## Install dse into .venv, with Icarus, Tcl for SDC files, and the ASIC tools
	-$(call install_packages,iverilog $(shell .venv/bin/python -c 'import tkinter' 2>/dev/null || echo python3-tk))
	-$(call install_packages,opensta)
	-$(FETCH_OSU018)

.venv/bin/uv:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 15) else "dse needs Python 3.11 to 3.14: set PYTHON")'
	$(call install_packages,$(shell $(PYTHON) -c 'import ensurepip' 2>/dev/null || echo python3-venv))
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet uv

.venv/installed: pyproject.toml requirements-dev.txt | .venv/bin/uv
	.venv/bin/uv pip install --quiet --compile-bytecode --python .venv -r requirements-dev.txt -e .
	.venv/bin/python -m compileall -q src
	touch $@

docs: .venv/installed ## Build the manual into site/, and fail on a broken link or anchor
	.venv/bin/mkdocs build --strict

reference: .venv/installed ## Rewrite the reference pages that come from the code
	.venv/bin/python docs/scripts/reference.py

tables: .venv/installed ## Rewrite the docs' tables from results/
	.venv/bin/python docs/scripts/tables.py

lock: | .venv/bin/uv ## Lock the development dependencies anew
	.venv/bin/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		pyproject.toml -o requirements-dev.txt

include nightly.mk
