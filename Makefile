PYTHON ?= python3
BIN := .venv/bin
PROTO_BIN := .venv-proto/bin
NODE_KIT := agents/starter-node
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint proto proto-check peers bench endurance

demo: .venv/.product
	$(BIN)/arena demo

test: $(NODE_KIT)/node_modules/.installed .venv/.development
	$(BIN)/python -m compileall -q arena  # the tests start hundreds of processes
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.development proto-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

peers: .venv-peers/.installed

bench: .venv/.development peers
	$(BIN)/python -m benchmarks.goals
	$(BIN)/python -m benchmarks.interfaces
	$(BIN)/python -m benchmarks.workers
	$(BIN)/python -m benchmarks.simulation
	$(BIN)/python -m benchmarks.racing
	$(BIN)/python -m benchmarks.formation --only speed
	$(BIN)/python -m benchmarks.training
	$(BIN)/python -m benchmarks.models
	$(BIN)/python -m benchmarks.ratings
	$(BIN)/python -m benchmarks.grpc_match
	$(BIN)/python -m benchmarks.replay_size
	$(BIN)/python -m benchmarks.replay_export
	$(BIN)/python -m benchmarks.site
	$(BIN)/python -m benchmarks.spectators

endurance: .venv/.development
	$(BIN)/python -m benchmarks.links
	$(BIN)/python -m benchmarks.durability
	$(BIN)/python -m benchmarks.soak
	$(BIN)/python -m benchmarks.soak --crowd

generate = $(PROTO_BIN)/python -m grpc_tools.protoc -Iproto --python_out=$(1) --pyi_out=$(1) proto/arena/v1/*.proto && \
	$(PROTO_BIN)/python -m grpc_tools.protoc -Iproto --grpc_python_out=$(1) proto/arena/v1/lobby.proto proto/arena/v1/query.proto

proto: .venv-proto/.tools
	$(call generate,.)

proto-check: .venv-proto/.tools
	$(PROTO_BIN)/buf lint proto
	rm -rf build/proto && mkdir -p build/proto
	$(call generate,build/proto)
	diff -r -x __init__.py -x __pycache__ build/proto/arena/v1 arena/v1

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/.development: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev,onnx,ray,sb3]'
	touch $@ .venv/.product

$(NODE_KIT)/node_modules/.installed: $(NODE_KIT)/package.json $(NODE_KIT)/package-lock.json
	@command -v node >/dev/null && command -v npm >/dev/null || \
		{ echo "The tests of $(NODE_KIT) need Node 18.19 or later, and npm. On Debian: apt-get install nodejs npm" >&2; exit 1; }
	cd $(NODE_KIT) && npm ci --no-audit --no-fund
	touch $@

.venv-proto/.tools: proto/requirements.txt
	$(PYTHON) -m venv .venv-proto
	$(PROTO_BIN)/pip install --quiet --requirement $<
	touch $@

.venv-peers/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet --requirement $<
	touch $@
