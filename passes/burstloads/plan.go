package burstloads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/instrument"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A loop is a counted loop, as it was before any edit.
type loop struct {
	count      ir.Count
	inductions []ir.Induction
	entry      *ir.Edge
	blocks     map[*ir.Block]bool
	wordBits   int
	requests   []request

	terms   []*ir.Value       // the invariants that sums are made of
	numbers map[any]int       // indexes into terms, by what a term computes
	known   map[*ir.Value]int // indexes into terms by value, or -1 for a value that varies
}

func (l *loop) defines(v *ir.Value) bool { return v.Def() != nil && l.blocks[v.Def().Block()] }

// A request stands for adjoining bytes that are read in every iteration.
type request struct {
	at        *ir.Instr
	first     sum // the lowest address
	size      int64
	afterTest bool // the read follows the exit test, so the iteration that exits skips it
}

func plan(e *pass.Editor, fn *ir.Func) []*loop {
	var planned []*loop
	abnormal := loopkit.HasAbnormalEdges(fn)
	for _, l := range fn.Loops() {
		reads := readsThroughParams(l)
		if len(reads) == 0 {
			continue
		}
		count, counted := l.Count()
		var why string
		switch {
		case abnormal:
			why = "the function has abnormal edges"
		case !counted || !loopkit.HasUnsigned(count.Tested.Type()) || l.IsIrreducible() || l.Entries()[0].IsFixed():
			why = "the loop is not counted"
		case slices.ContainsFunc(loopkit.Instrs(l.Blocks()...), mayLeave):
			why = "a call, an asm or an exception may end the loop early"
		case !e.AtStart(l.Header()).CanCall():
			why = instrument.LiveRegister
			instrument.Decline(e, why)
		case l.Parent() != nil && !loopkit.All.Get(e) && !hook.IsUsers(e):
			why = "a request in an outer loop would not pay"
		default:
			planned = append(planned, planLoop(e, l, count, reads))
			continue
		}
		loopkit.Notef(e, reads[0], "not announced: %s", why)
	}
	return planned
}

func mayLeave(i *ir.Instr) bool {
	if i.MayThrow() {
		return true
	}
	callee := i.Callee()
	wellKnown := callee != nil && callee.Is(ir.Builtin) && callee.Is(ir.NoThrow)
	return (i.Op() == ir.Call || i.Op() == ir.Asm) && i.HasSideEffects() && !wellKnown
}

// readsThroughParams returns the loads, and the copies of structs, that are in no inner loop.
func readsThroughParams(l *ir.Loop) []*ir.Instr {
	var reads []*ir.Instr
	readsParam := func(a ir.Access) bool { return !a.Writes && fromParam(a.Place, map[*ir.Value]bool{}) }
	for _, b := range l.Blocks() {
		if b.Loop().Header() != l.Header() {
			continue
		}
		for _, i := range b.Instrs() {
			if (i.Op() == ir.Load || i.Op() == ir.Store) && slices.ContainsFunc(i.Accesses(), readsParam) {
				reads = append(reads, i)
			}
		}
	}
	return reads
}

// fromParam reports whether a place or a pointer lies at some distance from a pointer parameter.
func fromParam(v *ir.Value, seen map[*ir.Value]bool) bool {
	base := ir.Trace(v).Base
	if base.Kind() != ir.Reg || base.Type().Kind() != ir.PointerType || !base.Type().IsScalar() {
		return false
	}
	def := base.Def()
	if def == nil || seen[base] {
		return base.IsParam() || seen[base]
	}
	seen[base] = true
	return def.Op() == ir.Phi && !slices.ContainsFunc(def.Args(), func(arg *ir.Value) bool { return !fromParam(arg, seen) })
}

func planLoop(e *pass.Editor, source *ir.Loop, count ir.Count, reads []*ir.Instr) *loop {
	l := &loop{
		count: count, inductions: source.Inductions(), entry: source.Entries()[0], wordBits: e.SizeType().Bits(),
		blocks: map[*ir.Block]bool{}, numbers: map[any]int{}, known: map[*ir.Value]int{},
	}
	for _, b := range source.Blocks() {
		l.blocks[b] = true
	}
	latch := source.BackEdges()[0].From()
	var single []request
	for _, i := range reads {
		r, why := l.describe(i, latch)
		if why != "" {
			loopkit.Notef(e, i, "not announced: %s", why)
			continue
		}
		single = append(single, r)
	}
	trips, constant := count.Trips()
	for _, r := range joined(single) {
		switch step := max(r.first.stride, -r.first.stride); {
		case r.size < step || step < 0:
			loopkit.Notef(e, r.at, "not announced: the reads leave gaps")
		case constant && trips == 0:
			loopkit.Notef(e, r.at, "not announced: the loop never goes round")
		default:
			loopkit.Notef(e, r.at, "announced: %d bytes at a time, in steps of %d", r.size, r.first.stride)
			l.requests = append(l.requests, r)
		}
	}
	return l
}

func (l *loop) describe(read *ir.Instr, latch *ir.Block) (r request, whyNot string) {
	place := read.Arg(0)
	if place.IsVolatile() {
		return r, "the read is volatile"
	}
	if !latch.Func().Dominators().Dominates(read.Block(), latch) {
		return r, "some iterations skip the read"
	}
	size, sized := place.Type().Size()
	if !sized || size == 0 || place.Field().BitWidth != 0 {
		return r, "the read is not of a fixed number of whole bytes"
	}
	r = request{at: read, size: size, afterTest: l.count.Test.Dominates(read)}
	var linear bool
	r.first, linear = (&reader{loop: l, afterTest: r.afterTest}).address(place)
	if !linear {
		return r, "the address may not move in even steps"
	}
	if r.first.stride == 0 {
		return r, "the address stays the same"
	}
	return r, ""
}

// joined merges the requests that move together, and touch or overlap.
func joined(requests []request) []request {
	family := func(r request) string { return fmt.Sprint(r.afterTest, r.first.stride, r.first.terms) }
	slices.SortStableFunc(requests, func(a, b request) int {
		return cmp.Or(cmp.Compare(family(a), family(b)), cmp.Compare(a.first.constant, b.first.constant))
	})
	var runs []request
	for _, r := range requests {
		if n := len(runs) - 1; n >= 0 && family(runs[n]) == family(r) {
			if distance := r.first.constant - runs[n].first.constant; distance >= 0 && distance <= runs[n].size {
				runs[n].size = max(runs[n].size, distance+r.size)
				continue
			}
		}
		runs = append(runs, r)
	}
	return runs
}
