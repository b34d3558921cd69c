VERSION := v0.1.0
MODULE  := github.com/kubectl-eks/kubectl-eks
LDFLAGS := -s -w -X $(MODULE)/pkg/cmd.version=$(VERSION)

PKGS  ?= ./...
BENCH ?= .
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/kubectl-eks/tools

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT         := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

# Nothing that make runs may reach AWS or a metadata address. The lab sets an endpoint of its own.
OFFLINE := AWS_EC2_METADATA_DISABLED=true AWS_ENDPOINT_URL=http://127.0.0.1:1

.PHONY: build install demo test test-unit lint docs bench lab

build:
	go build -ldflags '$(LDFLAGS)' -o bin/ ./cmd/kubectl-eks

install:
	go install -ldflags '$(LDFLAGS)' ./cmd/kubectl-eks

demo: build
	bin/kubectl-eks audit --demo --fail-on never

test:
	go run ./test/cmd/lab -fetch
	$(OFFLINE) go test -timeout 40m $(PKGS)

# Tests that start a control plane are under test/, or in a folder named labtest.
test-unit:
	$(OFFLINE) go test $$(go list ./cmd/... ./pkg/... | grep -v /labtest)

lint: $(GOLANGCI_LINT)
	$(GOLANGCI_LINT) run --allow-parallel-runners $(PKGS)

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

# It takes about ten minutes, and its figures mean little on a busy machine.
bench:
	$(OFFLINE) go test -p 1 -run '^$$' -bench '$(BENCH)' -benchtime 3x -timeout 60m $(PKGS)

docs:
	UPDATE=1 go test ./pkg/cmd -run TestRuleReference

lab: build
	go run ./test/cmd/lab
