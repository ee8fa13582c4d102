package account

// Finding the files that are to be accounted for, besides the inputs of links.

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// findFiles adds what lies where this run's compiles, links and ccache wrote, and what lies in the trees.
func (s *settlement) findFiles() {
	paths := map[string]bool{}
	for _, made := range s.outputs.all {
		path := made.file.Name.Path
		switch {
		case isProbePlace(path) || paths[path]:
		case object.Present(made.file):
			paths[path], s.seen = true, append(s.seen, &sighting{file: made.file})
		}
	}
	var others []string
	add := func(path string) {
		if !paths[path] && !isProbePlace(path) {
			paths[path], others = true, append(others, path)
		}
	}
	for _, made := range s.outputs.all {
		add(made.file.Name.Path)
	}
	for _, path := range slices.Sorted(maps.Keys(s.hits)) {
		add(path)
	}
	known := len(others)
	for _, tree := range s.Trees {
		root, err := filepath.Abs(tree)
		if err == nil {
			err = s.walk(facts.Resolve(root), func(path string) bool { add(path); return true })
		}
		if err != nil {
			s.errs = append(s.errs, fmt.Errorf("--tree %s cannot be read in full: %w", tree, err))
		}
	}
	found, errs := s.readAll(others, known)
	s.seen, s.errs = append(s.seen, found...), append(s.errs, errs...)
}

// Opening every file of a source tree would take long, and these never hold code.
var notCode = regexp.MustCompile(`^\.([chSd]|cc|[ch](pp|xx)|txt|rst|md|cmd|cmake|make|mk|json|yaml|dtsi?|py|sh|go|rs|html|png|gcno|gcda|dwo|gch|l[ao])$`)

// walk calls visit with each regular file that may hold code, until that returns false. It follows no link.
func (s *settlement) walk(root string, visit func(path string) bool) (err error) {
	skipped := map[string]bool{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, problem error) error {
		switch {
		case problem != nil:
			if path == root || !os.IsNotExist(problem) {
				err = problem
			}
		case entry.IsDir():
			if name := entry.Name(); path != root && (name == ".git" || name == ".hg" || name == ".svn" || path == s.Cache || isProbePlace(path+"/")) {
				return fs.SkipDir
			}
		case entry.Type().IsRegular():
			extension := filepath.Ext(path)
			skip, known := skipped[extension]
			if !known {
				skip = notCode.MatchString(extension)
				skipped[extension] = skip
			}
			if !skip && !visit(path) {
				return fs.SkipAll
			}
		}
		return nil
	})
	return err
}

// readAll reads files, and their records, on all processors. The first `outputs` are taken whatever they look like.
func (s *settlement) readAll(paths []string, outputs int) (all []*sighting, errs []error) {
	found, failed := make([][]*sighting, len(paths)), make([]error, len(paths))
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() error {
			for i := first; i < len(paths); i += workers {
				found[i], failed[i] = s.read(paths[i], i < outputs)
			}
			return nil
		})
	}
	_ = group.Wait()
	for _, err := range failed {
		if err != nil && !os.IsNotExist(err) && err != object.ErrIrregular {
			errs = append(errs, fmt.Errorf("a file may hold objects, and cannot be read: %w", err))
		}
	}
	return slices.Concat(found...), errs
}

func (s *settlement) read(path string, isOutput bool) (found []*sighting, err error) {
	r, err := object.Open(path)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var files []*record.File
	if r.IsArchive() {
		files, err = r.Members()
	} else if isOutput || r.MayHoldCode() {
		files = []*record.File{r.File}
	}
	for _, file := range files {
		if err := r.Sum(file); err != nil {
			return nil, err
		}
		seen := &sighting{file: file}
		if s.byIdentity(seen); len(seen.stored) == 0 {
			r.Describe(file)
		}
		found = append(found, seen)
	}
	return found, err
}

// A search ends after so many files, since the directory may be a whole home.
const searchLimit = 200_000

// searchForMoved looks for outputs that are gone though their sources remain. The build
// has moved or archived those, or else they were probes.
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
	roots := map[string]bool{}
	missing := func(output string) {
		if output != os.DevNull && !isProbePlace(output) {
			roots[s.Root], roots[filepath.Dir(output)] = true, true
		}
	}
	for _, c := range compiles {
		if (c.id == 0 || !found[s.entries[c.id]]) && !c.failed && c.stage != record.Kind_OTHER && c.sourceRemains(&s.now) {
			missing(c.output)
		}
	}
	var returned []string // by ccache
	for _, path := range slices.Sorted(maps.Keys(s.hits)) {
		if _, err := os.Stat(object.From(s.hits[path].Dir, s.hits[path].Source)); err == nil && !looked[path] {
			missing(path)
			returned = append(returned, path)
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
	for _, seen := range moved {
		for _, path := range returned {
			if seen.entry == nil && object.ShapeOf(seen.file).GetSource() == filepath.Base(s.hits[path].Source) {
				s.identifyHit(seen, s.hits[path])
				s.note(seen)
			}
		}
	}
	s.identifyAll(moved)
	// Whatever else has changed there is not this run's business.
	s.seen = append(s.seen, slices.DeleteFunc(moved, func(seen *sighting) bool { return seen.entry == nil || !seen.entry.made && !seen.entry.replayed })...)
}
