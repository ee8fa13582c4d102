# 'make demo' and 'make test' do all their set-up on Debian 12; they need only Go.

GO ?= go
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

RUN_PACKAGES := make g++ gcc-12-plugin-dev libprotozero-dev
TEST_PACKAGES := $(RUN_PACKAGES) g++-11 gcc-11-plugin-dev \
	gcc-12-aarch64-linux-gnu gcc-12-plugin-dev-aarch64-linux-gnu \
	ccache clang clang-format cmake csmith libcsmith-dev git googletest graphviz libstb-dev ninja-build

# The newest GCC under test comes from conda-forge, and is kept outside the tree.
CONDA_GCC := 16
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
CONDA_PREFIX_GCC := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/gimbal-test/gcc$(CONDA_GCC)
GIMBAL_TEST_CONDA ?= $(if $(CONDA),$(CONDA_PREFIX_GCC))

TEST_ENV := GIMBAL_TEST_STRICT=1 GIMBAL_TEST_CONDA='$(GIMBAL_TEST_CONDA)'
ENGINE := ./actors/... ./app/... ./supervisor/... ./transport/...
GENERATED := '*.pb.go' '*.pb.h'

.PHONY: build demo test test-long unit race lint generated run-packages test-packages conda-gcc
.NOTPARALLEL:

build:
	$(GO) build -o bin/gimbal ./cmd/gimbal

demo: run-packages build
	@examples/demo/show.sh "$(CURDIR)/bin/gimbal"

test: unit race lint generated

# Adds the tests that are too slow for CI.
test-long: test-packages conda-gcc
	$(TEST_ENV) GIMBAL_TEST_LONG=1 $(GO) test -count=1 -timeout 2h ./...

# go test's cache doesn't know that tests run the gimbal binary and GCC.
unit: test-packages conda-gcc
	$(TEST_ENV) $(GO) test -count=1 -timeout 30m ./...

race: test-packages
	GIMBAL_TEST_STRICT=1 GIMBAL_TEST_CONDA= $(GO) test -count=1 -race $(ENGINE)

lint: test-packages
	$(GO) vet ./...
	$(GO) tool -modfile=.ci/lint.mod golangci-lint run
	find gcc bench \( -name '*.cc' -o -name '*.h' \) ! -name '*.pb.h' -exec clang-format --dry-run -Werror {} +

generated:
	@sums() { git ls-files -z --cached --others --exclude-standard $(GENERATED) | xargs -0 cksum; }; \
	before=$$(sums) && $(GO) run ./internal/cmd/generate && [ "$$before" = "$$(sums)" ] || \
	{ echo "The generated code was not current: commit what 'go run ./internal/cmd/generate' wrote." >&2; exit 1; }

run-packages: PACKAGES := $(RUN_PACKAGES)
test-packages: PACKAGES := $(TEST_PACKAGES)
run-packages test-packages:
	@command -v dpkg-query >/dev/null || { echo "Not Debian: install the equivalents of $(PACKAGES) yourself."; exit 0; }; \
	missing=$$(for p in $(PACKAGES); do \
		dpkg-query -W -f '$${db:Status-Status}\n' $$p 2>/dev/null | grep -qx installed || echo $$p; done); \
	[ -z "$$missing" ] || { echo Installing $$missing; $(SUDO) apt-get update -q && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends $$missing; }

conda-gcc: $(if $(filter $(CONDA_PREFIX_GCC),$(GIMBAL_TEST_CONDA)),$(CONDA_PREFIX_GCC)/.complete)
ifeq ($(GIMBAL_TEST_CONDA),)
	@echo "GCC $(CONDA_GCC) is left out of the tests: it needs micromamba, mamba or conda in PATH. GCC 11 and 12 are tested."
	@[ -z "$$CI" ] || { echo "CI must test GCC $(CONDA_GCC)." >&2; exit 1; }
endif

$(CONDA_PREFIX_GCC)/.complete:
	rm -rf '$(@D)'
	$(CONDA) create -qy -p '$(@D)' --override-channels -c conda-forge 'gxx_impl_linux-64=$(CONDA_GCC)' gmp
	touch '$@'
