# `make help` lists the targets. Outside programs and tools are kept in TEAMBOARD_CACHE.

export TEAMBOARD_CACHE ?= $(HOME)/.cache/teamboard
TOOLS := $(TEAMBOARD_CACHE)/bin
# Never ./...: that would walk web/node_modules.
PACKAGES := ./api/... ./bridges/... ./cmd/... ./internal/... ./mcp/... ./migrations/... ./runner/... ./server/... ./web
# These run thousands of git commands or calls in a row, which the race detector makes several times slower. `make test`
# has it watch their code through the tests of ./runner and ./server, and `make soak` through their own.
LONG_PACKAGES := internal/dev/demo runner/internal/checkout $(addprefix server/internal/,authority erase exchange exchange/format merge overview review search task)
# `make lint` runs vet.
GO_TEST := go test -vet off
E2E_PACKAGES = $(sort $(dir $(shell grep -rl --include='*_test.go' --exclude-dir=node_modules '^func TestE2E' .)))
NODE_MODULES := web/node_modules/.package-lock.json

.PHONY: help run build test e2e e2e-programs e2e-screens e2e-install e2e-agents e2e-packages lint generate tools web demo bench soak fuzz dist screenshots

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-13s %s\n", $$1, $$2 }' Makefile

run: needs-run build ## Start the tracker; flags go in ARGS
	PATH="$(CURDIR)/bin:$$PATH" exec bin/teamboard serve $(ARGS)

build: needs-build ## Build the programs into bin/
	go build -o bin/ ./cmd/teamboard ./cmd/teamboard-runner

test: needs-test $(NODE_MODULES) ## Run the Go tests on real PostgreSQL, most with the race detector, and the web tests
	CGO_ENABLED=1 $(GO_TEST) -race -timeout 20m $(filter-out $(addprefix %/,$(LONG_PACKAGES)),$(shell go list $(PACKAGES)))
	$(GO_TEST) -timeout 20m $(addprefix ./,$(LONG_PACKAGES))
	cd web && npm test

e2e: build e2e-install ## Run the end-to-end tests with real OpenCode, Gitea, S3 and Chromium
	@$(MAKE) --no-print-directory --jobs 2 --output-sync --keep-going e2e-programs e2e-screens

# Each of these two often waits, so they run side by side.
e2e-programs:
	$(GO_TEST) -tags e2e -run '^TestE2E' -count 1 -timeout 30m $(E2E_PACKAGES)

e2e-screens:
	cd web && TEAMBOARD_BIN="$(CURDIR)/bin/teamboard" npm run e2e

e2e-install: $(NODE_MODULES)
	@set -e; for script in $(filter-out scripts/install-agents.sh,$(wildcard scripts/install-*.sh)); do echo "sh $$script"; sh $$script; done

e2e-agents: ## Run every preset with its real agent program
	sh scripts/install-agents.sh
	go test -tags e2e,agents -run '^TestAgents' -count 1 -timeout 30m -v ./runner/internal/agent ./internal/dev/e2e

lint: tools $(NODE_MODULES) ## Run the linters, find stale generated files, and check the API's compatibility
	$(TOOLS)/golangci-lint run $(PACKAGES)
	cd web && npm run lint && npm run typecheck
	sh scripts/check-generated.sh
	sh scripts/check-api.sh

generate: tools $(NODE_MODULES) ## Regenerate queries, the OpenAPI document, the web types and web/dist
	@set -e; for config in $$(find server -name sqlc.yaml); do echo "sqlc $$config"; $(TOOLS)/sqlc generate --file $$config; done
	go run ./internal/dev/openapi
	cd web && npm run generate && npm run build

tools:
	@sh scripts/build-tools.sh

web: $(NODE_MODULES) ## Build the web application into web/dist
	cd web && npm run build

demo: needs-demo ## Start a board on which scripted agents work
	go run ./internal/dev/demo $(ARGS)

bench: $(NODE_MODULES) ## Measure a real server against its baselines
	go run ./internal/dev/bench $(ARGS)

soak: ## Run the long fault and property tests
	go test -race -timeout 0 $(addprefix ./,$(LONG_PACKAGES))
	go test -tags e2e,soak -timeout 0 -count 1 -v ./internal/dev/faults
	go test -tags e2e,soak -timeout 0 -count 1 -v -run Soak ./internal/dev/e2e
	go test -tags e2e,soak -timeout 0 -count 1 -v -run Soak ./server/internal/merge
	go test -tags soak -timeout 0 -count 1 -v -run ThePromises ./server/internal/authority -seeds 100 -steps 1500

fuzz: ## Run every fuzz target for FUZZTIME, two minutes unless given
	sh scripts/fuzz.sh

dist: ## Build the release archives, the Debian packages and their checksums into dist/
	sh scripts/dist.sh dist
	sh scripts/debian-packages.sh dist

e2e-packages: ## As root, install the Debian packages in a new Debian, boot its systemd, and take a task to a merge there
	CGO_ENABLED=0 go test -tags e2e,debian -run '^TestDebian' -count 1 -timeout 30m -v ./internal/dev/e2e

screenshots: $(NODE_MODULES) ## Take the pictures in docs/ again
	go run ./internal/dev/demo --screenshots docs/images

# Says what to install, before anything slow begins.
needs-%:
	@sh scripts/check-needs.sh $* $(if $(filter run,$*),$(ARGS))

$(NODE_MODULES): web/package-lock.json
	cd web && npm ci --no-audit --no-fund
