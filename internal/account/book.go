// Package account says which units a run's results are over.
//
// A result belongs to an object, not to a run. A [Book] follows the run's compiles
// and stores a record for each output. After the build, [Book.Settle] takes the
// objects that were compiled, linked or found in a tree, and finds the record of
// each. An object without one is unseen. docs/records.md has the rules.
package account

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
)

// A Book holds the compiles of one run. It is safe for concurrent use.
type Book struct {
	plan      *plan.Plan
	run       uint64 // see record.Unit
	began     int64
	places    object.Places
	inputs    inputCache
	follows   atomic.Bool // compiles to their outputs
	check     atomic.Pointer[Check]
	store     atomic.Pointer[record.Store]
	factBytes []atomic.Int64 // held in memory, for each step

	mu       sync.Mutex
	compiles []*Compile
	unstored error // the first failure to store a record
}

// NewBook returns an empty book. Until [Book.Follow], it takes each compile for a unit.
func NewBook(p *plan.Plan) *Book {
	return &Book{plan: p, run: rand.Uint64(), began: fileTime(), factBytes: make([]atomic.Int64, len(p.Steps))}
}

// fileTime is the time that a file would get now. It lags behind the clock.
func fileTime() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now)
	return now.Nano()
}

// Follow has the book follow each compile to its output, and keep records in the store, which may be nil.
func (b *Book) Follow(store *record.Store) {
	b.store.Store(store)
	b.follows.Store(true)
}

// Begin notes a compiler that has said hello.
func (b *Book) Begin(hello *link.Hello) *Compile {
	c := newCompile(b, hello)
	if check := b.check.Load(); check != nil {
		check.adopt(c, hello)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.compiles = append(b.compiles, c)
	return c
}

func (b *Book) noteStoreError(err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unstored == nil {
		b.unstored = err
	}
}

// put stores a record, and unless file is nil, that it describes that file.
func (b *Book) put(id uint64, r *record.Record, file *record.File) {
	if err := b.store.Load().Put(id, r); err != nil {
		b.noteStoreError(err)
	} else if file != nil {
		b.index(file, id)
	}
}

func (b *Book) index(file *record.File, id uint64) {
	if err := b.store.Load().Index(file, id); err != nil {
		b.noteStoreError(err)
	}
}

// hold bounds the facts in memory. Twice the limit leaves room for those of probes.
func (b *Book) hold(results *record.Results) {
	for i, step := range results.Steps {
		if b.factBytes[i].Add(step.FactsSize) > 2*facts.Limit {
			step.Facts = nil
		}
	}
}
