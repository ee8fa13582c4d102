package testenv

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// raceEnabled reports whether the test binary was built with -race. If so, the
// gimbal binary is built in the same way.
func raceEnabled() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// raceOptions is a value for GORACE. It has each process report its races to a
// file in dir, since many tests expect a failure or ignore standard error. It
// also stops each process from sleeping for a second when it exits.
func raceOptions(dir string) string {
	return fmt.Sprintf(`%s atexit_sleep_ms=0 log_path="%s/race"`, os.Getenv("GORACE"), dir)
}

// raceReports returns an error that quotes the reports in dir, if there are any.
func raceReports(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) == 0 {
		return err
	}
	var reports []byte
	for _, entry := range entries {
		report, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		reports = append(reports, report...)
	}
	return fmt.Errorf("the race detector reported from a child process:\n%s", reports)
}

// watchRaces returns variables for a test's commands. The test fails if a
// process that inherits them has a data race.
func watchRaces(t testing.TB) (env []string) {
	t.Helper()
	if !raceEnabled() {
		return nil
	}
	dir := t.TempDir()
	t.Cleanup(func() {
		if err := raceReports(dir); err != nil {
			t.Error(err)
		}
	})
	return []string{"GORACE=" + raceOptions(dir)}
}

// Main runs the tests of a package that starts engines in its own process, and
// exits. It gives those engines and their pass servers what a [Dir] gives its
// commands: the shared cache, and a watch for data races.
func Main(m *testing.M) {
	status, err := runTests(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func runTests(m *testing.M) (status int, err error) {
	dir, err := os.MkdirTemp("", "races")
	if err != nil {
		return 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err := errors.Join(os.Setenv("GIMBAL_CACHE", Cache()), os.Setenv("GORACE", raceOptions(dir))); err != nil {
		return 0, err
	}
	status = m.Run()
	return status, raceReports(dir)
}
