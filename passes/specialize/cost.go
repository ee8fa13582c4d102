package specialize

import (
	"cmp"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var maxGrowth = pass.Int("growth", 1, "the percentage by which clones may enlarge a unit")

// Sizes and times are in the instructions of [signature.Unit.Size].
const (
	leastGrowth  = 100 // that any unit is allowed, however small
	leastSaving  = 0.1 // of the time of a loop, or of a function that is called in one
	callTime     = 10  // of a call that stays a call, beyond its size
	divisionTime = 10
)

// helpful returns the registers of which a constant value would save time.
func helpful(fn *ir.Func, withDivisors bool) map[*ir.Value]bool {
	var work []*ir.Value
	for i := range fn.Instrs() {
		switch op := i.Op(); {
		case op == ir.If || op == ir.Switch:
			work = append(work, i.Args()...)
		case i.CalleeValue() != nil:
			work = append(work, i.CalleeValue())
		case withDivisors && (op == ir.Div || op == ir.Rem):
			work = append(work, i.Arg(1))
		}
	}
	found := map[*ir.Value]bool{}
	for ; len(work) > 0; work = work[1:] {
		v := work[0]
		if def := v.Def(); !found[v] && def != nil && (def.Op() == ir.Copy || def.Op().IsArithmetic()) {
			work = append(work, def.Args()...)
		}
		found[v] = true
	}
	return found
}

// An estimate is of the code that can still run, in a loop or a whole function.
type estimate struct{ size, time, saved int }

func (e *estimate) add(other estimate) {
	e.size, e.time, e.saved = e.size+other.size, e.time+other.time, e.saved+other.saved
}

func (e estimate) saving() float64 { return float64(e.saved) / float64(max(e.time, 1)) }

// weigh works out a variant's size, and the greatest share of time that it saves where time is
// spent. GCC's own propagation of the constants that all calls pass gives the baseline.
func (s specializer) weigh(fn *ir.Func, v *variant, baseline *facts) {
	known := propagate(fn, v.constants)
	regions := map[*ir.Loop]*estimate{nil: {}} // nil is the whole function
	for _, l := range fn.Loops() {
		regions[l] = &estimate{}
	}
	for i := range fn.Instrs() {
		if !known.reached[i.Block()] {
			continue
		}
		if callee := s.Body(i.Callee()); callee != nil && s.IsCalledOnce(callee) && s.IsInlined(callee) && s.Size(callee) > leastGrowth/4 {
			v.saving = 0 // with a second call, that callee would no longer be inlined
			return
		}
		regions[i.Block().Loop()].add(s.estimate(i, known, baseline))
	}
	for _, l := range slices.Backward(fn.Loops()) {
		v.saving = max(v.saving, regions[l].saving())
		regions[l.Parent()].add(estimate{regions[l].size, 4 * regions[l].time, 4 * regions[l].saved}.capped())
	}
	if v.size = regions[nil].size; v.repeated {
		v.saving = max(v.saving, regions[nil].saving())
	}
}

// capped keeps the times of deep nests from overflow.
func (e estimate) capped() estimate {
	for e.time > 1<<24 {
		e.time, e.saved = e.time/2, e.saved/2
	}
	return e
}

func (s specializer) estimate(i *ir.Instr, known, baseline *facts) estimate {
	size := s.SizeOf(i)
	isNew := func(v *ir.Value) bool { return known.isConstant(v) && !baseline.isConstant(v) }
	switch op := i.Op(); {
	case (op == ir.If || op == ir.Switch) && known.choice(i.Block()) != nil:
		if baseline.choice(i.Block()) != nil {
			return estimate{}
		}
		return estimate{0, min(size, 5), min(size, 5)}
	case i.Result() != nil && known.number(i.Result()) != nil:
		return estimate{} // GCC would have moved it out of a loop
	case (op == ir.Div || op == ir.Rem) && isInteger(i.Type()) && isNew(i.Arg(1)):
		return estimate{3, divisionTime, divisionTime - 3}
	case op == ir.Call && i.CalleeValue() != nil && i.Callee() == nil && isNew(i.CalleeValue()):
		// A direct call gains little, unless it is inlined.
		if callee := s.Body(known.address(i.CalleeValue()).Global()); s.IsInlined(callee) {
			return estimate{s.Size(callee), size + callTime + s.Size(callee), size + callTime}
		}
		fallthrough
	case op == ir.Call && !s.IsInlined(s.Body(i.Callee())):
		return estimate{size, size + callTime, 0}
	}
	return estimate{size, size, 0}
}

// keepPaying removes the variants that save too little, or for which the unit has no room.
func (s specializer) keepPaying(funcs []*ir.Func, variants [][]*variant) {
	type offer struct {
		*variant
		fn *ir.Func
	}
	var offers []offer
	for n, fn := range funcs {
		if s.Eager(fn) || len(variants[n]) == 0 {
			continue
		}
		baseline := propagate(fn, s.commonConstants(fn))
		for _, v := range variants[n] {
			s.weigh(fn, v, baseline)
			offers = append(offers, offer{v, fn})
		}
	}
	if len(offers) == 0 {
		return
	}
	slices.SortStableFunc(offers, func(a, b offer) int {
		return cmp.Compare(b.saving/float64(b.size+1), a.saving/float64(a.size+1))
	})
	room, refused := s.room(), map[*variant]bool{}
	for _, o := range offers {
		switch {
		case o.saving < leastSaving:
			s.Notef(o.fn, "not specialized for %s: it would save too little, about %.0f%%", describe(o.fn, o.constants), 100*o.saving)
		case o.size > room:
			s.Notef(o.fn, "not specialized for %s: the unit would grow too much", describe(o.fn, o.constants))
		default:
			room -= o.size
			continue
		}
		refused[o.variant] = true
	}
	for n := range variants {
		variants[n] = slices.DeleteFunc(variants[n], func(v *variant) bool { return refused[v] })
	}
}

// room returns how much all clones together may add to the unit.
func (s specializer) room() int {
	size := 0
	for _, fn := range s.Funcs() {
		if !s.IsInlined(fn) || !fn.AllCallsKnown() && !fn.Is(ir.Inline) {
			size += s.Size(fn)
		}
	}
	return max(size*maxGrowth.Get(s.Context)/100, leastGrowth)
}

// commonConstants returns, for each parameter, the constant that all calls from other functions give it, or nil.
func (s specializer) commonConstants(fn *ir.Func) []*ir.Value {
	var common []*ir.Value
	for _, call := range s.CallsOf(fn) {
		if call.Block().Func() == fn {
			continue
		}
		constants := s.constantsOf(call, fn)
		if common == nil {
			common = constants
		}
		for n := range common {
			if !same(common[n], constants[n]) {
				common[n] = nil
			}
		}
	}
	return common
}
