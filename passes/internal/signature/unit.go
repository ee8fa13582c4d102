// Package signature has what the passes that change a function's signature share.
// Like them, it uses only the public SDK.
//
// Each pass first plans on the unit as it came, then clones, and then redirects
// calls. An original is never edited, so whatever still calls it stays right.
package signature

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// Explain is the option that makes a pass say what it does.
var Explain = loopkit.Explain

// MaxParams is the most parameters that a clone can have.
const MaxParams = 1 << 10

// A Unit is a module and its editor, with facts that are worked out on demand.
// They describe functions as they were when first asked about.
type Unit struct {
	*pass.UnitEditor
	*ir.Module

	dead       map[*ir.Func]bool
	jumps      map[*ir.Func]bool
	callCounts map[*ir.Func]int
	params     map[*ir.Func][]*ir.Value
	uses       map[*ir.Func]*useTable
	effects    map[*ir.Func]Effects
	sizes      map[*ir.Func]int
	asking     map[*ir.Func]bool
	asserting  map[*ir.Func]bool
	retargeted map[*ir.Func]bool // it or a caller has a target attribute

	bodies      map[*ir.Instr]*ir.Func
	traced      map[*ir.Value]Address
	captured    map[*ir.Value]bool
	onlyCallees map[*ir.Value]*ir.Global
}

// NewUnit finds the functions that can run.
func NewUnit(e *pass.UnitEditor, m *ir.Module) *Unit {
	u := &Unit{
		UnitEditor: e, Module: m, dead: map[*ir.Func]bool{}, jumps: map[*ir.Func]bool{}, callCounts: map[*ir.Func]int{},
		params: map[*ir.Func][]*ir.Value{}, uses: map[*ir.Func]*useTable{}, effects: map[*ir.Func]Effects{},
		sizes: map[*ir.Func]int{}, asking: map[*ir.Func]bool{}, asserting: map[*ir.Func]bool{}, retargeted: map[*ir.Func]bool{},
		bodies: map[*ir.Instr]*ir.Func{}, traced: map[*ir.Value]Address{}, captured: map[*ir.Value]bool{},
		onlyCallees: map[*ir.Value]*ir.Global{},
	}
	var reached []*ir.Func
	for _, fn := range m.Funcs() {
		if u.dead[fn] = fn.AllCallsKnown(); !u.dead[fn] {
			reached = append(reached, fn)
		}
	}
	for n := 0; n < len(reached); n++ {
		fn := reached[n]
		u.jumps[fn] = loopkit.HasAbnormalEdges(fn)
		for call := range fn.InstrsOf(ir.Call) {
			u.jumps[fn] = u.jumps[fn] || call.StartsBlock()
			callee := m.Body(call.Callee())
			if u.callCounts[callee]++; u.dead[callee] {
				u.dead[callee], reached = false, append(reached, callee)
			}
		}
	}
	return u
}

// Notef prints a note on a function if the user asked for [Explain].
func (u *Unit) Notef(fn *ir.Func, format string, args ...any) {
	if Explain.Get(u.Context) {
		u.Context.In(fn).Notef(nil, format, args...)
	}
}

// CallsOf returns the calls to a function that can run. At -O0 GCC keeps the
// functions that nothing calls, those that an earlier pass replaced among them.
func (u *Unit) CallsOf(fn *ir.Func) []*ir.Instr {
	return slices.DeleteFunc(u.Calls(fn.Global), func(call *ir.Instr) bool { return u.dead[call.Block().Func()] })
}

// Replace clones a function whose calls will all go to the clone.
func (u *Unit) Replace(fn *ir.Func, suffix string, result *ir.Type, params []ir.Param) (*ir.Func, error) {
	clone, err := u.CloneFunc(fn, suffix, result, params...)
	if err == nil {
		u.dead[fn] = true
		u.Count("functions replaced", 1)
	}
	return clone, err
}

// Candidates returns the functions that are called, that a pass wants, and whose
// signature can change and may be worth changing. It explains why the other wanted ones stay.
func (u *Unit) Candidates(wanted func(*ir.Func) bool) []*ir.Func {
	return slices.DeleteFunc(u.Funcs(), func(fn *ir.Func) bool {
		if len(u.CallsOf(fn)) == 0 || !wanted(fn) {
			return true
		}
		why := cmp.Or(u.check(fn), u.checkCallsCost(fn))
		if why != nil {
			u.Notef(fn, "left alone: %v", why)
		}
		return why != nil
	})
}

func (u *Unit) check(fn *ir.Func) error {
	switch {
	case fn.Type().IsVariadic():
		return errors.New("it is variadic")
	case fn.HasAttribute("noipa"):
		return errors.New("it is noipa")
	case !fn.AllCallsKnown() && fn.Is(ir.AddressTaken):
		return errors.New("its address is taken")
	case !fn.AllCallsKnown():
		return errors.New("not every caller is known")
	case fn.Type().Convention() != "":
		return errors.New("it has a calling convention of its own")
	case !fn.CanClone() || len(fn.Params()) > MaxParams:
		return errors.New("it cannot be cloned")
	case u.jumps[fn]:
		return errors.New("it has abnormal edges")
	case fn.HasRegisterVariables():
		return errors.New("a register variable may be live in it")
	}
	for asm := range fn.InstrsOf(ir.Asm) {
		if text := asm.Name(); strings.Contains(text, ":") || strings.Contains(text, ".macro") || strings.Contains(text, ".equiv") {
			return errors.New("its asm may define a label")
		}
	}
	if fn.MustFold() || u.asksForConstants(fn) {
		return errors.New("it depends on what GCC knows to be constant")
	}
	for _, call := range u.CallsOf(fn) {
		switch {
		case !matches(call, fn):
			return errors.New("a call does not match its definition")
		case u.jumps[call.Block().Func()]:
			return errors.New("a caller has abnormal edges")
		case call.Block().Func().HasRegisterVariables():
			return errors.New("a register variable may be live in a caller")
		case !call.CanRedirect() || call.NeverReturns() != fn.Is(ir.NoReturn):
			return errors.New("a call cannot be redirected")
		}
	}
	return nil
}

// matches reports whether a call, which may go through a cast or an old-style
// declaration, passes and takes what the definition has.
func matches(call *ir.Instr, fn *ir.Func) bool {
	if call.Signature().Convention() != fn.Type().Convention() || call.Result() != nil && !call.Type().Accepts(fn.Type().Elem()) {
		return false
	}
	return slices.EqualFunc(fn.Params(), call.Args(), func(param, arg *ir.Value) bool {
		want, got := param.Type(), arg.Type()
		if want.IsScalar() && arg.IsPlace() {
			return false
		}
		// GCC passes a narrow integer as an int.
		narrow := want.IsScalar() && (want.Kind() == ir.IntType || want.Kind() == ir.BoolType) && want.Bits() < got.Bits()
		return want.Accepts(got) || narrow && got.IsScalar() && got.Kind() == ir.IntType && got.Bits() == 32
	})
}

// SetReturn replaces a return, and keeps its place in the source.
func SetReturn(e *ir.Editor, old *ir.Instr, v *ir.Value) error {
	block := old.Block()
	err := e.Return(block, v)
	if err == nil {
		e.SetPos(block.Terminator(), old)
	}
	return err
}
