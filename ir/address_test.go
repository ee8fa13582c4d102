package ir_test

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// addressText names a base by the op that defines it, if any, and a term by its stride.
func addressText(a ir.Address) string {
	text := cmp.Or(a.Base.Name(), a.Base.String())
	if def := a.Base.Def(); def != nil {
		text = def.Op().String()
	}
	text += fmt.Sprint(" ", a.Offset)
	for _, term := range a.Terms {
		if term.Index == nil {
			text += " none"
		}
		text += fmt.Sprint(" x", term.Stride)
	}
	return text
}

var traceAccesses = &pass.Pass{Name: "trace-accesses", Run: func(c *pass.Context, fn *ir.Func) error {
	for i := range fn.Instrs() {
		var texts []string
		for _, a := range i.Accesses() {
			texts = append(texts, map[bool]string{false: "reads ", true: "writes "}[a.Writes]+addressText(ir.Trace(a.Place)))
		}
		if len(texts) > 0 && i.Op() != ir.Clobber {
			c.Notef(i, "%s", strings.Join(texts, ", "))
		}
	}
	return nil
}}

func TestTraceOfEachAccess(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		testenv.Passtest(t, c, "-w").Compile(t, traceAccesses, "testdata/address.c")
	})
}

func TestTraceOnX86(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		testenv.Skip(t, testenv.NotX86) // for -m32 and __seg_gs
	}
	for _, width := range []string{"-m32", "-m64"} {
		testenv.Passtest(t, testenv.GCC(t), "-w", width).Compile(t, traceAccesses, "testdata/address_x86.c")
	}
}

func TestTraceEndsOnARegisterThatDefinesItself(t *testing.T) {
	fn := testenv.Passtest(t, testenv.GCC(t), "-w").Compile(t, traceAccesses, "testdata/address.c").Func("sums").Before
	sum := first(fn, ir.PtrAdd)
	ir.Edit(fn).SetArg(sum, 0, sum.Result())
	if base := ir.Trace(sum.Result()).Base; base != sum.Result() {
		t.Errorf("the base of `%v` is %v", sum, base)
	}
}

func TestAllocators(t *testing.T) {
	allocations := &pass.Pass{Name: "allocations", Run: func(c *pass.Context, fn *ir.Func) error {
		for i := range fn.Instrs() {
			if reused, ok := i.Allocates(); reused != nil {
				c.Notef(i, "new, or %s", reused.Name())
			} else if ok {
				c.Notef(i, "new")
			}
		}
		return nil
	}}
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, file := range []string{"allocators.c", "allocators.cpp", "own_allocators.cpp"} {
			testenv.Passtest(t, c, "-w").Compile(t, allocations, "testdata/"+file)
		}
	})
	testenv.Passtest(t, testenv.GCC(t), "-w", "-fno-builtin").Compile(t, allocations, "testdata/allocators.c")
	testenv.Passtest(t, testenv.GCC(t), "-w", "-fno-builtin").Compile(t, allocations, "testdata/own_allocators.cpp")
}
