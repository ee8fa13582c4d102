package signature

import "github.com/gimbal-gcc/gimbal/ir"

// maxOffset keeps sums of offsets far from overflow.
const maxOffset = 1 << 24

// A Location is where a place lies, or where a pointer points.
type Location struct {
	Root   *ir.Value // a variable or string; or a pointer that is not derived from another
	Offset int64     // in bytes
	Exact  bool      // Offset is known
}

func (l Location) moved(count *ir.Value, stride int64) Location {
	n, constant := ir.Int(count)
	if wrapped, ok := ir.Uint(count); ok && !constant && count.Type().Bits() == 64 {
		n, constant = int64(wrapped), true // GCC holds a negative offset as unsigned
	}
	l.Exact = l.Exact && constant && -maxOffset < n && n < maxOffset && stride < maxOffset
	return l.plus(n * stride)
}

func (l Location) plus(bytes int64) Location {
	l.Offset += bytes
	l.Exact = l.Exact && -maxOffset < l.Offset && l.Offset < maxOffset
	return l
}

// Locate follows a place or a pointer back through members, elements, copies and sums.
func Locate(v *ir.Value) Location {
	switch v.Kind() {
	case ir.Addr:
		return Locate(v.Arg(0))
	case ir.Deref:
		return Locate(v.Arg(0)).plus(v.Offset())
	case ir.Member:
		l, bits := Locate(v.Arg(0)), v.Field().BitOffset
		l.Exact = l.Exact && bits >= 0
		return l.plus(bits / 8)
	case ir.Element:
		l := Locate(v.Arg(0))
		size, known := v.Type().Size()
		l.Exact = l.Exact && known
		return l.moved(v.Arg(1), size)
	}
	switch def := v.Def(); {
	case def == nil || !derives(def):
		return Location{Root: v, Exact: true}
	case def.Op() == ir.PtrAdd:
		return Locate(def.Arg(0)).moved(def.Arg(1), 1)
	default:
		return Locate(def.Arg(0))
	}
}

func derives(i *ir.Instr) bool {
	return (i.Op() == ir.Copy || i.Op() == ir.Convert || i.Op() == ir.PtrAdd) && IsPointer(i.Result()) && IsPointer(i.Arg(0))
}

// IsPointer reports whether v is a pointer into ordinary memory, and not a place that holds one.
func IsPointer(v *ir.Value) bool {
	return !v.IsPlace() && v.Type().Kind() == ir.PointerType && v.Type().IsScalar()
}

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

// A Use is one operand that [Locate] traces to a root.
type Use struct {
	Location
	Kind  UseKind
	Instr *ir.Instr
	Value *ir.Value // the operand
	Index int       // among the instruction's arguments; -1 for a result
}

type useTable struct {
	byRoot map[*ir.Value][]Use
	chains bool // some call may have a static chain, which the IR does not show
}

// Uses returns all that a function does with one of its locals, or with what one
// of its pointers points to.
func (u *Unit) Uses(fn *ir.Func, root *ir.Value) []Use { return u.table(fn).byRoot[root] }

func (u *Unit) table(fn *ir.Func) *useTable {
	if u.uses[fn] == nil {
		u.uses[fn] = &useTable{byRoot: map[*ir.Value][]Use{}}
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
	case derives(i):
		return Derive
	case op == ir.If || op.IsComparison():
		return Compare
	case op == ir.Call:
		return Pass
	}
	return Escape
}

func (t *useTable) add(kind UseKind, i *ir.Instr, v *ir.Value, index int) {
	l := Locate(v)
	switch root := l.Root; {
	case root.Kind() == ir.OpaqueValue:
		for _, part := range root.Args() {
			t.add(Escape, i, part, -1)
		}
	case root.Kind() == ir.Local || root.IsParam() && IsPointer(root):
		t.byRoot[root] = append(t.byRoot[root], Use{l, kind, i, v, index})
	}
}

// IsPrivate reports whether a call's argument n is the only way to what it points
// to while the call runs: a local of the caller whose address nothing keeps.
func (u *Unit) IsPrivate(call *ir.Instr, n int) bool {
	caller, root := call.Block().Func(), Locate(call.Arg(n)).Root
	if root.Kind() != ir.Local || root.IsVolatile() || u.table(caller).chains || u.isCaptured(caller, root) {
		return false
	}
	for other, arg := range call.Args() {
		if other != n && !arg.IsPlace() && Locate(arg).Root == root {
			return false
		}
	}
	return true
}

// isCaptured reports whether a pointer to root may be put where [Locate] cannot follow it.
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
		if param := callee.Params()[use.Index]; param != root && (!IsPointer(param) || u.isCaptured(callee, param)) {
			return true
		}
	}
	u.captured[root] = false
	return false
}

// bodyOf returns the body that a call is sure to run, if its IR tells all that it does.
func (u *Unit) bodyOf(call *ir.Instr) *ir.Func {
	fn := u.Body(call.Callee())
	if fn == nil || fn.IsInterposable() || fn.Is(ir.Naked) || fn.HasAttribute("noipa") || !call.CanRedirect() || !matches(call, fn) {
		return nil
	}
	return fn
}
