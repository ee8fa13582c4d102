package edits

import (
	"errors"
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func callEdits() edits {
	taking := func(e *pass.Editor, name string, result *ir.Type, traits ir.Trait) *ir.Value {
		return e.Mark(e.Extern(name, e.FuncType(result, e.CIntType())), traits)
	}
	checkFirst := func(e *pass.Editor, fn *ir.Func) {
		for call := range fn.CallsTo("work") {
			if call.Arg(0) == fn.Params()[0] {
				e.SetArg(call, 0, must(e.Before(call).Invoke(call, taking(e, "check", e.CIntType(), ir.Throws), call.Arg(0))))
			}
		}
	}
	setCallee := func(e *pass.Editor, call *ir.Instr, callee *ir.Value) { must(0, e.SetCallee(call, callee)) }
	return edits{
		"caught":  checkFirst,
		"unwound": checkFirst,
		"at_entry": func(e *pass.Editor, fn *ir.Func) {
			must(e.AtStart(fn.Entry()).Invoke(nil, taking(e, "check", e.CIntType(), ir.Throws), fn.Params()[0]))
		},
		"failing": func(e *pass.Editor, fn *ir.Func) {
			call := firstCall(fn, "work")
			b := e.Before(call)
			must(b.If(b.Op(ir.Lt, call.Arg(0), e.Zero(e.CIntType()))).Invoke(call, taking(e, "fail", e.VoidType(), ir.Throws|ir.NoReturn), call.Arg(0)))
		},
		"leaving": func(e *pass.Editor, fn *ir.Func) {
			e.Before(firstCall(fn, "work")).Call(taking(e, "leave", e.VoidType(), ir.NoReturn), fn.Params()[0])
		},
		"replaced": func(e *pass.Editor, fn *ir.Func) {
			setCallee(e, firstCall(fn, "work"), taking(e, "check", e.CIntType(), ir.Throws))
		},
		"to_pointer": func(e *pass.Editor, fn *ir.Func) {
			call := firstCall(fn, "calm")
			if _, err := e.Before(call).Invoke(call, fn.Params()[1], call.Arg(0)); !errors.Is(err, ir.ErrNoHandler) {
				panic("a call that cannot throw has lent its handler")
			}
			setCallee(e, call, fn.Params()[1])
		},
		"structs": func(e *pass.Editor, fn *ir.Func) {
			call := firstCall(fn, "big")
			setCallee(e, call, e.Extern("other_big", call.Signature()))
		},
		"is_virtual": func(e *pass.Editor, fn *ir.Func) {
			calls := slices.Collect(fn.InstrsOf(ir.Call))
			call, pointer := calls[slices.IndexFunc(calls, (*ir.Instr).IsVirtual)], e.PointerTo(e.VoidType())
			e.Before(call).Call(e.Extern("show_target", e.FuncType(e.VoidType(), pointer)), call.Target())
			setCallee(e, call, e.Extern("other_sides", e.FuncType(e.CIntType(), pointer, e.CIntType())))
		},
	}
}

func TestCallsThatThrowOrGoElsewhere(t *testing.T) {
	const want = `~caught 101
~caught -3
~unwound threw -2
threw -3
~failing 4
~failing -8
left 6
~replaced 107
~replaced 0
109 -9 20 -1
`
	eachSetting(t, everywhere(), func(t *testing.T, c testenv.Compiler, s setting) {
		s.flags += " -fno-devirtualize"
		got, _ := callEdits().run(t, c, s, "testdata/calls.cpp")
		testenv.Equal(t, "the output", got, want)
	})
}

func TestCodeThatCutsACatchOff(t *testing.T) {
	before := func(e *pass.Editor, fn *ir.Func) *ir.Builder {
		return e.AtStart(firstCall(fn, "check").Block().Succ(ir.Exception).To())
	}
	stops := edits{
		"at_once": func(e *pass.Editor, fn *ir.Func) { before(e, fn).Builtin("trap") },
		"later": func(e *pass.Editor, fn *ir.Func) {
			b, stop := before(e, fn), fn.Params()[1]
			b.If(b.Op(ir.Ne, stop, e.Zero(stop.Type()))).Builtin("trap")
		},
	}
	eachSetting(t, []setting{{"early", "-O0"}, {"early", "-O2 -g"}, {"early", "-O2 -flto"}}, func(t *testing.T, c testenv.Compiler, s setting) {
		got, _ := stops.run(t, c, s, "testdata/dispatch.cpp")
		testenv.Equal(t, "the output", got, "0\n")
	})
}
