package ir

import (
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file has the rules for where instructions stand and which edges a block has.

// blockOrigins holds facts about the snapshot's graph, by block id.
type blockOrigins struct {
	enteredNormally []bool
	hasDeadEnd      bool // a block that just stops, as GCC leaves them after unreachable code
}

func (v *verifier) snapshotGraph() *blockOrigins {
	if v.origins == nil {
		blocks := v.fn.snapshot.blocks
		v.origins = &blockOrigins{enteredNormally: make([]bool, len(blocks)+1)}
		for _, b := range blocks {
			for _, e := range b.edges {
				if e.kind != wire.Edge_ABNORMAL {
					v.origins.enteredNormally[e.to] = true
				}
			}
			v.origins.hasDeadEnd = v.origins.hasDeadEnd || len(b.edges) == 0 && !endsItself(&b)
		}
	}
	return v.origins
}

func endsItself(b *sourceBlock) bool {
	last := b.last()
	return last != nil && (&Instr{op: last.op, flags: last.flags}).EndsBlock()
}

// requiredFirst returns the statement that must stay first in a block of the snapshot, or nil.
func requiredFirst(b *sourceBlock) *sourceStmt {
	if b == nil {
		return nil
	}
	if stmts := b.afterPhis(); len(stmts) > 0 && stmts[0].flags&wire.Stmt_STARTS_BLOCK != 0 {
		return &stmts[0]
	}
	return nil
}

func (v *verifier) checkPlacement(b *Block) {
	f := v.fn
	original := f.snapshot.block(b.id)
	if first := requiredFirst(original); first != nil && (b.first == nil || b.first.source() != first) {
		v.failf("%v must start with the statement that it started with", b)
	}
	for i := b.first; i != nil; i = i.next {
		if i.EndsBlock() && i.next != nil {
			v.failf("%v: `%v` must be last in its block", b, i)
		}
		if i.StartsBlock() && f.snapshot.stmt(i.origin).block != b.id && requiredFirst(f.snapshot.block(f.snapshot.stmt(i.origin).block)) == i.source() {
			v.failf("%v: `%v` must stay first in its own block", b, i)
		}
	}
	if original != nil && len(b.preds) > 0 && !v.snapshotGraph().enteredNormally[b.id] && !f.onlyAbnormallyEntered(b) {
		v.failf("only abnormal edges can lead to %v", b)
	}
}

func (v *verifier) checkEdges(b *Block) {
	f, last := v.fn, b.Terminator()
	count := func(kind EdgeKind) (n int) {
		for _, e := range b.succs {
			if e.kind == kind {
				n++
			}
		}
		return n
	}
	original := f.snapshot.block(b.id)
	var ok bool
	switch {
	case last == nil:
		ok = len(b.succs) == 1 && count(Next) == 1 || len(b.succs) == 0 && v.snapshotGraph().hasDeadEnd ||
			original != nil && !endsItself(original) && b.hasEdgesLike(original)
	case last.op == If:
		ok = len(b.succs) == 2 && count(True) == 1 && count(False) == 1
	case last.op == Return:
		ok = len(b.succs) == 0
	case last.op == Switch:
		used := map[*Edge]bool{}
		for _, c := range last.cases {
			used[c.Edge] = true
		}
		ok = count(Cased) == len(b.succs) && len(used) == len(b.succs)
	case last.origin == 0:
		ok = b.hasEdgesLike(f.edgesOfNewCall(last))
	default:
		ok = b.hasEdgesLike(f.snapshot.block(f.snapshot.stmt(last.origin).block))
	}
	switch {
	case ok:
	case len(b.succs) == 0:
		v.failf("%v has no way on", b)
	case last == nil:
		v.failf("%v needs one next edge, but has%s", b, b.edgesText())
	default:
		v.failf("%v: `%v` cannot have these edges", b, last)
	}
}

// hasEdgesLike reports whether b has the edges of a block of the snapshot. Only
// the Next edge may lead anywhere; an exception may get a new block of its own.
func (b *Block) hasEdgesLike(original *sourceBlock) bool {
	type exit struct {
		kind EdgeKind
		to   uint32
	}
	wanted, handler := map[exit]bool{}, uint32(0)
	for _, e := range original.edges {
		switch kind := EdgeKind(e.kind); kind {
		case Next:
			wanted[exit{kind, 0}] = true
		case Exception:
			handler = e.to
			fallthrough
		default:
			wanted[exit{kind, e.to}] = true
		}
	}
	for _, e := range b.succs {
		got := exit{e.kind, e.to.id}
		if e.kind == Next {
			got.to = 0
		} else if e.kind == Exception && int(e.to.id) > len(b.fn.snapshot.blocks) && len(e.to.preds) == 1 {
			got.to = handler
		}
		if !wanted[got] {
			return false
		}
		delete(wanted, got)
	}
	return len(wanted) == 0
}
