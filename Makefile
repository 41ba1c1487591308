PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# A system's ROS 2 is used where it has been sourced; the wheels must not be mixed with it.
VENV_OPTIONS := $(if $(ROS_DISTRO),--system-site-packages)
# The exact versions were resolved for Python 3.11. Others get the ranges in setup.py.
PINS = $$($(BIN)/python -c 'import sys; print("-c constraints.txt" * (sys.version_info[:2] == (3, 11)))')

export OMP_NUM_THREADS := 1
export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST

.PHONY: install demo test lint mutations stubs model

install: $(INSTALLED)

$(INSTALLED): setup.py constraints.txt
	$(PYTHON) -m venv $(VENV_OPTIONS) .venv
	$(BIN)/python -m pip install --quiet $(PINS) --editable '.[train,map,cluster,v2x,dev]'
ifndef ROS_DISTRO
	$(BIN)/python -m pip install --quiet $(PINS) --editable '.[ros]' \
		|| echo "There are no ROS 2 wheels for this machine: only the lockstep runner will work."
endif
	touch $@

demo: install
	$(BIN)/guardian demo --live

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The live graph runs in real time, and so gets the machine to itself.
LIVE_TESTS := test/guardian/test_live.py
SAFETY_TESTS := test/vehicle_node/test_gate.py test/vehicle_node/test_machine.py

test: lint
	$(BIN)/coverage run -m pytest --quiet $(SAFETY_TESTS)
	$(BIN)/coverage report
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore $(LIVE_TESTS)
	$(BIN)/pytest $(LIVE_TESTS)

mutations: install
	rm -rf mutants
	$(BIN)/mutmut run > /dev/null
	$(BIN)/mutmut results

stubs: install
	$(BIN)/python -m tools.message_stubs > guardian_core/messages.pyi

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
