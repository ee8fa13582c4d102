package account

// The compiles whose outputs are not in the results. Most were probes.

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/proc"
)

// isProbePlace reports whether a path is where CMake or Meson keeps the outputs of its probes.
func isProbePlace(path string) bool {
	_, inside, _ := strings.Cut(path, "/CMakeFiles/")
	dir, _, isDir := strings.Cut(inside, "/")
	return isDir && filepath.Ext(dir) != ".dir" || strings.Contains(path, "/meson-private/")
}

// isConftest reports whether a file is named as those of Autoconf's probes are.
func isConftest(path string) bool { return strings.HasPrefix(filepath.Base(path), "conft") }

// sortLeftovers counts those that are units after all, and returns the others.
func (s *settlement) sortLeftovers(compiles []*Compile) (probes, failed []*Compile) {
	counted, linked := map[string]bool{}, map[string]bool{} // by source, and by output
	for _, e := range s.entries {
		if e != nil && e.counted {
			counted[s.source(e)] = true
		}
	}
	for _, l := range s.links {
		linked[l.entry.record.Output] = true
	}
	streams := map[string]bool{proc.Stderr(os.Getpid()): true} // that the build's own errors go to
	for _, c := range compiles {
		if c.finished.Load() && (c.made != nil || c.id != 0) {
			streams[c.stderr] = true
		}
	}
	for _, c := range slices.Backward(compiles) {
		finished, source := c.finished.Load(), s.sourcePath(c.directory, c.source)
		if c.partition || finished && c.id != 0 && s.entries[c.id].counted {
			continue
		}
		// A probe is something that a build does for itself, on a source of its own making.
		isCommand := c.driver != 0 && c.driver == s.Command
		isBuilds := isCommand || !isProbePlace(c.output) && !counted[source] && c.sourceRemains(&s.now)
		switch {
		case c.stage == record.Kind_OTHER && finished && !c.failed:
			s.countAnyway(c)
		case c.stage == record.Kind_OTHER, finished && c.failed, isBuilds && s.hasFailed(c, isCommand, streams):
			failed = append(failed, c)
		case !finished:
			probes = append(probes, c)
		case isCommand && !counted[source], !linked[c.output] && c.hasLeftProgram():
			s.countAnyway(c)
			counted[source] = true
		default:
			probes = append(probes, c)
		}
	}
	return probes, failed
}

// hasFailed reports whether a compile has failed in a way that the build did not ask for.
func (s *settlement) hasFailed(c *Compile, isCommand bool, streams map[string]bool) bool {
	if c.finished.Load() && !c.rejected {
		return s.Failed && c.hasOutputFile() && c.made == nil
	}
	// A build hides the errors of a probe, or logs them apart, but not those that it only ignores, as with make -i.
	isOwnLog := filepath.IsAbs(c.stderr) && !strings.HasSuffix(c.stderr, " (deleted)") && !streams[c.stderr]
	shown := c.stderr != os.DevNull && !isOwnLog
	return isCommand || c.hasOutputFile() && (s.Failed || shown) || c.finished.Load() && shown
}

// hasLeftProgram is for a compile whose link has got past the hooks.
func (c *Compile) hasLeftProgram() bool {
	return c.stage == record.Kind_PROGRAM && !isProbePlace(c.output) && c.made != nil && object.Present(c.made)
}

// countAnyway counts a compile that has left nothing to keep a record for.
func (s *settlement) countAnyway(c *Compile) {
	if c.id != 0 {
		s.count(s.entries[c.id])
		return
	}
	s.hold(c.results)
	s.unrecorded = append(s.unrecorded, &entry{record: c.record(), made: true, counted: true})
}
