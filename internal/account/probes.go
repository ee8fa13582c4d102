package account

// The compiles whose outputs are not in the results. Most were probes.

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// isProbePlace reports whether a path is where CMake or Meson keeps the outputs of its probes.
func isProbePlace(path string) bool {
	_, inside, _ := strings.Cut(path, "/CMakeFiles/")
	dir, _, isDir := strings.Cut(inside, "/")
	return isDir && filepath.Ext(dir) != ".dir" || strings.Contains(path, "/meson-private/")
}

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
		case c.stage == record.Kind_OTHER, finished && c.failed, isBuilds && s.hasFailed(c, isCommand):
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
func (s *settlement) hasFailed(c *Compile, isCommand bool) bool {
	if c.finished.Load() && !c.failsOnFindings() {
		return s.Failed && c.hasOutputFile() && c.made == nil
	}
	// A build hides the errors of a probe, but not those that it only ignores, as with make -i.
	return isCommand || c.hasOutputFile() && (s.Failed || !c.hidesErrors) || c.finished.Load() && !c.hidesErrors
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
