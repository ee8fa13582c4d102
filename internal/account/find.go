package account

// Finding the files that are to be accounted for, besides the inputs of links.

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/proc"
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
	for i, root := range s.trees {
		if err := s.walk(root, func(path string) bool { add(path); return true }); err != nil {
			s.errs = append(s.errs, fmt.Errorf("--tree %s cannot be read in full: %w", s.Trees[i], err))
		}
	}
	found, errs := s.readAll(others, known)
	s.seen, s.errs = append(s.seen, found...), append(s.errs, errs...)
}

func (s *settlement) isInTree(path string) bool {
	return slices.ContainsFunc(s.trees, func(tree string) bool { return object.Under(tree, path) })
}

func (s *settlement) isCovered(path string) bool {
	return object.Under(s.Root, path) || s.isInTree(path)
}

// Opening every file of a source tree would take long, and these never hold code.
var notCode = regexp.MustCompile(`^\.([chSd]|cc|[ch](pp|xx)|txt|rst|md|cmd|cmake|make|mk|json|yaml|dtsi?|py|sh|go|rs|html|png|gcno|gcda|dwo|gch|la)$`)

// -save-temps leaves these of an LTO link.
var ltoTemporary = regexp.MustCompile(`\.(ltrans\d+|debug\.temp)(\.o)?$`)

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
			if skip = skip || (strings.Contains(path, ".ltrans") || strings.Contains(path, ".debug.")) && ltoTemporary.MatchString(path); !skip && !visit(path) {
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
	_, free := proc.Descriptors()
	workers := max(1, min(runtime.NumCPU(), free/4)) // each may have an archive, its member and a record open
	for first := range workers {
		group.Go(func() error {
			for i := first; i < len(paths); i += workers {
				found[i], failed[i] = s.read(paths[i], i < outputs)
			}
			return nil
		})
	}
	_ = group.Wait()
	for i, err := range failed {
		if err != nil && !os.IsNotExist(err) && !errors.Is(err, object.ErrIrregular) && !s.Prebuilt.Match(paths[i]) {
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
		if s.byIdentity(file); len(s.stored(file)) == 0 {
			r.Describe(file)
		}
		found = append(found, &sighting{file: file})
	}
	return found, err
}
