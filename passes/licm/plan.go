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

// A plan is what leaves one loop.
type plan struct {
	moves     []move   // each after what it reads
	top       *ir.Edge // see topExit
	guardSize int
}

// A function is what is known of all the loops in one.
type function struct {
	memory         oracle
	undefined      loopkit.Undefined
	needsConstants bool
	inlined        bool // maybe, later
}

type planner struct {
	*function
	loop     *ir.Loop
	top      *ir.Edge
	wordBits int
	sure     map[*ir.Instr]certainty
	moved    map[*ir.Value]certainty
	tested   loopkit.Inputs // of the loop's branches
	decided  bool           // a branch so far is invariant
	writers  []*ir.Instr
	scoped   map[*ir.Value]bool // the locals whose life ends in the loop
	calls    bool               // to something that may use the floating-point environment
}

func makePlan(e *pass.Editor, f *function, l *ir.Loop) plan {
	top, blocks := topExit(l), l.Blocks()
	if f.undefined.ReadIn(l.Header()) {
		top = nil
	}
	p := planner{
		function: f, loop: l, top: top, wordBits: e.SizeType().Bits(), sure: certainties(l, top), tested: loopkit.InputsOf(blocks, ir.If, ir.Switch),
		moved: map[*ir.Value]certainty{}, scoped: map[*ir.Value]bool{},
	}
	instrs := loopkit.Instrs(blocks...)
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
	result := plan{top: top, guardSize: loopkit.Size(l.Header())}
	for _, i := range instrs {
		when, invariant := p.operandsReady(i)
		if invariant && (i.Op() == ir.If || i.Op() == ir.Switch) {
			p.decided = true
		}
		if !invariant || !isCandidate(i) {
			continue
		}
		m, refusal := p.consider(i, when)
		if refusal != nil {
			if i.ID() != 0 {
				loopkit.Notef(e, i, "%v not hoisted: %v", i.Op(), refusal)
			}
			continue
		}
		result.moves, p.moved[i.Result()] = append(result.moves, m), m.when
	}
	result.moves = worthwhile(e, result)
	return result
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
	if sure == always {
		return move{i, ready, false}, nil
	}
	refusal := p.checkSpeculation(i)
	if p.inlined && p.top != nil {
		// A caller may leave an argument uninitialised where the loop runs no times.
		ready = onceEntered
	}
	switch {
	case refusal == nil && (sure == maybe || !loopkit.MayOverflow(i)):
		return move{i, ready, true}, nil
	case sure == onceEntered:
		return move{i, onceEntered, false}, nil
	}
	return move{}, refusal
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
