PYTHON ?= $(firstword $(shell for v in 3.14 3.13 3.12; do command -v python$$v; done) python3)
BIN := .venv/bin
EXTRAS := sim,realsense,ray,dev

# What the install copies or builds. Python sources are used where they lie.
BUILT := pyproject.toml requirements.lock $(wildcard packaging/* gaprl_*/package.xml \
	gaprl_msgs/CMakeLists.txt gaprl_msgs/*/* gaprl_*/launch/* gaprl_bringup/config/* \
	gaprl_bringup/*/profiles/* tests/doubles/interfaces/*/*)

# A sourced ROS install must not mix with the ROS wheels.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH LD_LIBRARY_PATH

.PHONY: demo test lint setup lock

demo: setup
	$(BIN)/gaprl demo --gif demo.gif

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup: .venv/installed

$(BIN)/pip:
	packaging/check-system $(PYTHON)
	$(PYTHON) -m venv .venv

.venv/installed: $(BUILT) | $(BIN)/pip
	$(BIN)/pip install --no-compile --constraint requirements.lock --editable '.[$(EXTRAS)]' \
		--config-settings cmake.define.GAPRL_TEST_INTERFACES=ON
	touch $@

# Resolves pyproject.toml afresh, installing nothing.
lock: $(BIN)/pip
	$(BIN)/pip install --quiet --dry-run --ignore-installed --report .venv/report.json '.[$(EXTRAS)]'
	$(BIN)/python packaging/lock.py .venv/report.json > requirements.lock
