package ir

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A hazard is an instruction that needs registers, with a register variable that is
// live across it. The variable is the zero one if it is one of a caller, or a global one.
type hazard struct {
	instr    *Instr
	variable liveVariable
}

// hazards returns them in an order that depends only on the function.
func (f *Func) hazards() []hazard {
	var found []hazard
	f.eachLivePoint(func(p point, variable liveVariable) {
		_, i := p.previous()
		if i != nil && f.needsRegisters(i) && (variable.key == 0 || !slices.Contains(i.results, variable.Value)) {
			found = append(found, hazard{i, variable})
		}
	})
	if f.has(wire.Function_REGISTERS_HELD) {
		for i := range f.Instrs() {
			if f.needsRegisters(i) {
				found = append(found, hazard{instr: i})
			}
		}
	}
	return found
}

// checkRegisters allows only the hazards that the source has: it counts on knowing
// which registers those need.
func (v *verifier) checkRegisters() {
	if !v.fn.HasRegisterVariables() {
		return
	}
	original := v.original()
	if original == nil {
		return
	}
	type key struct{ stmt, variable uint32 }
	allowed := map[key]bool{}
	for _, h := range original.hazards() {
		allowed[key{h.instr.origin, h.variable.key}] = true
	}
	for _, h := range v.fn.hazards() {
		if !allowed[key{h.instr.origin, h.variable.key}] || !h.instr.differsOnlyInRegs() {
			v.failf("%w", h.err())
		}
	}
}

// differsOnlyInRegs reports whether i is its origin, except for what stands in the place of registers.
func (i *Instr) differsOnlyInRegs() bool {
	w, values := i.source(), i.block.fn.values
	like := func(v *Value, id uint32) bool {
		old := at(values, int(id)-1)
		return v.standsFor(old) || old != nil && old.kind == Reg && v != nil && v.operand() ||
			old != nil && v != nil && old.kind == IntConst && v.kind == IntConst
	}
	return slices.EqualFunc(i.results, w.results, like) && slices.EqualFunc(i.args, w.args, like) && like(i.callee, w.callee)
}

func (h hazard) err() error {
	i, what := h.instr, "a global register variable, or that of a caller"
	if h.variable.Value != nil {
		what = fmt.Sprintf("the register variable %v", h.variable.Value)
	}
	where := ""
	if i.pos.line != 0 {
		where = fmt.Sprint(" at ", i.Pos())
	}
	if caller := i.block.fn.registers.callers[i]; caller != "" {
		where += " (built at " + caller + ", without asking Builder.CanCall)"
	}
	return fmt.Errorf("%v: `%v`%s may overwrite %s, which is live there", i.block, i, where, what)
}

// added notes who has built an instruction. A builder cannot refuse it at once, since
// the pass may go on to delete the asm that keeps a variable live.
func (r *registerState) added(i *Instr) {
	if f := i.block.fn; !f.HasRegisterVariables() || !f.needsRegisters(i) {
		return
	}
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, "github.com/gimbal-gcc/gimbal/ir.") {
		frame, more = frames.Next()
	}
	if r.callers == nil {
		r.callers = map[*Instr]string{}
	}
	r.callers[i] = fmt.Sprintf("%s:%d", frame.File, frame.Line)
}

// checkBuiltCode is the builders' part of checkRegisters, for when the pass has finished.
func (f *Func) checkBuiltCode() error {
	if len(f.registers.callers) == 0 {
		return nil
	}
	for _, h := range f.hazards() {
		if f.registers.callers[h.instr] != "" {
			return h.err()
		}
	}
	return nil
}
