package ir

import (
	"math"
	"math/big"
	"slices"
)

// A Count describes a loop whose only exit compares an induction variable with
// a limit, once in every iteration. The loop goes on while `Tested Compare Limit`.
// A call in the loop may still leave it early, by throwing or by exiting.
type Count struct {
	Induction
	Test    *Instr // the If
	Exit    *Edge
	Tested  *Value // the result of Phi, or Next
	Compare Op     // Ne, or Lt or Le if Step is positive, or Gt or Ge if negative
	Limit   *Value // the same in each iteration, though the header may compute it anew
}

// Count reports whether the number of iterations is known when the loop is entered.
func (l *Loop) Count() (Count, bool) {
	exits, inductions := l.Exits(), l.Inductions()
	if len(exits) != 1 || len(inductions) == 0 {
		return Count{}, false
	}
	from := exits[0].from
	test := from.Terminator()
	if test == nil || test.op != If || !test.compare.IsComparison() || from.Loop().Header() != l.Header() ||
		!from.fn.Dominators().Dominates(from, l.BackEdges()[0].from) {
		return Count{}, false
	}
	stay := test.compare
	if exits[0].kind == True {
		stay = stay.Negated()
	}
	for _, iv := range inductions {
		for side, compare := range []Op{stay, stay.Swapped()} {
			c := Count{iv, test, exits[0], test.args[side].uncopied(), compare, test.args[1-side].uncopied()}
			if c.Tested == iv.Next.uncopied() {
				c.Tested = iv.Next
			}
			if (c.Tested == iv.Phi.Result() || c.Tested == iv.Next) && l.knownOnEntry(c.Limit, maxLimitDepth) && c.terminates() {
				return c, true
			}
		}
	}
	return Count{}, false
}

// maxLimitDepth bounds the expressions that are looked into for a limit.
const maxLimitDepth = 6

// knownOnEntry reports whether v is invariant, or is arithmetic on such values
// that the header is sure to reach, as the n-1 of `i < n-1` is.
func (l *Loop) knownOnEntry(v *Value, depth int) bool {
	if l.IsInvariant(v) {
		return true
	}
	def := v.def
	if depth == 0 || def == nil || def.block != l.Header() || !def.op.IsArithmetic() || def.MayTrap() {
		return false
	}
	for i := def.prev; i != nil; i = i.prev {
		if i.op == Call || i.HasSideEffects() || i.MayThrow() {
			return false
		}
	}
	return !slices.ContainsFunc(def.args, func(arg *Value) bool { return !l.knownOnEntry(arg, depth-1) })
}

// terminates reports whether the variable meets the limit without wrapping past it.
func (c Count) terminates() bool {
	up, unit := c.Step > 0, c.Step == 1 || c.Step == -1
	switch c.Compare {
	case Ne:
		if distance, ok := c.constantDistance(); ok {
			return distance.Mod(distance, c.stride()).Sign() == 0
		}
		return unit || c.NoWrap || c.limitIsInStride()
	case Lt, Gt:
		return up == (c.Compare == Lt) && (unit || c.NoWrap || c.hasRoomPastLimit())
	case Le, Ge:
		return up == (c.Compare == Le) && (c.NoWrap || c.hasRoomPastLimit())
	}
	return false
}

// limitIsInStride reports whether the stride is a power of two that divides the
// distance to the limit. GCC turns most loops over arrays into such loops.
func (c Count) limitIsInStride() bool {
	stride := c.stride().Uint64()
	if stride&(stride-1) != 0 {
		return false
	}
	// The distance, as a factor for each value; the key nil holds the constant part.
	// Only its low bits matter.
	terms := map[*Value]uint64{}
	var add func(v *Value, times uint64, depth int)
	add = func(v *Value, times uint64, depth int) {
		if n, ok := BigInt(v); ok {
			terms[nil] += times * wrap(n, 64, true).Uint64()
			return
		}
		i := v.def
		if i == nil || depth == 0 || !i.op.IsArithmetic() || !i.args[0].typ.IsScalar() ||
			i.args[0].typ.kind == FloatType || stride>>i.args[0].typ.bits != 0 {
			terms[v] += times
			return
		}
		switch by, constant := BigInt(i.Arg(1)); {
		case i.op == Copy || i.op == Convert:
			add(i.args[0], times, depth-1)
		case i.op == Add || i.op == PtrAdd:
			add(i.args[0], times, depth-1)
			add(i.args[1], times, depth-1)
		case i.op == Mul && constant:
			add(i.args[0], times*wrap(by, 64, true).Uint64(), depth-1)
		case i.op == Shl && constant:
			add(i.args[0], times<<by.Uint64(), depth-1)
		default:
			terms[v] += times
		}
	}
	add(c.Limit, 1, maxLimitDepth)
	add(c.Start, math.MaxUint64, maxLimitDepth)
	for _, times := range terms {
		if times%stride != 0 {
			return false
		}
	}
	return true
}

func (c Count) hasRoomPastLimit() bool {
	limit, ok := BigInt(c.Limit)
	return ok && c.Tested.typ.holds(limit.Add(limit, big.NewInt(c.Step)))
}

func (c Count) stride() *big.Int { return new(big.Int).Abs(big.NewInt(c.Step)) }

// constantDistance returns how far the limit is ahead of the first value tested.
func (c Count) constantDistance() (*big.Int, bool) {
	first, knownStart := BigInt(c.Start)
	limit, knownLimit := BigInt(c.Limit)
	if !knownStart || !knownLimit {
		return nil, false
	}
	t := c.Tested.typ
	if c.Tested == c.Next {
		first = wrap(first.Add(first, big.NewInt(c.Step)), t.bits, t.IsUnsigned())
	}
	distance := limit.Sub(limit, first)
	if c.Step < 0 {
		distance.Neg(distance)
	}
	if c.Compare == Ne {
		distance = wrap(distance, t.bits, true)
	}
	return distance, true
}
