package gcc

// What a build has shown of compilers that no pass reached.

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

// Warnings describes the compilers that ran, or may have run, without the
// passes. Call it after the build and before removing the run's directory.
func (h *Hooks) Warnings() []string {
	var failures []string
	dir := filepath.Join(h.dir, failuresDir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			failures = append(failures, "a compiler could not be hooked, so its units failed: "+string(text))
		}
	}
	slices.Sort(failures)
	if h.Lost() {
		failures = append(failures, "gimbal's cache was removed during the build, so compilers that started after that reached no pass")
	}
	return slices.Concat(h.warnings, slices.Compact(failures), clangWarnings(filepath.Join(h.dir, clangLog)), languageWarnings(h.dir))
}

// Lost reports whether the wrappers have been removed since the build started.
func (h *Hooks) Lost() bool {
	now, _ := os.Readlink(filepath.Join(h.wrappers, epochFile))
	return now != h.epoch || !exists(filepath.Join(h.wrappers, "cc1"))
}

// clangJob matches a line of Clang's log that made an object or assembly:
// the program, its output, then times and memory.
var clangJob = regexp.MustCompile(`(?m)^"[^"]*clang[^"]*","(.*\.(?:o|obj|lo|s|bc))",`)

func clangWarnings(log string) []string {
	text, _ := os.ReadFile(log)
	jobs := clangJob.FindAllSubmatch(text, -1)
	if len(jobs) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Clang cannot be hooked: the %d file(s) that it made, such as %s, reached no pass", len(jobs), jobs[0][1])}
}
