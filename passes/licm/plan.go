package licm

import (
	"errors"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A move takes an instruction out of a loop.
type move struct {
	instr       *ir.Instr
	when        certainty // where it goes: before the loop's first test, or after it
	speculative bool      // it will run where it might not have
}

type planner struct {
	loop    *ir.Loop
	memory  oracle
	sure    map[*ir.Instr]certainty
	moved   map[*ir.Value]certainty
	writers []*ir.Instr
	scoped  map[*ir.Value]bool // the locals whose life ends in the loop
	calls   bool               // to something that may use the floating-point environment
}

// plan returns what can leave a loop, each after what it reads.
func plan(e *pass.Editor, l *ir.Loop, memory oracle) []move {
	p := planner{loop: l, memory: memory, sure: certainties(l), moved: map[*ir.Value]certainty{}, scoped: map[*ir.Value]bool{}}
	instrs := loopkit.Instrs(l.Blocks()...)
	for _, i := range instrs {
		if i.Writes() {
			p.writers = append(p.writers, i)
		}
		if i.Op() == ir.Clobber {
			for _, local := range localsIn(i.Result()) {
				p.scoped[local] = true
			}
		}
		p.calls = p.calls || i.Op() == ir.Asm || i.Op() == ir.Call && i.HasSideEffects()
	}
	var moves []move
	for _, i := range instrs {
		if !isCandidate(i) {
			continue
		}
		when, invariant := p.operandsReady(i)
		if !invariant {
			continue
		}
		m, refusal := p.consider(i, when)
		if refusal != nil {
			if i.ID() != 0 {
				loopkit.Notef(e, i, "%v not hoisted: %v", i.Op(), refusal)
			}
			continue
		}
		moves, p.moved[i.Result()] = append(moves, m), m.when
	}
	return withoutUnneededCopies(moves)
}

// isCandidate reports whether i is a load or arithmetic, on scalars.
func isCandidate(i *ir.Instr) bool {
	return (i.Op() == ir.Load || i.Op().IsArithmetic()) && i.Type().IsScalar() && i.Arg(0).Type().IsScalar()
}

// operandsReady reports whether all that i reads is known before the loop, and from where on.
func (p *planner) operandsReady(i *ir.Instr) (certainty, bool) {
	when := always
	for reg := range i.Regs() {
		if at, moved := p.moved[reg]; moved {
			when = min(when, at)
		} else if !p.loop.IsInvariant(reg) {
			return when, false
		}
	}
	return when, true
}

// consider decides on an instruction whose operands are invariant.
func (p *planner) consider(i *ir.Instr, ready certainty) (move, error) {
	switch {
	case i.HasSideEffects():
		return move{}, errors.New("it is volatile")
	case i.MayThrow() || i.EndsBlock():
		return move{}, errors.New("it may throw")
	case p.namesScopedLocal(i):
		// GCC takes a local for dead from its clobber to its next mention, and gives its slot away.
		return move{}, errors.New("the variable lives for one iteration")
	case i.Op() == ir.Load && slices.ContainsFunc(p.writers, func(w *ir.Instr) bool { return p.memory.mayWrite(w, i) }):
		return move{}, errors.New("the loop may write there")
	case p.calls && usesFloatEnvironment(i):
		return move{}, errors.New("a call may change or test the floating-point environment")
	}
	sure := p.sure[i]
	switch {
	case sure == always:
		return move{i, ready, false}, nil
	case isHarmless(i) && (sure == maybe || !loopkit.MayOverflow(i)):
		return move{i, ready, true}, nil
	case sure == onceEntered:
		return move{i, onceEntered, false}, nil
	}
	return move{}, errors.New("it is not sure to run")
}

func (p *planner) namesScopedLocal(i *ir.Instr) bool {
	return slices.ContainsFunc(localsIn(i.Args()...), func(local *ir.Value) bool { return p.scoped[local] })
}

func localsIn(values ...*ir.Value) []*ir.Value {
	var locals []*ir.Value
	for _, v := range values {
		if v.Kind() == ir.Local {
			locals = append(locals, v)
		}
		locals = append(locals, localsIn(v.Args()...)...)
	}
	return locals
}

// withoutUnneededCopies drops the copies that nothing else needs, since moving them saves no work.
func withoutUnneededCopies(moves []move) []move {
	needed := map[*ir.Value]bool{}
	var kept []move
	for _, m := range slices.Backward(moves) {
		if i := m.instr; i.Op() != ir.Copy || needed[i.Result()] || i.Arg(0).Kind() == ir.Addr && !i.Arg(0).IsConst() {
			kept = append(kept, m)
			for reg := range i.Regs() {
				needed[reg] = true
			}
		}
	}
	slices.Reverse(kept)
	return kept
}
