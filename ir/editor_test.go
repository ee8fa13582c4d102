package ir_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// An edit is tried on a fresh copy of the function that it names.
type edit struct {
	name, function string
	try            func(*ir.Editor, *ir.Func) error
}

func (ed edit) run(t *testing.T) (fn *ir.Func, before string, err error) {
	t.Helper()
	file := "testdata/model.c"
	if ed.function == "guarded" {
		file = "testdata/handlers.cpp"
	}
	fn = compile(t, testenv.GCC(t), file).Func(ed.function).Before
	before = fn.String()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return fn, before, ed.try(ir.Edit(fn), fn)
}

func failure[T any](_ T, err error) error { return err }

func TestImpossibleEditsAreErrorsAndChangeNothing(t *testing.T) {
	abnormal := func(fn *ir.Func) *ir.Edge { return callTo(fn, "fail").Block().Succ(ir.Abnormal) }
	for _, test := range []struct {
		want error
		edit
	}{
		{ir.ErrFixedEdge, edit{"split an abnormal edge", "retry", func(e *ir.Editor, fn *ir.Func) error {
			return failure(e.SplitEdge(abnormal(fn)))
		}}},
		{ir.ErrFixedEdge, edit{"insert on an abnormal edge", "retry", func(e *ir.Editor, fn *ir.Func) error {
			return failure(e.OnEdge(abnormal(fn)))
		}}},
		{ir.ErrFixedEdge, edit{"redirect an exception", "guarded", func(e *ir.Editor, fn *ir.Func) error {
			return e.Redirect(callTo(fn, "risky").Block().Succ(ir.Exception), ir.To(e.NewBlock()))
		}}},
		{ir.ErrNoPlace, edit{"insert after a call that never returns", "guarded", func(e *ir.Editor, fn *ir.Func) error {
			return failure(e.After(callTo(fn, "fail")))
		}}},
		{ir.ErrNoPlace, edit{"split before setjmp", "retry", func(e *ir.Editor, fn *ir.Func) error {
			return failure(e.SplitBefore(callTo(fn, "_setjmp")))
		}}},
		{ir.ErrNoPlace, edit{"jump to the entry", "classify", func(e *ir.Editor, fn *ir.Func) error {
			return failure(e.Jump(fn.Blocks()[1], ir.To(fn.Entry())))
		}}},
		{ir.ErrUnique, edit{"clone setjmp", "retry", func(e *ir.Editor, fn *ir.Func) error {
			return failure(e.CloneBlocks([]*ir.Block{callTo(fn, "_setjmp").Block()}))
		}}},
		{ir.ErrAbnormal, edit{"add a phi where longjmp lands", "retry", func(e *ir.Editor, fn *ir.Func) error {
			return failure(e.NewPhi(callTo(fn, "_setjmp").Block(), e.CIntType(), func(*ir.Edge) *ir.Value { return nil }))
		}}},
	} {
		t.Run(test.name, func(t *testing.T) {
			fn, before, err := test.run(t)
			if !errors.Is(err, test.want) || fn.String() != before {
				t.Errorf("got %v, want %v, and the function is now\n%v", err, test.want, fn)
			}
		})
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, test := range map[string]edit{
		"does not dominate": {"use before definition", "walk", func(e *ir.Editor, fn *ir.Func) error {
			return errors.Join(e.AtStart(fn.Entry()).Move(first(fn, ir.Add)), fn.Verify())
		}},
		"nothing defines": {"delete what is used", "walk", func(e *ir.Editor, fn *ir.Func) error {
			e.Delete(first(fn, ir.Add))
			return fn.Verify()
		}},
		"has no way on": {"delete a switch", "classify", func(e *ir.Editor, fn *ir.Func) error {
			e.Delete(first(fn, ir.Switch))
			return fn.Verify()
		}},
		"add cannot make *struct node": {"add to a pointer", "walk", func(e *ir.Editor, fn *ir.Func) error {
			e.AtStart(fn.Entry()).Add(fn.Params()[0], fn.Params()[1])
			return nil
		}},
		"256 does not fit in u8": {"a constant too large", "walk", func(e *ir.Editor, _ *ir.Func) error {
			e.Int(e.UintType(8), 256)
			return nil
		}},
		"GCC treats specially": {"call setjmp anew", "walk", func(e *ir.Editor, _ *ir.Func) error {
			e.Extern("_setjmp", e.FuncType(e.CIntType()))
			return nil
		}},
		"reached only by the exceptions": {"move code out of its handler", "guarded", func(e *ir.Editor, fn *ir.Func) error {
			return errors.Join(e.AtStart(fn.Entry()).Move(callTo(fn, "__builtin_eh_pointer")), fn.Verify())
		}},
		"on the abnormal edge": {"change what longjmp brings", "retry", func(e *ir.Editor, fn *ir.Func) error {
			b := callTo(fn, "_setjmp").Block()
			edge := b.Preds()[slices.IndexFunc(b.Preds(), func(edge *ir.Edge) bool { return edge.Kind() == ir.Abnormal })]
			e.SetIncoming(b.Phis()[0], edge, fn.Params()[0])
			return fn.Verify()
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, _, err := test.run(t); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		})
	}
}

// The program checks how often the code after each call ran.
func TestAfterRunsOncePerNormalReturn(t *testing.T) {
	mark := &pass.Pass{Name: "mark", Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		for call := range fn.CallsTo("may_throw", "_setjmp", "never_returns") {
			b, err := e.After(call)
			if errors.Is(err, ir.ErrNoPlace) {
				e.Count("declined "+call.Callee().Name(), 1)
				continue
			} else if err != nil {
				return err
			}
			b.Call(b.Extern("mark", b.FuncType(b.VoidType(), b.PointerTo(b.IntType(8)))), b.CString(call.Callee().Name()))
		}
		return nil
	}}
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, at := range []string{"early", "late"} {
			cfg := testenv.Passtest(t, c, "-O2", "-g")
			cfg.Options = "at=" + at
			r := cfg.Run(t, mark, "testdata/after.cpp")
			const want = "may_throw\nmay_throw\n_setjmp\n_setjmp\n"
			if got := r.Exec("SHOW=1").Stdout; got != want || r.Counters["declined never_returns"] != 1 {
				t.Errorf("at %s the marks are %q, want %q; counters: %v", at, got, want, r.Counters)
			}
		}
	})
}

func TestDeletingAllThatThrowsDropsTheHandler(t *testing.T) {
	drop := &pass.Pass{Name: "drop", Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		for call := range fn.CallsTo("may_throw") {
			e.Delete(call)
		}
		return nil
	}}
	for _, level := range []string{"-O0", "-O2"} {
		r := testenv.Passtest(t, testenv.GCC(t), level).Run(t, drop, "testdata/after.cpp")
		if after := r.Func("attempt").After.String(); strings.Contains(after, "catch") {
			t.Errorf("at %s the handler is still there:\n%s", level, after)
		}
	}
}

func TestReturningALocalStructThatGoesThroughMemory(t *testing.T) {
	rebox := &pass.Pass{Name: "rebox", Rewrite: func(e *pass.Editor, fn *ir.Func) error {
		if !fn.Named("fill") {
			return nil
		}
		ret, box := first(fn, ir.Return), e.NewLocal("box", fn.Type().Elem())
		e.Before(ret).Store(box, ret.Arg(0))
		return e.Return(ret.Block(), box)
	}}
	if r := testenv.Passtest(t, testenv.GCC(t), "-O2", "-fno-inline").Run(t, rebox, "testdata/objects.cpp"); len(r.Changed()) != 1 {
		t.Errorf("it changed %v", r.Changed())
	}
}
