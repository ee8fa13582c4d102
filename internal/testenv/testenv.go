// Package testenv gives tests the real things: the gimbal binary, the compilers
// under test and the self-checking programs.
//
// Tests that use it run in parallel freely. They share one binary and one cache
// of shims, under build/test in the checkout, between packages and test runs.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/cache"
)

// Root returns the top of the checkout.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Cache returns the GIMBAL_CACHE that tests share.
func Cache() string {
	if dir := os.Getenv("GIMBAL_CACHE"); dir != "" {
		return dir
	}
	return filepath.Join(Root(), "build", "test", "cache")
}

// Binary returns the path of gimbal, built from the checkout. Under
// go test -race, it has the race detector too.
//
// go test's cache cannot see what the binary depends on: pass -count=1.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := binary()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var binary = sync.OnceValues(func() (string, error) { return build("./cmd/gimbal", raceEnabled()) })

// Self returns the path of the test binary, which many tests also run as a pass server.
func Self(t testing.TB) string {
	t.Helper()
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Build compiles a main package of the checkout, such as "./e2e/testdata/server".
func Build(t testing.TB, pkg string) string {
	t.Helper()
	path, err := build(pkg, raceEnabled())
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// BuildPlain is like Build, but never adds the race detector, and builds once for all tests.
func BuildPlain(t testing.TB, pkg string) string {
	t.Helper()
	once, _ := plainBuilds.LoadOrStore(pkg, sync.OnceValues(func() (string, error) { return build(pkg, false) }))
	path, err := once.(func() (string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var plainBuilds sync.Map

// build links only if the file is out of date, and one test process at a time.
func build(pkg string, race bool) (string, error) {
	dir := "bin"
	if race {
		dir = "bin-race"
	}
	out := filepath.Join(Root(), "build", "test", dir, pkg, filepath.Base(pkg))
	lock, err := cache.Lock(filepath.Dir(out))
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	cmd := exec.Command("go", "build", "-buildvcs=false", fmt.Sprint("-race=", race), "-o", out, pkg)
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return out, nil
}
