# 'make demo' and 'make test' do all their set-up on Debian 12; they need only Go.

GO ?= go
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

RUN_PACKAGES := make g++ gcc-12-plugin-dev libprotozero-dev
# gcc-12-multilib gives -m32. The usual gcc-multilib conflicts with the cross compiler.
TEST_PACKAGES := $(RUN_PACKAGES) g++-11 gcc-11-plugin-dev gfortran-12 \
	gcc-12-aarch64-linux-gnu gcc-12-plugin-dev-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user \
	autoconf automake gdb meson sccache mypy-protobuf python3-grpcio python3-grpc-tools \
	ccache clang clang-format cmake csmith libcsmith-dev distcc git googletest graphviz iproute2 libstb-dev ninja-build \
	gcc-12-source xz-utils gcc-12-multilib valgrind fonts-dejavu-core libclang-rt-14-dev llvm-14 afl++

# The newest GCC under test comes from conda-forge, and is kept outside the tree.
CONDA_GCC := 16
CONDA := $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))))
TOOLS := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/gimbal-test
CONDA_PREFIX_GCC := $(TOOLS)/gcc$(CONDA_GCC)
GIMBAL_TEST_CONDA ?= $(if $(CONDA),$(CONDA_PREFIX_GCC))

# golangci-lint takes minutes to compile, so conda-forge's build is preferred.
LINT_VERSION := 2.12.2
LINT := $(TOOLS)/lint$(LINT_VERSION)/bin/golangci-lint
# Debian has neither ruff nor protobuf's types.
PYTHON_LINTERS := ruff=0.16 mypy=2.3 types-protobuf=7
PYTHON_LINT := $(TOOLS)/python-lint$(firstword $(shell echo $(PYTHON_LINTERS) | cksum))

# go test's cache doesn't know that tests run the gimbal binary and GCC, and 'lint' runs vet.
TEST = GIMBAL_TEST_STRICT=1 GIMBAL_TEST_SKIP_LOG='$(SKIP_LOG)' GIMBAL_TEST_CONDA='$(GIMBAL_TEST_CONDA)' $(GO) test -count=1 -vet=off
SKIP_LOG = $(CURDIR)/build/test/$@.skipped

# Runs go test with the arguments, and then lists the skipped tests under their reasons.
define run-tests
@mkdir -p build/test && : >'$(SKIP_LOG)'
$(TEST) $(1)
@LC_ALL=C sort '$(SKIP_LOG)' | awk -F '\t' '$$1 != reason { reason = $$1; print "Skipped: " reason } { print "    " $$2 }'
endef

ENGINE := actors app supervisor transport internal/engine internal/pin e2e/engine e2e/gather
QUICK := actors app supervisor transport ir pass/... e2e/engine internal/config/... internal/report/... internal/sdk/... \
	$(addprefix passes/,cleanphis forbidcalls licm lintcalls promoteargs specialize stats taint)
SHIM_TEST := TestShimCompilesWithoutWarnings
GENERATED := '*.pb.go' '*.pb.h'

.PHONY: build package demo test test-quick test-long set-up shims unit race lint lint-python tidy generated run-packages test-packages conda-gcc

build:
	$(GO) build -o bin/gimbal ./cmd/gimbal

# Static, so that the tarball needs no particular C library.
package:
	CGO_ENABLED=0 $(GO) build -trimpath -ldflags='-s -w' -o build/static/gimbal ./cmd/gimbal
	GO='$(GO)' packaging/package.sh build/static/gimbal build/package

demo: run-packages build
	@examples/demo/show.sh "$(CURDIR)/bin/gimbal"

# One step at a time, since each uses every core; the quick ones first.
test:
	@$(MAKE) --no-print-directory -j1 tidy generated lint unit race

# For use while working: the engine, the IR, the SDK and some passes, with GCC 12 alone.
test-quick: run-packages
	GIMBAL_TEST_STRICT=1 $(GO) test -count=1 -short $(QUICK:%=./%)

# Adds the tests that are too slow for CI.
test-long: export GIMBAL_TEST_LONG := 1
test-long: shims
	$(call run-tests,-timeout 2h -skip $(SHIM_TEST) ./...)

# Go compiles while the rest is downloaded.
set-up: run-packages
	@$(MAKE) --no-print-directory -j3 test-packages conda-gcc '$(LINT)' $(if $(CONDA),'$(PYTHON_LINT)/.complete') build

# This builds the shims with -Wall -Werror, and the other tests use those.
shims: set-up
	$(call run-tests,-run $(SHIM_TEST) ./gcc)

# The engine's tests are left to 'race'.
unit: shims
	$(call run-tests,-timeout 30m -skip $(SHIM_TEST) $$($(GO) list ./... | grep -v $(ENGINE:%=-e '/gimbal/%\b')))

# testenv then builds gimbal with -race too.
race: shims
	$(call run-tests,-timeout 30m -race $(ENGINE:%=./%/...))

lint: set-up lint-python
	$(GO) vet ./...
	'$(LINT)' run
	find gcc bench \( -name '*.cc' -o -name '*.h' \) ! -name '*.pb.h' ! -path '*/testdata/*' -exec clang-format --dry-run -Werror {} +

lint-python: set-up
ifeq ($(CONDA),)
	@echo "examples/python is not linted: that needs micromamba, mamba or conda in PATH."
else
	@$(MAKE) -s -C examples/python lint LINTERS='$(PYTHON_LINT)/bin/'
endif

tidy:
	@$(GO) mod tidy -diff || { echo "If go.mod or go.sum differs above, commit what 'go mod tidy' writes." >&2; exit 1; }

generated: set-up
	@sums() { git ls-files -z --cached --others --exclude-standard $(GENERATED) | xargs -0 cksum; }; \
	before=$$(sums) && $(GO) run ./cmd/internal/generate && [ "$$before" = "$$(sums)" ] || \
	{ echo "The generated code was not current: commit what 'go run ./cmd/internal/generate' wrote." >&2; exit 1; }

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

# After GCC, since two installs must not share conda's cache at once.
$(LINT): | conda-gcc
ifeq ($(CONDA),)
	GOBIN='$(@D)' $(GO) install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
else
	rm -rf '$(@D:/bin=)'
	$(CONDA) create -qy -p '$(@D:/bin=)' --override-channels -c conda-forge golangci-lint=$(LINT_VERSION)
endif

$(PYTHON_LINT)/.complete: | $(LINT)
	rm -rf '$(@D)'
	$(CONDA) create -qy -p '$(@D)' --override-channels -c conda-forge $(PYTHON_LINTERS)
	touch '$@'
