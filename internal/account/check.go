package account

// The units of 'gimbal check'. They make no output, so a record is found by its command.

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

// A Check holds the entries of one check. It is safe for concurrent use.
type Check struct {
	book     *Book
	records  *record.Store
	now      checksums
	searches searches

	mu       sync.Mutex
	running  map[string]*Compile // by the output in its options
	shared   map[inputVersion]*record.Input
	units    []*entry
	failed   []*Compile // that ran to their end
	missed   []Missed
	findings int
	fails    bool
	unstored error
}

// A CheckUnit is an entry of a compilation database.
type CheckUnit struct {
	Source, Output string   // in the build; absolute
	Command        string   // stands for the compiler and its arguments
	Reads          []string // files that matter, and that the compiler will not name
}

// Missed is an entry that has no results.
type Missed struct {
	Source, Output string
	Reason         string
	Cause          string // for the report, if the entry is unseen; empty if it has failed
}

// Check makes the book that of a check. The key stands for the passes, and is empty if no records are to be kept.
func (b *Book) Check(key string) *Check {
	k := &Check{book: b, running: map[string]*Compile{}, shared: map[inputVersion]*record.Input{}}
	if key != "" { // no key of a build has a space, so a check's records and objects' never meet
		k.records, k.unstored = record.Open("check " + key)
	}
	b.check.Store(k)
	return k
}

func (k *Check) adopt(c *Compile, hello *link.Hello) {
	c.readInputs.Do(func() {}) // that is left to Check.Ran
	_, output := outputOf(toolchain.Split(string(hello.DriverOptions)), c.input)
	k.mu.Lock()
	defer k.mu.Unlock()
	k.running[output] = c
}

func (k *Check) idOf(u CheckUnit) uint64 {
	data := []byte(u.Command)
	for _, path := range u.Reads {
		sum, _ := k.now.of(path)
		data = binary.LittleEndian.AppendUint64(data, sum)
	}
	return xxhash.Sum64(data)
}

// Reuse counts the unit's record, if it has one and nothing has changed since.
func (k *Check) Reuse(u CheckUnit) bool {
	id := k.idOf(u)
	r := k.records.Get(id)
	unit := r.GetUnit()
	if unit.GetCheck() == nil || k.now.compare(unit.Directory, unit.Inputs).any != "" {
		return false
	}
	if found, _ := k.searches.found(unit); found != unit.Check.Found {
		return false
	}
	r.Output = k.place(u.Output)
	k.count(&entry{id: id, record: r}, false)
	return true
}

func (k *Check) place(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	return k.book.places.Of("", path)
}

// A CheckRun is a compiler that has ended.
type CheckRun struct {
	Output string // in its options
	Began  int64
	Status int
	// Dependencies are what it has read, which may be more than its sources and headers.
	Dependencies []string
}

// Ran counts and stores the unit's results, or else notes that it has failed.
func (k *Check) Ran(u CheckUnit, run CheckRun) {
	k.mu.Lock()
	c := k.running[run.Output]
	delete(k.running, run.Output)
	k.mu.Unlock()
	miss := func(reason string) { k.Miss(Missed{Source: u.Source, Output: u.Output, Reason: reason}) }
	switch finished := c != nil && c.finished.Load(); {
	case !finished && run.Status == 0:
		miss("the compiler ended without running the passes")
	case finished && c.failed:
		c.output = k.place(u.Output)
		k.mu.Lock()
		defer k.mu.Unlock()
		k.failed, k.fails = append(k.failed, c), true
	case !finished || run.Status > 1 || run.Status == 1 && !c.rejected:
		miss("the compiler failed; if a header is missing that the build generates, build that first")
	default:
		k.keep(c, u, run)
	}
}

func (k *Check) keep(c *Compile, u CheckUnit, run CheckRun) {
	finish := c.finish
	c.finish = nil
	addInputs(finish, run.Dependencies)
	c.output, c.inputs = k.place(u.Output), k.book.inputs.versions(c.directory, finish, run.Began)
	e := &entry{id: k.idOf(u), record: c.record(), made: true}
	unit := e.record.GetUnit()
	unit.Check = &record.Check{
		Directories: texts(finish.SearchedDirectories), Names: texts(finish.SearchedNames), Beside: texts(finish.SearchedBeside),
	}
	var newest int64
	// The compiler may have missed a header that has appeared since the check began.
	if unit.Check.Found, newest = k.searches.found(unit); newest <= k.book.began && !gaveUp(unit.Results) {
		if err := k.records.Put(e.id, e.record); err != nil {
			k.mu.Lock()
			k.unstored = err
			k.mu.Unlock()
		}
	}
	k.count(e, c.rejected)
}

func addInputs(finish *link.Finish, paths []string) {
	known := map[string]bool{}
	for _, path := range slices.Concat(finish.Inputs, finish.UntrackedInputs) {
		known[filepath.Clean(string(path))] = true
	}
	for _, path := range paths {
		if !known[filepath.Clean(path)] {
			finish.Inputs = append(finish.Inputs, []byte(path))
		}
	}
}

func texts(list [][]byte) (all []string) {
	for _, each := range list {
		all = append(all, string(each))
	}
	return all
}

type inputVersion struct {
	path      string
	sum       uint64
	untracked bool
}

// count takes a unit also if a finding was an error to its compiler, since its results are whole.
func (k *Check) count(e *entry, rejected bool) {
	unit := e.record.GetUnit()
	e.counted, unit.Check = true, nil
	k.book.hold(unit.Results)
	k.mu.Lock()
	defer k.mu.Unlock()
	for i, input := range unit.Inputs { // most headers are in most units
		version := inputVersion{input.Path, input.Sum, input.Untracked}
		k.shared[version] = cmp.Or(k.shared[version], input)
		unit.Inputs[i] = k.shared[version]
	}
	k.findings += len(unit.Results.Findings)
	k.units, k.fails = append(k.units, e), k.fails || rejected
}

// Miss notes an entry that has no results.
func (k *Check) Miss(m Missed) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.missed = append(k.missed, m)
}

// Progress returns how many entries are done, how many of those have no results, and the findings of the others.
func (k *Check) Progress() (done, missed, findings int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.units) + len(k.failed) + len(k.missed), len(k.failed) + len(k.missed), k.findings
}

func (k *Check) settle(s *settlement) *Account {
	k.mu.Lock()
	defer k.mu.Unlock()
	s.unrecorded, s.Trees = k.units, nil
	a := s.account(nil, k.failed)
	a.Scope, a.Partial, a.Fails = report.ScopeDatabase, false, k.fails || len(k.units) == 0
	byReason := map[string][]string{}
	for _, m := range k.missed {
		source, output := k.place(m.Source), k.place(m.Output)
		if s.Prebuilt.Match(source) || s.Prebuilt.Match(output) {
			continue
		}
		listed := report.Listed{Source: s.show(source), Output: s.show(output), State: report.Unseen, Cause: m.Cause}
		if m.Cause == "" {
			listed.State, a.Fails = report.Failed, true
		}
		a.UnitList, byReason[m.Reason] = append(a.UnitList, listed), append(byReason[m.Reason], listed.Source)
	}
	slices.SortFunc(a.UnitList, compareListed)
	for reason, sources := range byReason {
		slices.Sort(sources)
		a.Warnings = append(a.Warnings, fmt.Sprintf("the check leaves out %s:\n    %s\n  cause: %s",
			report.Plural(len(sources), "unit"), strings.Join(sources, "\n    "), reason))
	}
	slices.Sort(a.Warnings)
	if k.unstored != nil {
		a.Notes = append(a.Notes, fmt.Sprintf("a record cannot be kept, so a later check will compile its unit again: %v", k.unstored))
	}
	return a
}
