// Package coverage has a pass that gives a fuzzer what it needs, by Clang's SanitizerCoverage interface.
package coverage

import (
	_ "embed"
	"errors"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
)

//go:embed runtime/hooks.c
var hooks string

const optOut = "no_sanitize_coverage"

var (
	mode = pass.Choice("mode", []string{"counters", "guard", "afl"},
		"on each edge: an 8-bit counter, for libFuzzer; a call with a guard, for AFL++ and others; or AFL++'s own update, inline")
	trace = pass.Bool("trace", true, "also show the fuzzer comparisons, switches and indirect calls")
)

// Pass is coverage.
var Pass = &pass.Pass{
	Name: "coverage",
	Doc: `instrument for libFuzzer, AFL++ and other fuzzers

It counts edges, less those that dominance implies, lists them in a table of
PCs, and traces comparisons, switches and indirect calls. Link the fuzzer's
runtime yourself. Without one the program still runs, except with mode=afl.`,
	// GCC has optimised by then, and a sanitizer's checks are not yet branches.
	At:         "before:sanopt",
	Options:    []pass.Option{mode, trace},
	Attributes: []string{optOut}, // GCC 11 does not know it
	Runtime:    hooks,
	Rewrite:    rewrite,
}

func rewrite(e *pass.Editor, fn *ir.Func) error {
	switch {
	case !fn.AfterIPA():
		return errors.New("it must run after inlining, which would part the counters from their PCs: leave out at=, or give at=late")
	case !fn.CanAddConstructors():
		instrument.Decline(e, "a sanitizer's or profiler's own function")
		return nil
	case strings.HasPrefix(fn.Symbol(), "__sanitizer_"):
		instrument.Decline(e, "a hook of the fuzzer")
		return nil
	case instrument.Skip(e, fn, optOut):
		return nil
	}
	t := tracer{e, fn, instrument.TailPaths(fn)}
	var traced []*ir.Instr
	if trace.Get(e) {
		traced = t.choose()
	}
	countEdges(e, fn, chooseBlocks(e, fn))
	for _, i := range traced {
		t.trace(i)
	}
	return nil
}

// hook declares a function of the runtime, which has a name like the fuzzer's.
func hook(e *pass.Editor, name string, params ...*ir.Type) *ir.Value {
	return e.Mark(e.Runtime("__gimbal_cov_"+name, e.FuncType(e.VoidType(), params...)), ir.Hidden)
}
