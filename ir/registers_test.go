package ir_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
)

func callHook(b *ir.Builder) { b.Call(b.Extern("hook", b.FuncType(b.VoidType()))) }

func storeTo(fn *ir.Func, name string) *ir.Instr {
	stores := slices.Collect(fn.InstrsOf(ir.Store))
	return stores[slices.IndexFunc(stores, func(i *ir.Instr) bool { return i.Result().Name() == name })]
}

func TestRegisterVariables(t *testing.T) {
	unit, snapshot := saved(t, testenv.GCC(t), "identity-unit", "testdata/registers.c")
	fresh := func(name string) (*ir.Editor, *ir.Func) {
		fn := named(must(unit.DecodeModule(snapshot.Function)), name)
		return ir.Edit(fn), fn
	}
	t.Run("the builder and the verifier agree on each place", func(t *testing.T) { testEachPlace(t, fresh) })
	t.Run("only plain code may be added", func(t *testing.T) { testNewCode(t, fresh) })
	t.Run("code cannot be moved in", func(t *testing.T) { testMovedCode(t, fresh) })
	t.Run("a builder names the pass's line", func(t *testing.T) {
		e, fn := fresh("held")
		callHook(e.Before(first(fn, ir.Asm)))
		defer func() {
			if got := fmt.Sprint(recover()); !strings.Contains(got, "registers_test.go:") || !strings.Contains(got, "register variable in") {
				t.Errorf("got %s", got)
			}
		}()
		e.Patch()
	})
	t.Run("a call may replace the asm", func(t *testing.T) {
		e, fn := fresh("held")
		asm := first(fn, ir.Asm)
		b := e.Before(asm)
		b.Store(asm.Result(), b.Call(b.Extern("emulate", b.FuncType(asm.Type(), asm.Type())), b.Load(asm.Arg(0))))
		e.Delete(asm)
		_, other := fresh("held")
		if err := other.Apply(e.Patch()); err != nil {
			t.Error(err)
		}
	})
	t.Run("a patch from another language", func(t *testing.T) { testForeignPatch(t, fresh) })
}

type freshFunc func(name string) (*ir.Editor, *ir.Func)

func testEachPlace(t *testing.T, fresh freshFunc) {
	_, whole := fresh("held")
	var refused []ir.Op
	for n := range slices.Collect(whole.Instrs()) {
		e, fn := fresh("held")
		i := slices.Collect(fn.Instrs())[n]
		b := e.Before(i)
		can := b.CanCall()
		callHook(b)
		if err := fn.Verify(); can != (err == nil) || can != b.CanCall() {
			t.Errorf("before `%v`, CanCall is %v, and the verifier says %v", i, can, err)
		}
		if !can {
			refused = append(refused, i.Op())
		}
	}
	if !slices.Equal(refused, []ir.Op{ir.Asm, ir.Load}) {
		t.Errorf("calls are refused before %v in\n%v", refused, whole)
	}
}

func testNewCode(t *testing.T, fresh freshFunc) {
	for name, test := range map[string]struct {
		plain bool
		add   func(b *ir.Builder, n, x *ir.Value)
	}{
		"a counter": {true, func(b *ir.Builder, n, _ *ir.Value) {
			count := b.Static("count", n.Type())
			b.Store(count, b.Add(b.Load(count), b.Shl(b.Mul(n, n), b.Int(n.Type(), 1))))
		}},
		"a division":   {false, func(b *ir.Builder, n, _ *ir.Value) { b.Div(n, n) }},
		"a shift":      {false, func(b *ir.Builder, n, _ *ir.Value) { b.Shl(n, n) }},
		"a conversion": {false, func(b *ir.Builder, n, x *ir.Value) { b.Convert(x, n.Type()) }},
		"thread-local": {false, func(b *ir.Builder, _, _ *ir.Value) { b.Load(first(b.Block().Func(), ir.Load).Arg(0)) }},
		"a struct copy": {false, func(b *ir.Builder, _, _ *ir.Value) {
			i := first(b.Block().Func(), ir.Store)
			b.Store(i.Result(), i.Arg(0))
		}},
		"another register": {false, func(b *ir.Builder, n, _ *ir.Value) {
			b.Store(first(b.Block().Func(), ir.Asm).Result(), n)
		}},
	} {
		e, fn := fresh("held")
		test.add(e.Before(first(fn, ir.Asm)), fn.Params()[0], fn.Params()[1])
		if err := fn.Verify(); test.plain != (err == nil) || err != nil && !strings.Contains(err.Error(), "may overwrite the register variable in") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func testMovedCode(t *testing.T, fresh freshFunc) {
	e, fn := fresh("held")
	b := e.Before(first(fn, ir.Asm))
	for _, i := range []*ir.Instr{first(fn, ir.Call), first(fn, ir.Div)} {
		if moved, copied := b.Move(i), failure(b.Duplicate(i)); !errors.Is(moved, ir.ErrRegister) || !errors.Is(copied, ir.ErrRegister) {
			t.Errorf("`%v`: %v; %v", i, moved, copied)
		}
	}
	if err := e.AtStart(fn.Entry()).Move(storeTo(fn, "in")); err != nil || fn.Verify() == nil || e.Before(first(fn, ir.Div)).CanCall() {
		t.Errorf("moving the store above the call gives %v, and then no one objects:\n%v", err, fn)
	}

	e, fn = fresh("sloppy")
	must(e.SplitBefore(first(fn, ir.Call)))
	if err := fn.Verify(); err != nil || first(fn, ir.Call).CanRedirect() {
		t.Errorf("the source's own call is refused, or can be redirected: %v", err)
	}
}

// testForeignPatch has the editor put a call where it is allowed, and then moves it in the patch.
func testForeignPatch(t *testing.T, fresh freshFunc) {
	e, fn := fresh("held")
	callHook(e.Before(storeTo(fn, "in")))
	var patch wire.Patch
	if err := patch.UnmarshalVT(e.Patch()); err != nil {
		t.Fatal(err)
	}
	stmts := patch.Blocks[0].Stmts
	n := slices.IndexFunc(stmts, func(s *wire.Stmt) bool { return s.Keep == 0 })
	stmts[n], stmts[n+1] = stmts[n+1], stmts[n]
	_, fn = fresh("held")
	if err := fn.Apply(must(patch.MarshalVT())); err == nil || !strings.Contains(err.Error(), "registers.c:9:17 may overwrite the register variable in") {
		t.Errorf("got %v", err)
	}
}
