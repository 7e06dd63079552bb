# Earshot needs no C compiler. Only the race detector does.
export CGO_ENABLED := 0
# The local model needs this toolchain, which Go fetches, and runs twenty times faster with its vector instructions.
export GOTOOLCHAIN := go1.27.3
export GOEXPERIMENT := simd

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -s -w -X main.version=$(VERSION)
PACKAGES ?= ./...
# Property tests repeat exactly. RAPID_SEED=0 tries other cases.
export RAPID_SEED ?= 1

# Each tool has its own module, so that none can lift a dependency of the product or of another tool.
tool = go tool -modfile=tools/$(1)/go.mod $(1)

.PHONY: model fit build run demo install test test-race generate lint eval bench chaos fuzz

build:
	go build -ldflags '$(LDFLAGS)' -o bin/earshot ./cmd/earshot

run: build
	exec bin/earshot serve

demo: build
	exec bin/earshot demo

install:
	go install -ldflags '$(LDFLAGS)' ./cmd/earshot

# Tests never reach the model's hub, so it is fetched first. This links far less than `earshot model fetch` does.
model:
	go run ./internal/dedupe/embedding/fetch

# Go cannot see that tests depend on the binary that they build, or on ../shared/data, so no result is cached.
# The output ends with the tests that were skipped, and why. ALL=1 adds the slow ones: of faults, of load, in a browser,
# and the README's build.
test: model
	$(call tool,gotestsum) -- $(if $(ALL),,-short) -count=1 -timeout 20m $(PACKAGES)

test-race: model
	CGO_ENABLED=1 $(call tool,gotestsum) -- -race -count=1 -timeout 20m $(PACKAGES)

generate:
	$(call tool,sqlc) generate
	$(call tool,templ) generate -log-level warn
	go run -C tools/redactgen . ../../internal/redact

lint:
	@unformatted=$$("$$(go env GOROOT)/bin/gofmt" -l .) && test -z "$$unformatted" || { echo "Run gofmt -w on: $$unformatted"; exit 1; }
	go vet ./...
	$(call tool,golangci-lint) run ./...
	$(call tool,workflowcheck) -test=false ./workflows/...

DATA ?= ../shared/data

# The products in heldout are measured, and nothing is fitted to them.
PRODUCTS = $(wildcard $(DATA)/*.jsonl bench/eval/testdata/*.jsonl)

eval: model
	go run ./bench/eval -others '$(PRODUCTS)' $(PRODUCTS) $(wildcard bench/eval/testdata/heldout/*.jsonl $(DATA)/*.jsonl.gz)

fit: model
	go run ./bench/eval -others '$(PRODUCTS)' -fit internal/dedupe/match/weights.json

# For example: make bench ONLY=accept,triage FOR=10s
bench: model
	go run ./bench $(if $(ONLY),-only '$(ONLY)') $(if $(FOR),-for $(FOR)) $(if $(REPORTS),-reports $(REPORTS)) $(if $(KEEP),-keep '$(KEEP)')

.PHONY: tools

# For tests against the real programs: Temporal's CLI and server, and a newer Postgres than the installed one.
tools:
	micromamba create --yes --quiet --prefix "$$HOME/.cache/earshot/tools" --channel conda-forge 'postgresql>=18' temporalio-cli

NODE ?= node
.PHONY: node-deps conformance

# Outside programs and data for the MCP tests. No lock file is kept: it would name the registry that was used.
node-deps:
	cd e2e/node && npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error

conformance: node-deps
	go run ./e2e/conformance -node $(NODE)

CHAOS ?=

chaos:
	go run ./e2e/chaos $(CHAOS)

FUZZTIME ?= 20s

# Go fuzzes one target at a time. It also shrinks every input that reaches new code, which unbounded takes the whole run.
fuzz:
	@set -e; git grep --untracked -o '^func Fuzz[A-Za-z]*' -- '*_test.go' | while IFS=': ' read -r file _ name; do \
		echo "== $$name in $${file%/*}"; go test "./$${file%/*}" -run '^$$' -fuzz "^$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x; \
	done
