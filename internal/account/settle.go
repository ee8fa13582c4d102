package account

// The steps from the end of a build to its account.

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/gcc/strict"
	"github.com/gimbal-gcc/gimbal/internal/account/linker"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// A Build is what is known of a build that has ended, besides its compiles.
type Build struct {
	Root     string // the directory that paths are shown from
	Failed   bool
	Command  int // its process id
	Traces   string
	Ccache   []gcc.CcacheCall
	Trees    []string
	Prebuilt filter.Globs
	// Unhooked are the compiles that --strict has seen go past the hooks.
	Unhooked []strict.Unhooked
	Cache    string // gimbal's, which a tree may hold
	// Delegated says that distcc's workers have compiled units, and keep no records here.
	Delegated bool
	// NoRecords says why there is no store, if there is none.
	NoRecords string
}

// A settlement is the state of [Book.Settle].
type settlement struct {
	*Book
	Build
	trees    []string // Build.Trees, absolute and resolved
	records  *record.Store
	now      checksums
	hits     map[string][]*hit // by the object's place
	hitsOf   map[uint64][]*hit // by the record of the compile that ccache stored
	variants map[slot]bool     // that this run has made more than once, in different ways
	unhooked map[string]bool   // the outputs of Build.Unhooked
	indexes  sync.Map          // the store's entries, by checksum

	loading sync.Mutex
	entries map[uint64]*entry // by id; nil for a record that is not there
	outputs outputs
	links   []*linkRun
	seen    []*sighting

	direct     map[slot]*entry // the records of the files that lie at their own places
	unrecorded []*entry        // compiles that count, though they have left no output
	objects    map[string]bool // the paths of those with records, once they are needed
	unseen     map[name]*record.Unseen
	leftOut    []string // objects whose sources are gone
	errs       []error  // that may have hidden an object
}

// An entry is a record, with what this run has found out about it.
type entry struct {
	id     uint64
	record *record.Record
	change change       // see changeOf
	file   *record.File // where it was found

	made     bool // by this run
	replayed bool // ccache has printed its findings
	counted  bool
	failed   bool     // a pass could not be run to its end
	linkedBy [3]bool  // by record.LTO: the kinds of link that have taken it
	parts    []*entry // of a counted link
}

// A sighting is a file whose code belongs in the results.
type sighting struct {
	file  *record.File
	link  *linkRun    // that took it; nil if it was found where it lies
	twins []*sighting // the members of its archive with its bytes, itself too

	entry   *entry         // nil if it has no record
	indexed bool           // the store knows that already
	unseen  *record.Unseen // if it has none, and should have
	stale   *entry         // a record of its bytes, but from other sources
}

// A linkRun is a link that this run has made.
type linkRun struct {
	trace      *record.Trace
	entry      *entry
	inputs     []*sighting
	partitions []*Compile
}

// Settle finds the build's units. The book takes no part in any later compile.
func (b *Book) Settle(build Build) *Account {
	build.Root = facts.Resolve(build.Root)
	s := &settlement{
		Book: b, Build: build, records: b.store.Load(),
		hits: map[string][]*hit{}, hitsOf: map[uint64][]*hit{}, variants: map[slot]bool{},
		entries: map[uint64]*entry{}, unseen: map[name]*record.Unseen{}, unhooked: map[string]bool{},
		outputs: outputs{byInode: map[inode][]*output{}, bySum: map[uint64][]*entry{}, orphans: map[string][]*Compile{}},
	}
	if check := b.check.Load(); check != nil {
		return check.settle(s)
	}
	b.mu.Lock()
	compiles := slices.Clone(b.compiles)
	b.mu.Unlock()
	for _, tree := range build.Trees {
		path, _ := filepath.Abs(tree)
		s.trees = append(s.trees, facts.Resolve(path))
	}
	for _, u := range build.Unhooked {
		s.unhooked[s.places.Of(u.Dir, u.Output)] = true
	}
	s.takeHits()
	finished := s.takeCompiles(compiles)
	s.noteStoredResults(finished)
	s.findRecordsOfHits()
	s.takeLinks(finished)
	s.findFiles()
	s.identifyAll(s.seen)
	s.searchForMoved(finished)
	s.noteStoredResults(finished) // some have got their records only now
	for _, l := range s.links {
		s.recordLink(l)
	}
	s.countSightings()
	probes, failed := s.sortLeftovers(compiles)
	s.countPartitions(finished)
	if len(finished) > 0 {
		s.put(s.run, &record.Record{}, nil)
	}
	return s.account(probes, failed)
}

// takeCompiles returns those that have finished.
func (s *settlement) takeCompiles(compiles []*Compile) (finished []*Compile) {
	for _, c := range compiles {
		if c.finished.Load() {
			c.noteOutput()
			finished = append(finished, c)
		}
	}
	slotOf := func(c *Compile) slot { return slot{c.output, s.sourcePath(c.directory, c.source)} }
	sources, options := map[*record.Input]bool{}, map[slot]uint64{}
	for _, c := range finished {
		if before, known := options[slotOf(c)]; known && before != c.options {
			s.variants[slotOf(c)] = true
		}
		if options[slotOf(c)] = c.options; len(c.inputs) > 0 {
			sources[c.inputs[0]] = true
		}
	}
	gone := s.inputs.markTransient(sources)
	for _, c := range finished {
		c.variant = s.variants[slotOf(c)]
		if c.id == 0 {
			s.outputs.addOrphan(c)
			continue
		}
		if c.variant || len(gone) > 0 && slices.ContainsFunc(c.inputs, func(input *record.Input) bool { return gone[input] }) {
			s.put(c.id, c.record(), nil)
		}
		s.outputs.add(c.made, s.entryOf(c), c)
	}
	return finished
}

// entryOf returns the entry of a compile that has its record.
func (s *settlement) entryOf(c *Compile) *entry {
	if s.entries[c.id] == nil || !s.entries[c.id].made {
		s.entries[c.id] = &entry{id: c.id, record: c.record(), made: true}
	}
	return s.entries[c.id]
}

func (s *settlement) takeLinks(compiles []*Compile) {
	if s.Traces == "" {
		return
	}
	partitions := map[string][]*Compile{}
	for _, c := range compiles {
		if c.partition {
			partitions[c.link] = append(partitions[c.link], c)
		}
	}
	err := linker.Traces(s.Traces, func(trace *record.Trace) {
		l := newLink(trace, partitions[trace.Id])
		s.links, s.entries[l.entry.id], s.seen = append(s.links, l), l.entry, append(s.seen, l.inputs...)
		if trace.Output.Shape != nil {
			s.outputs.add(trace.Output, l.entry, nil)
		}
	})
	if err != nil {
		s.errs = append(s.errs, fmt.Errorf("a link cannot be accounted for: %w", err))
	}
}

// load returns a stored record's entry, or nil. It is safe for concurrent use.
func (s *settlement) load(id uint64) *entry {
	s.loading.Lock()
	e, known := s.entries[id]
	s.loading.Unlock()
	if known {
		return e
	}
	if r := s.records.Get(id); r != nil {
		e = &entry{id: id, record: r}
		if unit := r.GetUnit(); unit != nil {
			s.changeOf(e)
			s.hold(unit.Results)
		}
	}
	s.loading.Lock()
	defer s.loading.Unlock()
	if _, known := s.entries[id]; !known {
		s.entries[id] = e
	}
	return s.entries[id]
}

// stored lists the store's entries for a file's bytes, as they were at first. It is safe for concurrent use.
func (s *settlement) stored(file *record.File) []record.Entry {
	entries, known := s.indexes.Load(file.Sum)
	if !known {
		entries, _ = s.indexes.LoadOrStore(file.Sum, s.records.Entries(file.Sum))
	}
	return entries.([]record.Entry)
}

// changeOf says what has changed of a unit's inputs, and frees their list.
func (s *settlement) changeOf(e *entry) change {
	if unit := e.record.GetUnit(); unit.GetInputs() != nil {
		e.change, unit.Inputs = s.now.compare(unit.Directory, unit.Inputs), nil
	}
	return e.change
}

// source returns the absolute path of a unit's source. It is empty for any other record.
func (s *settlement) source(e *entry) string {
	unit := e.record.GetUnit()
	return s.sourcePath(unit.GetDirectory(), unit.GetSource())
}

func (s *settlement) sourcePath(directory, source string) string {
	if source == "" || source[0] == '<' { // <stdin>
		return source
	}
	return s.places.Of(directory, source)
}
