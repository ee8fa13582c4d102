package burstloads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A loop is a counted loop, as it was before any edit.
type loop struct {
	count      ir.Count
	inductions map[*ir.Instr]ir.Induction // by phi
	entry      *ir.Edge
	source     *ir.Loop
	wordBits   int
	eager      bool
	requests   []request

	terms   []*ir.Value       // the invariants that sums are made of
	numbers map[any]int       // indexes into terms, by what a term computes
	known   map[*ir.Value]int // indexes into terms by value, or -1 for a value that varies
}

func (l *loop) defines(v *ir.Value) bool { return v.Def() != nil && l.source.Contains(v.Def().Block()) }

// A request stands for adjoining bytes that are read in every iteration.
type request struct {
	at        *ir.Instr
	first     sum // the lowest address
	size      int64
	afterTest bool // the read follows the exit test, so the iteration that exits skips it
}

// step returns how far the address moves in each iteration. It is negative if that overflows.
func (r request) step() int64 { return max(r.first.stride, -r.first.stride) }

func plan(e *pass.Editor, fn *ir.Func) []*loop {
	var planned []*loop
	abnormal, loops := loopkit.HasAbnormalEdges(fn), fn.Loops()
	if len(loops) == 0 {
		return nil
	}
	reads, leaves := readsThroughParams(fn), mayBeLeftEarly(fn)
	for _, l := range loops {
		if len(reads[l]) == 0 {
			continue
		}
		count, counted := l.Count()
		var why string
		switch {
		case abnormal:
			why = "the function has abnormal edges"
		case !counted || !loopkit.HasUnsigned(count.Tested.Type()) || l.IsIrreducible() || l.Entries()[0].IsFixed():
			why = "the loop is not counted"
		case leaves[l]:
			why = "a call, an asm or an exception may end the loop early"
		case !e.AtStart(l.Header()).CanCall():
			why = instrument.LiveRegister
			instrument.Decline(e, why)
		case !isEager(e) && whyNotWorthwhile(fn, l, len(loops)) != "":
			why = "it would not pay, as " + whyNotWorthwhile(fn, l, len(loops))
		default:
			planned = append(planned, planLoop(e, l, count, reads[l]))
			continue
		}
		loopkit.Notef(e, reads[l][0], "not announced: %s", why)
	}
	return planned
}

// mayBeLeftEarly returns the loops that may end other than by their exits.
func mayBeLeftEarly(fn *ir.Func) map[*ir.Loop]bool {
	leaves := map[*ir.Loop]bool{}
	for i := range fn.Instrs() {
		for l := i.Block().Loop(); l != nil && !leaves[l] && mayLeave(i); l = l.Parent() {
			leaves[l] = true
		}
	}
	return leaves
}

func mayLeave(i *ir.Instr) bool {
	if i.MayThrow() {
		return true
	}
	callee := i.Callee()
	wellKnown := callee != nil && callee.Is(ir.Builtin) && callee.Is(ir.NoThrow)
	return (i.Op() == ir.Call || i.Op() == ir.Asm) && i.HasSideEffects() && !wellKnown
}

func planLoop(e *pass.Editor, source *ir.Loop, count ir.Count, reads []*ir.Instr) *loop {
	l := &loop{
		count: count, source: source, entry: source.Entries()[0], wordBits: e.SizeType().Bits(), eager: isEager(e),
		inductions: map[*ir.Instr]ir.Induction{}, numbers: map[any]int{}, known: map[*ir.Value]int{},
	}
	for _, iv := range source.Inductions() {
		l.inductions[iv.Phi] = iv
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
		switch step := r.step(); {
		case r.size < step || step < 0:
			loopkit.Notef(e, r.at, "not announced: the reads leave gaps")
		case constant && trips == 0:
			loopkit.Notef(e, r.at, "not announced: the loop never goes round")
		case !l.eager && (step < leastStep || constant && trips < l.leastTrips(r)):
			loopkit.Notef(e, r.at, "not announced: it would not pay, as the steps or the range are short")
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
