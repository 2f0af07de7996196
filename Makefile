# Everything here needs only Go and make, except lint (also Node.js) and bench (see docs/performance.md).

DATA   ?= data
LISTEN ?= 127.0.0.1:8080
CORPUS ?= $(wildcard ../shared/corpus/zh.txt)

GOLANGCI_VERSION := v2.12.2
GOLANGCI ?= .tools/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

.PHONY: help run build test lint bench

help: ## List the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' $(MAKEFILE_LIST)

run: build ## Serve the demo; DATA and LISTEN say where
	bin/commentd serve --data $(DATA) --listen $(LISTEN) --demo

build: ## Write the programs to bin/
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/... ./bench/commentbench

test: ## Run the tests; RACE=1 adds the race detector
	go test $(if $(RACE),-race) ./...

lint: $(GOLANGCI) node_modules ## Run the linters and the type checkers
	go vet ./...
	$(GOLANGCI) run
	npx eslint .
	npx tsc

bench: build ## Measure speed beside baselines; ONLY names some of the benchmarks
	go run ./bench/ratios --corpus "$(CORPUS)" $(ONLY)

$(GOLANGCI):
	GOBIN="$(abspath $(@D))" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	@touch $@
