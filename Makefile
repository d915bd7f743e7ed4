PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint

demo: .venv/monitor.installed
	$(BIN)/kinecoach demo $(ARGS)

test: .venv/dev.installed
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# One stamp for each extra, so that the demo never installs PyTorch.
.venv/%.installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@

# The built files that ship. DATA is the folder of public recordings; see docs/benchmarks.md.
.PHONY: model library running-lesson task-lesson
WEIGHTS = train/kinecoach_train/keypose/default.safetensors
LESSONS = edge/kinecoach/lesson/built_in
DATA ?= ../shared/data

model: .venv/dev.installed
	$(BIN)/kinecoach train generated -o $(WEIGHTS)
	$(BIN)/kinecoach export model $(WEIGHTS) -o edge/kinecoach/exercises/poses/default.onnx

library: .venv/dev.installed
	$(BIN)/python -m kinecoach_train.library $(DATA)/ui-prmd-vicon

runner = $(firstword $(subst _, ,$(notdir $(1))))
running-lesson: .venv/monitor.installed
	$(BIN)/kinecoach teach --rhythm -o $(LESSONS)/running.lesson \
		$(foreach take,$(sort $(wildcard $(DATA)/treadmill/runner*.csv)),$(call runner,$(take))=$(take))
	rm $(LESSONS)/running.lesson.svg

task-lesson: .venv/monitor.installed
	$(BIN)/kinecoach teach --task examples/lid-and-box.toml -o $(LESSONS)/lid-and-box.lesson
	rm $(LESSONS)/lid-and-box.lesson.svg
