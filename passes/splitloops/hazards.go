package splitloops

import (
	"maps"
	"math/big"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// This file finds the loops for which GCC might warn, or call a library, once they are split.

// fillsOrCopies reports whether an optimised loop stores a constant, or what it has just
// loaded, to another place in every iteration.
func fillsOrCopies(l *ir.Loop) bool {
	fn, latch := l.Header().Func(), l.BackEdges()[0].From()
	return fn.Optimized() && slices.ContainsFunc(loopkit.Instrs(l.Blocks()...), func(i *ir.Instr) bool {
		if i.Op() != ir.Store || l.IsInvariant(i.Result()) || !fn.Dominators().Dominates(i.Block(), latch) {
			return false
		}
		v := loopkit.SkipCopies(i.Arg(0))
		return v.Kind() != ir.Reg || v.Def() != nil && v.Def().Op() == ir.Load
	})
}

// guardsParam reports whether a loop that may be inlined reads a number that it is passed only
// behind a branch. A caller may not have set it, and of two such reads GCC is quicker to warn.
func guardsParam(l *ir.Loop) bool {
	fn, latch := l.Header().Func(), l.BackEdges()[0].From()
	if !loopkit.MayBeInlined(fn) {
		return false
	}
	always := map[*ir.Value]bool{}
	for _, i := range loopkit.Instrs(l.Blocks()...) {
		for reg := range i.Regs() {
			if reg.IsParam() && reg.Type().Kind() != ir.PointerType {
				always[reg] = always[reg] || fn.Dominators().Dominates(i.Block(), latch)
			}
		}
	}
	return slices.Contains(slices.Collect(maps.Values(always)), false)
}

// mayWarn reports whether GCC may find an index out of bounds in all of one part's
// iterations. It then warns, even if the part never runs or a branch guards the access.
func (s split) mayWarn() bool {
	fn := s.loop.Header().Func()
	if !fn.Optimized() {
		return false
	}
	if s.turn != nil && loopkit.MayBeInlined(fn) {
		// A caller may bring both a constant bound and a small object.
		return len(s.varyingPlaces(s.loop.Blocks()...)) > 0
	}
	for _, b := range s.loop.Blocks() {
		for _, counter := range s.knownCounters(b) {
			for _, place := range s.varyingPlaces(b) {
				if !s.staysInBounds(place, counter) {
					return true
				}
			}
		}
	}
	return false
}

func (s split) varyingPlaces(blocks ...*ir.Block) []*ir.Value {
	var places []*ir.Value
	for _, i := range loopkit.Instrs(blocks...) {
		for _, v := range append(i.Args(), i.Results()...) {
			if v.Kind() == ir.Addr {
				v = v.Arg(0)
			}
			if v.IsPlace() && !s.loop.IsInvariant(v) {
				places = append(places, v)
			}
		}
	}
	return places
}

// knownCounters returns, for each part whose range GCC will know, one value of the
// counter with which b may run in it.
func (s split) knownCounters(b *ir.Block) []*big.Int {
	dominators, step := b.Func().Dominators(), big.NewInt(s.Step)
	if s.turn == nil {
		trips, constant := s.Trips()
		if !constant || dominators.Dominates(b, s.loop.BackEdges()[0].From()) {
			return nil
		}
		start, _ := ir.BigInt(s.Start)
		last := new(big.Int).SetUint64(trips - 1)
		return []*big.Int{start, last.Mul(last, step).Add(last, start)}
	}
	early, constant := ir.BigInt(s.turn.bound())
	if !constant {
		return nil
	}
	if s.turn.compare == ir.Lt || s.turn.compare == ir.Gt {
		early.Sub(early, step)
	}
	late := new(big.Int).Add(early, step)
	isBehind := func(kind ir.EdgeKind) bool {
		arm := s.turn.branch.Block().Succ(kind).To()
		return len(arm.Preds()) == 1 && dominators.Dominates(arm, b)
	}
	switch {
	case isBehind(s.turn.early):
		return []*big.Int{early}
	case isBehind(s.turn.late):
		return []*big.Int{late}
	}
	return []*big.Int{early, late}
}

// staysInBounds reports whether, for a value of the counter, a place lies within
// all that GCC knows the size of.
func (s split) staysInBounds(place *ir.Value, counter *big.Int) bool {
	for ; place.Kind() == ir.Element || place.Kind() == ir.Member; place = place.Arg(0) {
		array := place.Arg(0).Type()
		if _, sized := array.Size(); place.Kind() == ir.Member || !sized || s.loop.IsInvariant(place.Arg(1)) {
			continue
		}
		index := s.evaluate(place.Arg(1), counter, maxIndexDepth)
		if index == nil || index.Sign() < 0 || index.Cmp(big.NewInt(array.Len())) >= 0 {
			return false
		}
	}
	if s.loop.IsInvariant(place) {
		return true
	}
	base := ir.Trace(place).Base
	if def := base.Def(); def != nil && def.Op() == ir.Phi && def.Block() == s.loop.Header() {
		base = ir.Trace(def.Incoming(s.loop.Entries()[0])).Base
	}
	if base.IsPlace() {
		return false
	}
	_, sized := ir.ObjectSize(base)
	return !sized
}

const maxIndexDepth = 6

// evaluate returns v for a value of the counter, or nil if it depends on more.
func (s split) evaluate(v *ir.Value, counter *big.Int, depth int) *big.Int {
	if n, constant := ir.BigInt(v); constant {
		return n
	}
	def := v.Def()
	switch {
	case def == s.Phi:
		return counter
	case def == nil || depth == 0 || !def.Op().IsArithmetic():
		return nil
	}
	x := s.evaluate(def.Arg(0), counter, depth-1)
	if x == nil || def.Op() == ir.Copy || def.Op() == ir.Convert {
		return x
	}
	combine := map[ir.Op]func(z, x, y *big.Int) *big.Int{
		ir.Add: (*big.Int).Add, ir.Sub: (*big.Int).Sub, ir.Mul: (*big.Int).Mul, ir.And: (*big.Int).And,
	}[def.Op()]
	if combine == nil {
		return nil
	}
	y := s.evaluate(def.Arg(1), counter, depth-1)
	if y == nil {
		return nil
	}
	return combine(new(big.Int), x, y)
}
