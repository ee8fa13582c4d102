package account

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

// A search ends after so many files, since the directory may be a whole home.
const searchLimit = 200_000

// searchForMoved looks for outputs that are gone. The build has moved or archived those, or else they were probes.
func (s *settlement) searchForMoved(compiles []*Compile) {
	found, looked := map[*entry]bool{}, map[string]bool{}
	for _, seen := range s.seen {
		if seen.link == nil {
			found[seen.entry], looked[seen.file.Name.Path] = true, true
		}
	}
	for _, l := range s.links {
		for _, input := range l.inputs {
			found[input.entry] = found[input.entry] || found[l.entry]
		}
	}
	roots, lost := map[string]bool{}, map[string]record.Unseen_Cause{} // the latter by the base names of sources
	missing := func(output string) {
		if output != os.DevNull && !isProbePlace(output) && !isConftest(output) {
			roots[s.Root], roots[filepath.Dir(output)] = true, true
		}
	}
	// Most probes have their sources in a temporary directory, and a search for each would be slow.
	isBuilds := func(source string) bool {
		_, err := object.Stat(source)
		return err == nil || s.isCovered(source)
	}
	for _, c := range compiles {
		if (c.id == 0 || !found[s.entries[c.id]]) && !c.failed && c.stage != record.Kind_OTHER && isBuilds(s.sourcePath(c.directory, c.source)) {
			missing(c.output)
			lost[filepath.Base(c.source)] = record.Unseen_UNHOOKED
		}
	}
	for _, l := range s.links {
		if !found[l.entry] && slices.ContainsFunc(l.inputs, func(input *sighting) bool { return s.isCovered(input.file.Name.Path) }) {
			missing(l.entry.record.Output)
		}
	}
	for _, hits := range s.hits {
		for _, h := range hits {
			if (!h.placed || !looked[h.output]) && isBuilds(s.sourcePath(h.Dir, h.Source)) {
				missing(h.output)
				lost[filepath.Base(h.Source)] = record.Unseen_CCACHE
			}
		}
	}
	var paths []string
	left := searchLimit
	for _, root := range slices.Sorted(maps.Keys(roots)) {
		if root != s.Root && object.Under(s.Root, root) || !filepath.IsAbs(root) {
			continue
		}
		_ = s.walk(root, func(path string) bool {
			if file, err := object.Stat(path); err == nil && file.Changed >= s.began && !looked[path] {
				looked[path], paths = true, append(paths, path)
			}
			left--
			return left > 0
		})
	}
	moved, _ := s.readAll(paths, 0)
	s.identifyAll(moved)
	// Whatever else has changed there is not this run's business.
	for _, seen := range moved {
		if cause, maybe := lost[seen.unseen.GetSource()]; maybe && seen.file.Modified >= s.began {
			seen.unseen.Cause = cause
			s.seen = append(s.seen, seen)
		} else if seen.entry != nil && (seen.entry.made || seen.entry.replayed) {
			s.seen = append(s.seen, seen)
		}
	}
}
