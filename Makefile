BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test test-install test-windows arena lint bench docs lock

demo:
	@python3 -m scripts.demo

test: $(READY)
	$(BIN)/python -m scripts.install_tools
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not arena and not client and not install"

test-install: $(READY)
	$(BIN)/python -m scripts.install_tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "install and not client"

arena: $(READY)
	$(BIN)/python -m scripts.install_tools --clients
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "arena or client"

test-windows: $(READY)
	$(BIN)/python -m scripts.install_windows
	$(BIN)/pytest tests/test_powershell.py
	$(BIN)/python -m tests.wine

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(READY)
	$(BIN)/python -m scripts.bench $(INPUTS)

docs: $(READY)
	$(BIN)/python -m scripts.generate

lock: $(READY)
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --no-annotate \
		--custom-compile-command "make lock" --output-file hooks/requirements.lock

$(READY): pyproject.toml
	python3 -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
