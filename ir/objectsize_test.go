package ir_test

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// answerProbes replaces each call of remaining with ObjectSize's answer, or -1. Without the
// pass, the programs' own remaining returns what they expect, which they check against GCC.
var answerProbes = &pass.Pass{Name: "answer-probes", Rewrite: func(e *pass.Editor, fn *ir.Func) error {
	for call := range fn.CallsTo("remaining") {
		answer := int64(-1)
		if extent, ok := ir.ObjectSize(call.Arg(0)); ok {
			answer = extent.Remaining()
		}
		e.SetArg(call, 1, e.Int(call.Arg(1).Type(), answer))
	}
	for call := range fn.CallsTo("describe") {
		extent, _ := ir.ObjectSize(call.Arg(0))
		e.Notef(call, "%v: %d of %d", extent.Object, extent.Offset, extent.Size)
	}
	return nil
}}

func TestObjectSize(t *testing.T) {
	check := func(t *testing.T, c testenv.Compiler, level, file string) {
		if out := testenv.Passtest(t, c, level, "-w").Run(t, answerProbes, file).Output; out.Status != 0 || out.Stdout == "" {
			t.Errorf("%s at %s: %v", file, level, out)
		}
	}
	check(t, testenv.GCC(t), "-O0", "testdata/objectsize.c")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		check(t, c, "-O2", "testdata/objectsize.c")
		check(t, c, "-O0", "testdata/objectsize.cpp")
	})
}
