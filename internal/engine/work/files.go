package work

// The source files that a unit's functions belong to, for in= and not-in=, and the unit's own.

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// files is filled only if a pass has a filter.
type files struct {
	mu       sync.Mutex
	tables   int      // how many have been read
	names    []string // the tables' files
	ofGlobal []uint64 // the number of each global's file
	taken    map[choice]bool
}

type choice struct {
	by   *filter.Filter
	file string
}

// Takes reports whether a filter takes this unit's functions that are defined in
// a file. That may be empty, for a function that has none.
func (u *Unit) Takes(by *filter.Filter, file string) bool {
	if by == nil {
		return true
	}
	f := &u.files
	f.mu.Lock()
	defer f.mu.Unlock()
	taken, known := f.taken[choice{by, file}]
	if !known {
		taken = by.Takes(u.locate(file), u.locate(u.source()))
		if f.taken == nil {
			f.taken = map[choice]bool{}
		}
		f.taken[choice{by, file}] = taken
	}
	return taken
}

// TakesWhole reports whether a filter takes the unit as such. It takes any part of
// an LTO link, whose functions come from many sources.
func (u *Unit) TakesWhole(by *filter.Filter) bool {
	return u.Hello.Role == link.Hello_LTO_LINK || u.Takes(by, "")
}

// Path names the unit's source from gimbal's directory, so it is the same in a copy of
// the project. It is empty for a part of an LTO link, and for no unit.
func (u *Unit) Path() string {
	if u == nil {
		return ""
	}
	u.path.once.Do(func() {
		u.path.relative = u.source()
		// A build may name its sources through a link to gimbal's directory.
		for _, name := range slices.Backward(u.locate(u.source())) {
			if relative, err := filepath.Rel(u.Root, name); err == nil && (u.path.absolute == "" || filepath.IsLocal(relative)) {
				u.path.relative, u.path.absolute = relative, filepath.Join(facts.Resolve(filepath.Dir(name)), filepath.Base(name))
			}
		}
		if replay := u.Hello.Replay; replay != nil {
			u.path.relative = string(replay.Path)
		}
	})
	return u.path.relative
}

// AbsolutePath is Path from the root.
func (u *Unit) AbsolutePath() string {
	u.Path()
	return u.path.absolute
}

func (u *Unit) source() string {
	if u.Hello.Role == link.Hello_LTO_LINK {
		return "" // a temporary name
	}
	return string(u.Hello.Source)
}

func (u *Unit) locate(file string) filter.Path {
	if file == "" || strings.HasPrefix(file, "<") { // <stdin>, <built-in>
		return nil
	}
	return filter.Locate(string(u.Hello.Directory), file)
}

// FilesOf returns the file that defines each of a task's members.
func (u *Unit) FilesOf(task *Task) (names []string, _ error) {
	f := &u.files
	f.mu.Lock()
	defer f.mu.Unlock()
	for ; f.tables < len(task.Tables); f.tables++ {
		for name := range fields(task.Tables[f.tables], tablesFiles) {
			f.names = append(f.names, string(name))
		}
		for global := range fields(task.Tables[f.tables], tablesGlobals) {
			f.ofGlobal = append(f.ofGlobal, number(first(global, globalPos), posFile))
		}
	}
	if task.Position.WholeUnit {
		for function := range fields(task.Snapshot.Body, moduleFunctions) {
			names = append(names, f.of(function))
		}
	} else {
		names = append(names, f.of(task.Snapshot.Body))
	}
	if len(names) != task.Size() {
		return nil, fmt.Errorf("snapshot %d has %d bodies for %d functions", task.Snapshot.Seq, len(names), task.Size())
	}
	return names, nil
}

func (f *files) of(function []byte) string {
	return numbered(f.names, numbered(f.ofGlobal, number(function, functionSelf)))
}

// numbered counts from 1, and returns the zero value for "none".
func numbered[T any](list []T, n uint64) (entry T) {
	if n-1 < uint64(len(list)) {
		entry = list[n-1]
	}
	return entry
}
