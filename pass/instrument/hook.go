package instrument

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A Hook is the function that a pass's code calls: the user's, or the runtime's.
type Hook struct {
	Option  pass.Opt[string] // for the pass's Options
	builtin string
}

// NewHook declares the option hook=NAME, for a function of the given C
// signature. Without it, the runtime's function builtin is called.
func NewHook(builtin, signature string) Hook {
	return Hook{pass.String("hook", "", "call this function of yours instead: "+signature), builtin}
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// Guard wraps a pass's Rewrite, and spares it the functions that must not call the hook: the
// hook itself, and those to [Skip] with the attribute no_instrument_function.
func (h Hook) Guard(rewrite func(*pass.Editor, *ir.Func) error) func(*pass.Editor, *ir.Func) error {
	return func(e *pass.Editor, fn *ir.Func) error {
		name := h.Option.Get(e)
		// GCC calls a function's clones and outlined parts NAME.part.0 and so on.
		original, _, _ := strings.Cut(fn.Symbol(), ".")
		switch {
		case name != "" && !identifier.MatchString(name):
			return fmt.Errorf("hook=%s is not the name of a C function", name)
		case name != "" && (fn.Named(name) || original == name):
			Decline(e, "the hook itself")
		case !Skip(e, fn, "no_instrument_function"):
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
