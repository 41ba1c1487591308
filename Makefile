PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# A system's ROS 2 is used where it has been sourced; the wheels must not be mixed with it.
VENV_OPTIONS := $(if $(ROS_DISTRO),--system-site-packages)
# Exact versions were resolved for Python 3.11 and 3.10. Others get the ranges in setup.py.
VERSION := $(shell $(PYTHON) -c 'import sys; print("%d.%d" % sys.version_info[:2])')
PINS := $(if $(filter 3.11,$(VERSION)),-c constraints.txt,$(addprefix -c ,$(wildcard constraints-$(VERSION).txt)))
UV_INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python $(PINS)

# Nothing is compiled at installation, so each module must be able to keep its bytecode.
unexport PYTHONDONTWRITEBYTECODE
export OMP_NUM_THREADS := 1
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: install browser demo test test-long lint warm warm-control messages mutations stubs docs model

install: $(INSTALLED)

$(INSTALLED): setup.py constraints.txt
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv
	@# uv is several times quicker, but only pip's settings know where a CPU build of PyTorch is kept.
	$(BIN)/python -m pip install --quiet --no-compile --no-deps $(PINS) uv torch
	$(UV_INSTALL) --editable '.[train,cluster,detector,v2x,dev]'
ifndef ROS_DISTRO
	$(UV_INSTALL) --editable '.[ros]' \
		|| echo "There are no ROS 2 wheels for this machine: only the lockstep runner will work."
endif
	touch $@

browser:
	@{ command -v chromium || command -v chromium-browser; } > /dev/null || \
		{ apt-get update -qq && apt-get install -qq --yes --no-install-recommends chromium > /dev/null; } || \
		{ echo "The pages are tested in Chromium: install it, and run this again."; exit 1; }

demo: install
	$(BIN)/guardian demo --live

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Compiles the kernels once, where each test process would otherwise compile them side by side.
warm: install
	$(BIN)/python -m tools.warm_up

# The controller's are the last that `warm` comes to, so the other core does them meanwhile.
warm-control: install
	$(BIN)/python -m tools.warm_up_control

messages: install
	-$(BIN)/python -c 'from guardian.live.interfaces import message_prefixes; message_prefixes()'

# The live graph runs in real time, and so gets the machine to itself.
LIVE_TESTS := test/guardian/test_live.py
SAFETY_TESTS := test/vehicle_node/test_gate.py test/vehicle_node/test_machine.py

test:
	$(MAKE) --jobs 2 browser install
	$(MAKE) --jobs 2 warm lint warm-control messages
	$(BIN)/coverage run -m pytest --quiet $(SAFETY_TESTS)
	$(BIN)/coverage report
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder --ignore $(LIVE_TESTS) -m 'not long'
	$(BIN)/pytest $(LIVE_TESTS) -m 'not long'

test-long: browser install
	$(BIN)/pytest -m long

mutations: install
	rm -rf mutants
	$(BIN)/mutmut run > /dev/null
	$(BIN)/mutmut results

stubs: install
	$(BIN)/python -m tools.message_stubs > guardian_core/messages.pyi

docs: install
	$(BIN)/python -m tools.reference > docs/reference.md

# The shipped steering model. UDACITY is a folder with udacity_ch2.mp4 and udacity_ch2.csv.
UDACITY ?= ../shared/data/steering
SHIPPED := perception_node/models/shipped
DRIVES := runs/model-data
APPROACHES := $(addprefix $(DRIVES)/approaches-,10 11)
SIMULATED := $(addprefix $(DRIVES)/simulated-,0 1 2 3 4 5 6 7)

$(DRIVES)/simulated-%: | install
	$(BIN)/guardian demonstrate --seed $* --out $@

$(DRIVES)/approaches-%: | install
	$(BIN)/guardian demonstrate --approaches --clips 1500 --seed $* --out $@

$(DRIVES)/udacity-0-3119: | install
	$(BIN)/guardian import video $(UDACITY)/udacity_ch2.mp4 --labels $(UDACITY)/udacity_ch2.csv \
		--frames 0-3119 --out $@

model: $(APPROACHES) $(SIMULATED) $(DRIVES)/udacity-0-3119 | $(DRIVES)/simulated-8
	$(BIN)/guardian train $^ --steps 24000 --out $(SHIPPED) --overwrite
	$(BIN)/guardian evaluate $(DRIVES)/simulated-8 --model $(SHIPPED) --approve
