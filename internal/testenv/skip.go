package testenv

// This file declares every reason for which a test may be skipped.
// TestOnlyThisPackageSkips keeps other files from skipping by themselves.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A Reason is a cause for a skip that 'make test' accepts, and prints.
type Reason struct{ text string }

// The reasons that installing a package cannot remove.
var (
	NoUpstreamPIN = Reason{"PIN_SERVER does not name a build of openEuler's server"}
	NoMustTail    = Reason{"musttail came with GCC 15"}
	NotX86        = Reason{"the input is for x86-64"}
	NoPerfEvents  = Reason{"the kernel does not allow perf events"}

	tooLong      = Reason{"too long for CI; 'make test-long' runs these"}
	noNamespaces = Reason{"namespaces cannot be made, and " + noNamespacesVariable + " is set"}
)

const (
	strictVariable       = "GIMBAL_TEST_STRICT"
	skipLogVariable      = "GIMBAL_TEST_SKIP_LOG"
	noNamespacesVariable = "GIMBAL_TEST_NO_NAMESPACES"
)

// Skip skips a test. Since go test prints nothing of that, Skip also adds a line
// to the file that GIMBAL_TEST_SKIP_LOG names, which 'make test' prints.
func Skip(t testing.TB, reason Reason) {
	t.Helper()
	if path := os.Getenv(skipLogVariable); path != "" {
		if err := logSkip(path, t.Name(), reason); err != nil {
			t.Fatal(err)
		}
	}
	t.Skip(reason.text)
}

func logSkip(path, test string, reason Reason) error {
	pkg, err := filepath.Rel(Root(), packageDir)
	if err != nil {
		return err
	}
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(log, "%s\t%s %s\n", reason.text, pkg, test)
	return errors.Join(err, log.Close())
}

// go test starts a test binary in the directory of its package.
var packageDir, _ = os.Getwd()

// missing ends a test that lacks something which 'make test' provides or
// requires. In strict mode that is a failure; else a skip.
func missing(t testing.TB, message string) {
	t.Helper()
	if os.Getenv(strictVariable) != "" {
		t.Fatal(message)
	}
	t.Skip(message)
}

// Need ends a test that lacks a program or, given an absolute path, a file.
// Under 'make test', which installs them all, that is a failure; else a skip.
func Need(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if !present(name) {
			missing(t, name+" is missing; 'make test' installs it")
		}
	}
}

func present(name string) bool {
	if filepath.IsAbs(name) {
		_, err := os.Stat(name)
		return err == nil
	}
	_, err := exec.LookPath(name)
	return err == nil
}

// NoNamespaces ends a test that could not make a namespace, as [Need] would.
// Many containers forbid them, so a user can ask for a declared skip instead.
func NoNamespaces(t testing.TB, cause string) {
	t.Helper()
	if os.Getenv(noNamespacesVariable) != "" {
		Skip(t, noNamespaces)
	}
	missing(t, fmt.Sprintf("%s\nThis test needs to make namespaces. Where that is forbidden, set %s=1 to skip it.", cause, noNamespacesVariable))
}

// Long skips a test that is too slow for CI, unless 'make test-long' runs it.
func Long(t testing.TB) {
	t.Helper()
	if !IsLong() {
		Skip(t, tooLong)
	}
}

// IsLong reports whether 'make test-long' runs the tests.
func IsLong() bool { return os.Getenv("GIMBAL_TEST_LONG") != "" }
