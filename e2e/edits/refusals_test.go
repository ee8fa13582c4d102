package edits

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// Each mistake is made on a fresh copy of a function, as GCC sent it.
func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, map[string]string{"a.cpp": `int g(int); extern __thread int own;
inline int f(int n, int *p) { return g(n) + own; }
__attribute__((pure)) int p(int n) { return n; }
int (*kept)(int, int *) = f;`})
	variable := func(e *ir.Editor, s ir.Storage) *ir.Value { return e.NewGlobal("v", e.SizeType(), s) }
	hook := func(e *ir.Editor, traits ir.Trait) *ir.Value {
		return e.Mark(e.Extern("hook", e.FuncType(e.VoidType())), traits)
	}
	asm := func(template, constraint string) func(*ir.Builder, *ir.Func) {
		return func(b *ir.Builder, fn *ir.Func) {
			b.Asm(template, nil, []ir.AsmOperand{{Constraint: constraint, Value: fn.Params()[0]}})
		}
	}
	for _, m := range []struct {
		at, function, want string
		make               func(*ir.Builder, *ir.Func)
	}{
		{"early", "f", "has no room for 2 values", func(b *ir.Builder, _ *ir.Func) { b.Initialize(variable(b.Editor, ir.Storage{}), nil, nil) }},
		{"early", "f", "is not known at link time", func(b *ir.Builder, fn *ir.Func) { b.Initialize(variable(b.Editor, ir.Storage{}), fn.Params()[1]) }},
		{"early", "f", "is not known at link time", func(b *ir.Builder, _ *ir.Func) {
			b.Initialize(variable(b.Editor, ir.Storage{}), b.AddrOf(b.Mark(b.Extern("own", b.CIntType()), ir.ThreadLocal)))
		}},
		{"early", "f", "-1 does not fit in u64", func(b *ir.Builder, _ *ir.Func) { b.Initialize(variable(b.Editor, ir.Storage{}), long(b, -1)) }},
		{"early", "f", "only a tied variable can hold &@v", func(b *ir.Builder, _ *ir.Func) {
			b.Initialize(variable(b.Editor, ir.Storage{}), b.AddrOf(variable(b.Editor, ir.Storage{Traits: ir.Tied})))
		}},
		{"early", "f", "see Func.CanAddressSelf and Func.CanAddressBlocks", func(b *ir.Builder, fn *ir.Func) { b.BlockAddr(fn.Entry()) }},
		{"late", "f", "only a tied variable can hold &b1", func(b *ir.Builder, fn *ir.Func) { b.Copy(b.BlockAddr(fn.Entry())) }},
		{"late", "f", "which cannot be reached", func(b *ir.Builder, _ *ir.Func) {
			b.Initialize(variable(b.Editor, ir.Storage{Traits: ir.Tied}), b.BlockAddr(b.NewBlock()))
		}},
		{"early", "f", `cannot be put in the section ".text"`, func(b *ir.Builder, _ *ir.Func) { variable(b.Editor, ir.Storage{Section: ".text"}) }},
		{"early", "f", "cannot be put in the section", func(b *ir.Builder, _ *ir.Func) { variable(b.Editor, ir.Storage{Section: "a\n.byte 1"}) }},
		{"early", "f", "must be a power of two", func(b *ir.Builder, _ *ir.Func) { variable(b.Editor, ir.Storage{Align: 24}) }},
		{"early", "f", "must be public to be weak", func(b *ir.Builder, _ *ir.Func) { variable(b.Editor, ir.Storage{Traits: ir.Weak}) }},
		{"early", "f", "a priority is from 0 to 65535", func(b *ir.Builder, _ *ir.Func) { b.Constructor(-1, hook(b.Editor, 0)) }},
		{"early", "f", "a function that returns", func(b *ir.Builder, _ *ir.Func) { b.Constructor(1, hook(b.Editor, ir.NoReturn)) }},
		{"late", "f", "only at early", func(b *ir.Builder, _ *ir.Func) { b.Call(hook(b.Editor, ir.WritesMemory)) }},
		{"early", "p", "not in a pure or const function", func(b *ir.Builder, _ *ir.Func) { b.Call(hook(b.Editor, ir.WritesMemory)) }},
		{"early", "f", "call it with Invoke", func(b *ir.Builder, _ *ir.Func) { b.Call(hook(b.Editor, ir.Throws)) }},
		{"early", "p", "nothing is prepared for an exception", func(b *ir.Builder, _ *ir.Func) { must(b.Invoke(nil, hook(b.Editor, ir.Throws))) }},
		{"early", "f", "but the call is to a func(i32) i32", func(b *ir.Builder, fn *ir.Func) { _ = b.SetCallee(firstCall(fn, "g"), hook(b.Editor, 0)) }},
		{"early", "f", "__builtin_setjmp is not a builtin that a pass can call", func(b *ir.Builder, _ *ir.Func) { b.Builtin("setjmp") }},
		{"early", "f", "is not a constant that __builtin_return_address takes", func(b *ir.Builder, fn *ir.Func) { b.Builtin("return_address", fn.Params()[0]) }},
		{"early", "f", "3 is not a memory order that __atomic_load_4 takes", func(b *ir.Builder, fn *ir.Func) {
			b.AtomicLoad(b.Deref(fn.Params()[1], b.CIntType(), 0), ir.Release)
		}},
		{"early", "f", `"%1" in its template names no operand`, asm("%1", "r")},
		{"early", "f", `operand 0, "i": it does not take n_1`, asm("", "i")},
		{"early", "f", "braces that do not pair up", asm("{nop|", "r")},
		{"early", "f", `"%c0" in its template`, func(b *ir.Builder, _ *ir.Func) {
			b.Asm("%c0", nil, []ir.AsmOperand{{Constraint: "i", Value: long(b, 1<<40)}})
		}},
		{"early", "f", "holds an operand", func(b *ir.Builder, fn *ir.Func) {
			b.Asm("", nil, []ir.AsmOperand{{Constraint: "D", Value: fn.Params()[0]}}, "rdi")
		}},
		{"early", "f", `cannot be put in the section ".data"`, func(b *ir.Builder, _ *ir.Func) {
			variable(b.Editor, ir.Storage{Traits: ir.ThreadLocal, Section: ".data"})
		}},
		{"early", "f", "that is no constraint for it", asm("", "=r")},
	} {
		config := testenv.Passtest(t, testenv.GCC(t))
		config.Options = "at=" + m.at
		fn := config.Compile(t, &pass.Pass{Name: "look", Run: func(*pass.Context, *ir.Func) error { return nil }}, d.Join("a.cpp")).Func(m.function).Before
		got := func() (problem any) {
			defer func() {
				if cause := recover(); cause != nil {
					problem = cause
				}
			}()
			m.make(ir.Edit(fn).AtStart(fn.Entry()), fn)
			return fn.Verify()
		}()
		if !strings.Contains(fmt.Sprint(got), m.want) {
			t.Errorf("got %v, want %q", got, m.want)
		}
	}
}
