package loopkit

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// This file finds the code where a change that keeps the meaning can still break the build.

// Declines reports whether a function is one whose code must not move, and counts it if so.
func Declines(e *pass.Editor, fn *ir.Func) bool {
	var why string
	switch {
	case fn.HasRegisterVariables():
		why = "function with a register variable"
	case fn.MustFold():
		why = "function that must fold to a constant"
	default:
		return false
	}
	e.Count("declined: "+why, 1)
	Notef(e, nil, "nothing changed in a %s", why)
	return true
}

// MayNeedConstants reports whether fn may count on GCC to work out some value, in a way
// that [ir.Func.MustFold] does not cover: the penalty is a check less, or comes at the link.
func MayNeedConstants(fn *ir.Func) bool {
	if !fn.Optimized() {
		return false
	}
	for range fn.CallsTo("__builtin_constant_p", "__builtin_object_size", "__builtin_dynamic_object_size") {
		return true
	}
	return fn.HasAttribute("always_inline") || slices.ContainsFunc(fn.Blocks(), mayBeAssertion)
}

// mayBeAssertion reports whether a block looks like the arm of `if (size != 4) bad_size();`,
// where the function is defined nowhere, so that the link fails unless GCC removes the call.
func mayBeAssertion(b *ir.Block) bool {
	instrs := b.Instrs()
	if len(instrs) != 1 || instrs[0].Callee() == nil {
		return false
	}
	if call := instrs[0]; call.Callee().Is(ir.Defined|ir.Builtin|ir.System) || len(call.Args()) > 0 || call.Result() != nil {
		return false
	}
	return slices.ContainsFunc(b.Preds(), func(in *ir.Edge) bool {
		return in.Kind() == ir.True || in.Kind() == ir.False || in.Kind() == ir.Cased
	})
}

// MayBeInlined reports whether fn is static or inline, and GCC has yet to inline it.
// Its parameters may then turn out to be constants, small objects or uninitialised.
func MayBeInlined(fn *ir.Func) bool {
	return fn.Optimized() && !fn.AfterIPA() && (fn.Is(ir.Inline) || !fn.Is(ir.Public)) &&
		!fn.HasAttribute("noinline") && !fn.HasAttribute("noipa")
}

// Undefined is the set of registers that may hold an uninitialised variable. GCC
// would warn of a new use of one, and may take that use for unreachable.
type Undefined map[*ir.Value]bool

// FindUndefined follows uninitialised variables through phis and copies.
func FindUndefined(fn *ir.Func) Undefined {
	set := Undefined{}
	var spread func(i *ir.Instr)
	spread = func(i *ir.Instr) {
		if (i.Op() == ir.Phi || i.Op() == ir.Copy) && !set[i.Result()] {
			set[i.Result()] = true
			for _, user := range i.Result().Uses() {
				spread(user)
			}
		}
	}
	for i := range fn.InstrsOf(ir.Phi, ir.Copy) {
		if slices.ContainsFunc(i.Args(), (*ir.Value).IsUndefined) {
			spread(i)
		}
	}
	return set
}

// Has reports whether v may be uninitialised.
func (u Undefined) Has(v *ir.Value) bool { return u[v] || v.IsUndefined() }

// ReadIn reports whether some blocks read or pass on a variable that may be
// uninitialised. Whether GCC warns of that depends on the shape of the branches.
func (u Undefined) ReadIn(blocks ...*ir.Block) bool {
	for _, b := range blocks {
		for _, i := range append(b.Phis(), b.Instrs()...) {
			for reg := range i.Regs() {
				if u.Has(reg) {
					return true
				}
			}
		}
	}
	return false
}

// Inputs is the set of registers and globals that some instructions depend on.
type Inputs map[any]bool

// inputDepth is how many definitions back from an instruction are looked at.
const inputDepth = 6

// InputsOf returns what those instructions in some blocks depend on that have one of the ops.
func InputsOf(blocks []*ir.Block, ops ...ir.Op) Inputs {
	var regs []*ir.Value
	for _, i := range Instrs(blocks...) {
		if slices.Contains(ops, i.Op()) {
			regs = slices.AppendSeq(regs, i.Regs())
		}
	}
	set := Inputs{}
	for range inputDepth {
		var earlier []*ir.Value
		for _, reg := range regs {
			if def := reg.Def(); def != nil && !set[reg] {
				if g := loadedGlobal(def); g != nil {
					set[g] = true
				} else if def.Op().IsArithmetic() {
					earlier = slices.AppendSeq(earlier, def.Regs())
				}
			}
			set[reg] = true
		}
		regs = earlier
	}
	return set
}

// ReadBy reports whether i reads anything in the set.
func (t Inputs) ReadBy(i *ir.Instr) bool {
	for reg := range i.Regs() {
		if t[reg] {
			return true
		}
	}
	return t[loadedGlobal(i)]
}

func loadedGlobal(i *ir.Instr) *ir.Global {
	if i.Op() != ir.Load {
		return nil
	}
	return i.Arg(0).Base().Global()
}
