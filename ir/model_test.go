package ir_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/passtest"
)

// compile returns the functions of a file as a compiler sends them.
func compile(t *testing.T, c testenv.Compiler, file string, flags ...string) *passtest.Result {
	t.Helper()
	look := &pass.Pass{Name: "look", Run: func(*pass.Context, *ir.Func) error { return nil }}
	return testenv.Passtest(t, c, flags...).Compile(t, look, file)
}

func first(fn *ir.Func, ops ...ir.Op) *ir.Instr { return slices.Collect(fn.InstrsOf(ops...))[0] }

func callTo(fn *ir.Func, name string) *ir.Instr { return slices.Collect(fn.CallsTo(name))[0] }

func TestTextForm(t *testing.T) {
	var text strings.Builder
	for _, file := range []string{"testdata/model.c", "testdata/handlers.cpp"} {
		for _, fn := range compile(t, testenv.GCC(t), file).Funcs {
			fmt.Fprintln(&text, strings.ReplaceAll(fn.Before.String(), fn.Before.Pos().File, file))
		}
	}
	const golden = "testdata/model.golden"
	if os.Getenv("GIMBAL_UPDATE") != "" {
		if err := os.WriteFile(golden, []byte(text.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text.String() != testenv.ReadFile(t, golden) {
		t.Errorf("the text differs from %s:\n%s", golden, &text)
	}
}

func TestTypesAndConstantsArriveWhole(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := compile(t, c, "testdata/model.c", "-O1", "-g")
		node := r.Func("walk").Before.Params()[0].Type().Elem()
		fields := node.Fields()
		if size, _ := node.Size(); size != 32 || fields[0].Type.Elem() != node {
			t.Errorf("%v has %d bytes, and its first field points to %v", node, size, fields[0].Type.Elem())
		}
		if flag := fields[1]; flag.Name != "flag" || flag.BitOffset != 64 || flag.BitWidth != 3 {
			t.Errorf("the bit-field is %+v", flag)
		}
		if n, _ := ir.BigInt(first(r.Func("wide").Before, ir.Xor).Arg(1)); n.Text(16) != "fedcba98765432100000000000000001" {
			t.Errorf("the wide constant is %#x", n)
		}
		if x, _ := ir.Float(first(r.Func("floats").Before, ir.Mul).Arg(1)); x != 1.5 {
			t.Errorf("the float is %v", x)
		}
		retry := r.Func("retry").Before
		if s, _ := ir.String(callTo(retry, "fail").Arg(0)); s != "tab\t" {
			t.Errorf("the string is %q", s)
		}
		if call := callTo(retry, "_setjmp"); !call.StartsBlock() || !call.Block().HasAbnormalPred() || call.Pos().Line != 35 {
			t.Errorf("`%v` at %v is not the target of an abnormal edge", call, call.Pos())
		}
	})
}

// What GCC sends must pass the verifier as it is, or no patch to it could.
func TestEverySnapshotVerifies(t *testing.T) {
	verify := &pass.Pass{Name: "verify", Run: func(c *pass.Context, fn *ir.Func) error {
		c.Count("functions", 1)
		return fn.Verify()
	}}
	for _, p := range testenv.Programs(t) {
		cfg := testenv.Passtest(t, testenv.GCC(t), append(p.Flags, "-O2", "-w")...)
		cfg.Options = "at=late"
		if cfg.Compile(t, verify, p.Path).Counters["functions"] == 0 {
			t.Errorf("%s has no functions", p.Name)
		}
	}
}
