package ir

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Block is a basic block: phis, then instructions that run in sequence. It
// needs no instruction to end it: a block may just go on by its Next edge.
type Block struct {
	fn          *Func
	id          uint32 // index in fn.blocks, plus 1
	origin      uint32 // the snapshot's block that this new one copies
	loopHints   bool
	ranked      bool
	phis        []*Instr
	first, last *Instr
	preds       []*Edge
	succs       []*Edge
}

// ID returns the block's number, which is unique in its function and never changes.
func (b *Block) ID() int { return int(b.id) }

func (b *Block) String() string { return fmt.Sprint("b", b.id) }

// Func returns the function that the block belongs to.
func (b *Block) Func() *Func { return b.fn }

// Phis returns the block's phis, which all take their values at once on entry.
func (b *Block) Phis() []*Instr { return slices.Clone(b.phis) }

// Instrs returns the block's instructions after the phis.
func (b *Block) Instrs() []*Instr { return b.appendInstrs(nil) }

func (b *Block) appendInstrs(list []*Instr) []*Instr {
	for i := b.first; i != nil; i = i.next {
		list = append(list, i)
	}
	return list
}

// all returns the phis and then the other instructions.
func (b *Block) all() []*Instr { return b.appendInstrs(b.Phis()) }

// Terminator returns the instruction that ends the block, or nil if the block just goes on.
func (b *Block) Terminator() *Instr {
	if b.last != nil && b.last.EndsBlock() {
		return b.last
	}
	return nil
}

// Preds returns the edges that lead to the block.
func (b *Block) Preds() []*Edge { return slices.Clone(b.preds) }

// Succs returns the edges that leave the block. No two lead to the same block.
func (b *Block) Succs() []*Edge { return slices.Clone(b.succs) }

// Succ returns the first edge of a kind that leaves the block, or nil.
func (b *Block) Succ(kind EdgeKind) *Edge {
	return at(b.succs, slices.IndexFunc(b.succs, func(e *Edge) bool { return e.kind == kind }))
}

// HasAbnormalPred reports whether an abnormal edge leads to the block. Such a
// block can get no new phis.
func (b *Block) HasAbnormalPred() bool {
	return slices.ContainsFunc(b.preds, func(e *Edge) bool { return e.kind == Abnormal })
}

// An EdgeKind says when an [Edge] is taken.
type EdgeKind uint8

// The kinds of edge.
const (
	Next      = EdgeKind(wire.Edge_NEXT)      // the block ran to its end
	True      = EdgeKind(wire.Edge_TRUE)      // an If's comparison held
	False     = EdgeKind(wire.Edge_FALSE)     // it did not
	Cased     = EdgeKind(wire.Edge_CASE)      // a Switch chose it
	Exception = EdgeKind(wire.Edge_EXCEPTION) // the last instruction threw; can be split but not redirected
	Abnormal  = EdgeKind(wire.Edge_ABNORMAL)  // longjmp, or a computed or non-local goto; fixed
	Label     = EdgeKind(wire.Edge_LABEL)     // an asm goto or a catch dispatch chose it; fixed
)

func (k EdgeKind) String() string { return strings.ToLower(wire.Edge_Kind(k).String()) }

// An Edge is a way from one block to another.
type Edge struct {
	from, to *Block // nil once removed
	kind     EdgeKind
	index    int // in to.preds
}

// From returns the block that the edge leaves.
func (e *Edge) From() *Block { return e.from }

// To returns the block that the edge leads to.
func (e *Edge) To() *Block { return e.to }

// Kind returns when the edge is taken.
func (e *Edge) Kind() EdgeKind { return e.kind }

// IsFixed reports whether the edge can be neither split nor redirected.
func (e *Edge) IsFixed() bool { return e.kind == Abnormal || e.kind == Label }

// IsCritical reports whether the edge is one of several both out of its source
// and into its destination, so that no block runs only with it.
func (e *Edge) IsCritical() bool { return len(e.from.succs) > 1 && len(e.to.preds) > 1 }

func (e *Edge) String() string { return fmt.Sprintf("%v->%v", e.from, e.to) }

// A Target is a block to go to, with the value that each of its phis then takes.
type Target struct {
	Block *Block
	Args  []*Value
}

// To returns a target: one argument for each of the block's phis, in order.
func To(block *Block, args ...*Value) Target { return Target{block, args} }

// Target returns where the edge leads and what it gives the phis there, so that
// another edge can be made to do the same.
func (e *Edge) Target() Target {
	t := Target{Block: e.to, Args: make([]*Value, len(e.to.phis))}
	for i, phi := range e.to.phis {
		t.Args[i] = phi.args[e.index]
	}
	return t
}
