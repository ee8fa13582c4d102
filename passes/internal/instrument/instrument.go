// Package instrument has what the built-in passes share: which code to leave
// alone, how to say so, and how to call a hook.
package instrument

import (
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// Prelude is C source that a pass's runtime starts with.
//
//go:embed runtime/prelude.h
var Prelude string

// Counter is C source, to follow Prelude, for a count over the whole process.
//
//go:embed runtime/counter.h
var Counter string

// Decline counts something that a pass leaves as it is.
func Decline(e *pass.Editor, why string) { e.Count("declined: "+why, 1) }

// Untouchable reports whether no pass should change fn, and counts it if so.
func Untouchable(e *pass.Editor, fn *ir.Func) bool {
	switch {
	case fn.Is(ir.Naked):
		Decline(e, "naked function")
	case fn.Is(ir.IfuncResolver):
		Decline(e, "ifunc resolver")
	default:
		return false
	}
	return true
}

// LiveRegister is why a pass leaves alone a place where [ir.Builder.CanCall] is false.
const LiveRegister = "a register variable is live"

// A Hook is the function that a pass's code calls: the user's, or the runtime's.
type Hook struct {
	Option  pass.Opt[string]
	builtin string
}

// NewHook declares the option hook=NAME, for a function of the given C
// signature. Without it, the runtime's function builtin is called.
func NewHook(builtin, signature string) Hook {
	return Hook{pass.String("hook", "", "call this function of yours instead: "+signature), builtin}
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// Guard wraps a pass's Rewrite, and spares it the functions that must not call the hook.
func (h Hook) Guard(rewrite func(*pass.Editor, *ir.Func) error) func(*pass.Editor, *ir.Func) error {
	return func(e *pass.Editor, fn *ir.Func) error {
		name := h.Option.Get(e)
		// GCC calls a function's clones and outlined parts NAME.part.0 and so on.
		original, _, _ := strings.Cut(fn.Symbol(), ".")
		switch {
		case name != "" && !identifier.MatchString(name):
			return fmt.Errorf("hook=%s is not the name of a C function", name)
		case Untouchable(e, fn):
		case name != "" && (fn.Named(name) || original == name):
			Decline(e, "the hook itself")
		case fn.HasAttribute("no_instrument_function"):
			Decline(e, "no_instrument_function")
		case fn.MustFold():
			Decline(e, "function that must fold to a constant")
		default:
			return rewrite(e, fn)
		}
		return nil
	}
}

// IsUsers reports whether the user supplies the hook.
func (h Hook) IsUsers(e *pass.Editor) bool { return h.Option.Get(e) != "" }

// Call adds a call to the hook, whose parameters have the arguments' types.
func (h Hook) Call(e *pass.Editor, b *ir.Builder, result *ir.Type, args ...*ir.Value) *ir.Value {
	return b.Call(h.declare(e, result, args), args...)
}

// Observe is like Call, for a hook without a result whose built-in version is an [ir.Editor.Observer].
func (h Hook) Observe(e *pass.Editor, b *ir.Builder, args ...*ir.Value) {
	callee := h.declare(e, e.VoidType(), args)
	if !h.IsUsers(e) {
		e.Observer(callee)
	}
	b.Call(callee, args...)
}

func (h Hook) declare(e *pass.Editor, result *ir.Type, args []*ir.Value) *ir.Value {
	params := make([]*ir.Type, len(args))
	for n, arg := range args {
		if params[n] = arg.Type(); params[n].Kind() == ir.PointerType {
			params[n] = e.PointerTo(e.VoidType())
		}
	}
	signature := e.FuncType(result, params...)
	if h.IsUsers(e) {
		return e.Extern(h.Option.Get(e), signature)
	}
	return e.Runtime(h.builtin, signature)
}

// Where returns a C string such as "list.c:12:5 in append".
func Where(e *pass.Editor, fn *ir.Func, pos ir.Pos) *ir.Value {
	pos.File = fn.Unit().MappedName(pos.File)
	return e.CString(fmt.Sprintf("%v in %s", pos, fn.Name()))
}

// PosOf returns an instruction's place in the source. For one that has none,
// such as a phi, it is the first in its block, or else the function's.
func PosOf(i *ir.Instr) ir.Pos {
	if i.Pos().Line != 0 {
		return i.Pos()
	}
	for _, other := range i.Block().Instrs() {
		if other.Pos().Line != 0 {
			return other.Pos()
		}
	}
	return i.Block().Func().Pos()
}

// TailPaths returns the musttail calls and all that runs between them and the
// return. No code can follow any of these.
func TailPaths(fn *ir.Func) map[*ir.Instr]bool {
	path := map[*ir.Instr]bool{}
	for call := range fn.InstrsOf(ir.Call) {
		if !call.MustTail() {
			continue
		}
		for _, i := range call.Block().Instrs() {
			path[i] = path[i] || i == call || call.Dominates(i)
		}
		seen := map[*ir.Block]bool{}
		for next := call.Block().Succ(ir.Next); next != nil && !seen[next.To()]; next = next.To().Succ(ir.Next) {
			seen[next.To()] = true
			for _, i := range append(next.To().Phis(), next.To().Instrs()...) {
				path[i] = true
			}
		}
	}
	return path
}

// IsDispatcher reports whether b is the block through which GCC draws the edges
// from calls to setjmp and to non-local labels. It never runs.
func IsDispatcher(b *ir.Block) bool {
	last := b.Terminator()
	return last != nil && last.Op() == ir.Call && last.Name() == "ABNORMAL_DISPATCHER"
}
