package lintcalls

import (
	"math"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A need is what a callee asks of one argument.
type need struct {
	nonNull   bool
	low, high int64 // the offsets of the bytes that must be there
}

const cutShort = "calls followed only in part, since the unit has too many"

func (s site) checkBuffers() {
	needs := make([]need, len(s.args))
	var certain []access
	r, inLibrary := findRoutine(s.callee, s.call)
	body := s.body(s.callee)
	params := s.callee.Type().Params()
	shared := s.sharedRestricts(params, body)
	switch {
	case inLibrary:
		found, sure := r.accesses(s.call, s.args)
		if r.disjoint && len(found) == 2 && found[0].overlaps(found[1]) && !found[0].at.isNumber() {
			s.warnf("the source and the destination overlap")
		}
		if sure {
			certain = found
		}
	case body != nil && (len(shared) > 0 || s.hasCheckableBuffer()):
		t := trace{unit: s.unit, allowance: s.allowance(), expressions: map[expression]*symbol{}}
		t.run(body, s.tagged())
		if t.release(); t.isSpent() && t.reduced {
			s.c.Count(cutShort, 1)
		}
		certain = t.accesses
	}
	if !inLibrary {
		s.checkRestricts(shared, params, body, certain)
	}
	for n := range needs {
		if !inLibrary || n >= len(r.params) || r.params[n] == '.' {
			needs[n] = s.declaredNeed(params, n)
		}
	}
	for _, a := range certain {
		arg, need := s.args[a.param], &needs[a.param]
		if offset := a.at.n - arg.n; a.at.sameSymbols(arg) {
			need.nonNull = true
			need.low, need.high = min(need.low, offset), max(need.high, offset+min(a.size, math.MaxInt64-max(offset, 0)))
		}
	}
	for n, need := range needs {
		s.checkBuffer(n, need)
	}
}

func (s site) isNull(n int) bool {
	return s.args[n].isZero() && s.call.Arg(n).Type().Kind() == ir.PointerType
}

func (s site) hasCheckableBuffer() bool {
	for n, arg := range s.call.Args() {
		if _, known := ir.ObjectSize(arg); known || s.isNull(n) {
			return true
		}
	}
	return false
}

func (s site) checkBuffer(n int, need need) {
	// C++ calls a lambda without captures on a null object, in code that GCC writes.
	if s.isNull(n) && need.nonNull && !s.call.Block().Func().Is(ir.Artificial) {
		s.warnf("argument %d is null", n+1)
	}
	if need.low == 0 && need.high == 0 {
		return
	}
	switch extent, known := ir.ObjectSize(s.call.Arg(n)); {
	case !known:
	case extent.Offset+need.low < 0:
		if need.low < 0 {
			s.warnf("argument %d is too small: it has %d bytes before it, but needs %d", n+1, max(extent.Offset, 0), -need.low)
		}
	case need.high > extent.Remaining():
		s.warnf("argument %d is too small: it has %d bytes, but needs %d", n+1, extent.Remaining(), need.high)
	}
}

// declaredNeed reads the attributes nonnull and access, and `static N`.
func (s site) declaredNeed(params []*ir.Type, n int) need {
	contract := s.callee.Type().Contract(n)
	if n >= len(params) || params[n].Kind() != ir.PointerType {
		return need{}
	}
	count, system := contract.MinCount, s.callee.Is(ir.System|ir.Builtin)
	element, sized := params[n].Elem().Size()
	if params[n].Elem().Kind() == ir.VoidType {
		element = 1
	} else if !sized {
		element = 0
	}
	if by := contract.CountParam; by >= 0 && by < len(s.args) {
		given := s.args[by]
		if !given.isNumber() || given.n == 0 || given.n < 0 && !s.call.Arg(by).Type().IsUnsigned() {
			return need{}
		}
		// The library lets some buffers with a size be null, as getcwd does.
		return need{nonNull: contract.NonNull || !system, high: times(given.n, element)}
	}
	if count == 0 && sized && !system && (contract.Reads || contract.Writes) {
		count = 1
	}
	return need{
		nonNull: (contract.NonNull || contract.MinCount > 0) && (!system || !s.mayHaveZeroLength(params)),
		high:    times(count, element),
	}
}

// mayHaveZeroLength reports whether an argument that can be a size_t may be 0. The
// library's headers say nonnull even so, as for qsort, but C allows it.
func (s site) mayHaveZeroLength(params []*ir.Type) bool {
	for n, t := range params {
		if n < len(s.args) && t.Kind() == ir.IntType && t.IsUnsigned() && (!s.args[n].isNumber() || s.args[n].isZero()) {
			return true
		}
	}
	return false
}
