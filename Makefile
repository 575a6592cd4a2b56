PYTHON ?= python3
BIN := .venv/bin

# A sourced ROS brings its own rclpy, and must not be mixed with the wheels.
ifdef AMENT_PREFIX_PATH
VENV_FLAGS := --system-site-packages
EXTRAS := sim
else
EXTRAS := sim,ros
endif

.PHONY: demo test lint

demo: .venv/demo.stamp
	ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST $(BIN)/selfmodel up sim exit_when_done:=true

test: lint
	$(BIN)/pytest -n 2

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv $(VENV_FLAGS) .venv

.venv/demo.stamp: setup.py | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]'
	touch $@

.venv/test.stamp: setup.py | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS),dask,test]'
	touch $@ .venv/demo.stamp
