package signature

import "github.com/gimbal-gcc/gimbal/ir"

// A UseKind says what an instruction does with an object or its address.
type UseKind int

// The kinds of use.
const (
	Read    UseKind = iota // the place
	Write                  // the place
	Derive                 // another pointer into the object
	Compare                // the address
	Pass                   // the address, as an argument of a call
	Escape                 // anything else
)

// A Use is one operand that [ir.Trace] leads back to a local or a parameter, its root.
type Use struct {
	Offset int64 // from the root, in bytes
	Exact  bool  // Offset is known
	Kind   UseKind
	Instr  *ir.Instr
	Value  *ir.Value // the operand
	Index  int       // among the instruction's arguments; -1 for a result
}

type useTable struct {
	unit   *Unit
	byRoot map[*ir.Value][]Use
	passed map[passing]int // how many of a call's arguments point into a root
	chains bool            // some call may have a static chain, which the IR does not show
}

type passing struct {
	call *ir.Instr
	root *ir.Value
}

// Uses returns all that a function does with one of its locals, or with what one
// of its pointers points to.
func (u *Unit) Uses(fn *ir.Func, root *ir.Value) []Use { return u.table(fn).byRoot[root] }

func (u *Unit) table(fn *ir.Func) *useTable {
	if u.uses[fn] == nil {
		u.uses[fn] = &useTable{unit: u, byRoot: map[*ir.Value][]Use{}, passed: map[passing]int{}}
		for i := range fn.Instrs() {
			u.uses[fn].addInstr(i)
		}
	}
	return u.uses[fn]
}

func (t *useTable) addInstr(i *ir.Instr) {
	for n, arg := range i.Args() {
		t.add(kindOfArg(i, arg), i, arg, n)
	}
	for _, result := range i.Results() {
		if result.IsPlace() && i.Op() == ir.Asm {
			t.add(Escape, i, result, -1)
		} else if result.IsPlace() {
			t.add(Write, i, result, -1)
		}
	}
	callee := i.CalleeValue()
	if callee == nil {
		return
	}
	t.add(Escape, i, callee, -1)
	if !i.CanRedirect() && (i.Callee() == nil || !i.Callee().Is(ir.Builtin)) {
		t.chains = true
		for reg := range i.Regs() {
			t.add(Escape, i, reg, -1)
		}
	}
}

func kindOfArg(i *ir.Instr, arg *ir.Value) UseKind {
	switch op := i.Op(); {
	case op == ir.Asm || op == ir.Opaque:
		return Escape
	case arg.IsPlace():
		return Read
	case derivesPointer(i):
		return Derive
	case op == ir.If || op.IsComparison():
		return Compare
	case op == ir.Call:
		return Pass
	}
	return Escape
}

func (t *useTable) add(kind UseKind, i *ir.Instr, v *ir.Value, index int) {
	at := t.unit.Trace(v)
	switch root := at.Base; {
	case root.Kind() == ir.OpaqueValue:
		for _, part := range root.Args() {
			t.add(Escape, i, part, -1)
		}
	case root.Kind() == ir.Local || root.IsParam() && IsPointer(root):
		t.byRoot[root] = append(t.byRoot[root], Use{at.Offset, at.Exact, kind, i, v, index})
		if kind == Pass {
			t.passed[passing{i, root}]++
		}
	}
}

// IsPrivate reports whether a call's argument n is the only way to what it points
// to while the call runs: a local of the caller whose address nothing keeps.
func (u *Unit) IsPrivate(call *ir.Instr, n int) bool {
	caller, root := call.Block().Func(), u.Trace(call.Arg(n)).Base
	return root.Kind() == ir.Local && !root.IsVolatile() && !u.table(caller).chains && !u.isCaptured(caller, root) &&
		u.table(caller).passed[passing{call, root}] == 1
}

// isCaptured reports whether a pointer to root may be put where [ir.Trace] cannot follow it.
func (u *Unit) isCaptured(fn *ir.Func, root *ir.Value) bool {
	if captured, known := u.captured[root]; known {
		return captured
	}
	u.captured[root] = true // the answer for functions that pass it round in a circle
	for _, use := range u.Uses(fn, root) {
		// A callee that builds its result in place learns the address.
		if use.Kind == Escape || use.Kind == Write && use.Instr.Op() == ir.Call {
			return true
		}
		if use.Kind != Pass {
			continue
		}
		callee := u.bodyOf(use.Instr)
		if callee == nil {
			return true
		}
		if param := u.Param(callee, use.Index); param != root && (!IsPointer(param) || u.isCaptured(callee, param)) {
			return true
		}
	}
	u.captured[root] = false
	return false
}

// bodyOf returns the body that a call is sure to run, if its IR tells all that it does.
func (u *Unit) bodyOf(call *ir.Instr) *ir.Func {
	fn, known := u.bodies[call]
	if known {
		return fn
	}
	fn = u.Body(call.Callee())
	if fn != nil && (fn.IsInterposable() || fn.Is(ir.Naked) || fn.HasAttribute("noipa") || !call.CanRedirect() || !matches(call, fn)) {
		fn = nil
	}
	u.bodies[call] = fn
	return fn
}

// Param returns fn's parameter n, without copying the list each time.
func (u *Unit) Param(fn *ir.Func, n int) *ir.Value {
	if u.params[fn] == nil {
		u.params[fn] = fn.Params()
	}
	return u.params[fn][n]
}
