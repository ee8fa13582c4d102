package edits

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// computing has a function return what some new code makes of its parameters.
func computing(value func(b *ir.Builder, params []*ir.Value) *ir.Value) func(*pass.Editor, *ir.Func) {
	return func(e *pass.Editor, fn *ir.Func) {
		returning(e, fn, func(b *ir.Builder) *ir.Value { return value(b, fn.Params()) })
	}
}

func long(b *ir.Builder, n int64) *ir.Value { return b.Int(b.IntType(64), n) }

func builtinEdits() edits {
	guard := func(limit int64, builtin string) func(*pass.Editor, *ir.Func) {
		return func(e *pass.Editor, fn *ir.Func) {
			b := e.AtStart(fn.Entry())
			b.If(b.Expect(b.Op(ir.Gt, fn.Params()[0], long(b, limit)), false)).Builtin(builtin)
		}
	}
	return edits{
		"return_address": computing(func(b *ir.Builder, _ []*ir.Value) *ir.Value { return b.Builtin("return_address", long(b, 0)) }),
		"frame_address":  computing(func(b *ir.Builder, _ []*ir.Value) *ir.Value { return b.Builtin("__builtin_frame_address", long(b, 0)) }),
		"memory": computing(func(b *ir.Builder, p []*ir.Value) *ir.Value {
			b.Builtin("memset", p[0], long(b, '-'), long(b, 12))
			b.Builtin("memcpy", b.PtrAdd(p[0], long(b, 1)), p[1], long(b, 4))
			b.Builtin("memmove", b.PtrAdd(p[0], long(b, 3)), p[0], long(b, 5))
			return b.Builtin("memcmp", p[0], p[1], long(b, 2))
		}),
		"bits": computing(func(b *ir.Builder, p []*ir.Value) *ir.Value {
			sum := b.Add(b.Add(b.Builtin("ctzll", p[0]), b.Builtin("clzll", p[0])), b.Builtin("popcountll", p[0]))
			return b.Add(b.Add(b.Builtin("bswap64", p[0]), b.Convert(b.Builtin("bswap32", p[0]), p[0].Type())), b.Convert(sum, p[0].Type()))
		}),
		"trap_if":      guard(12, "trap"),
		"assume_small": guard(100, "unreachable"),
		"add": computing(func(b *ir.Builder, p []*ir.Value) *ir.Value {
			return b.AtomicUpdate(ir.Add, b.Deref(p[0], b.IntType(64), 0), long(b, 1), ir.Relaxed)
		}),
		"atomics": computing(func(b *ir.Builder, p []*ir.Value) *ir.Value {
			byte8, word, pointer := b.Deref(p[0], b.UintType(8), 0), b.Deref(p[1], b.CIntType(), 0), b.Deref(p[2], b.PointerTo(b.IntType(8)), 0)
			b.AtomicUpdate(ir.Xor, byte8, long(b, 0x3c), ir.AcqRel)
			b.AtomicUpdate(ir.Add, pointer, long(b, 2), ir.SeqCst)
			held, failed := b.CompareAndSwap(word, long(b, 1), long(b, 2), ir.Release)
			_, swapped := b.CompareAndSwap(word, held, long(b, 30), ir.SeqCst)
			b.Fence(ir.SeqCst)
			old := b.AtomicUpdate(ir.Copy, word, b.Add(b.AtomicLoad(word, ir.Acquire), held), ir.Acquire)
			b.AtomicStore(byte8, b.Add(b.AtomicLoad(byte8, ir.Relaxed), b.Convert(swapped, byte8.Type())), ir.Release)
			return b.Add(old, b.Convert(failed, old.Type()))
		}),
		"assembly": func(e *pass.Editor, fn *ir.Func) {
			computing(func(b *ir.Builder, p []*ir.Value) *ir.Value {
				sum, cell := b.NewReg(b.IntType(64)), b.Deref(p[1], b.CIntType(), 0)
				text := "addq %3, %0\n\tmovl %k0, %1"
				if fn.Unit().Machine() == "aarch64" {
					text = "add %0, %0, %3\n\tstr %w0, %1"
				}
				b.Asm(text, []ir.AsmOperand{{Constraint: "=r", Value: sum}, {Constraint: "=m", Value: cell}},
					[]ir.AsmOperand{{Constraint: "0", Value: p[0]}, {Constraint: "i", Value: long(b, 3)}}, "cc")
				return b.Add(sum, b.Convert(b.Load(cell), sum.Type()))
			})(e, fn)
		},
		"through": computing(func(b *ir.Builder, p []*ir.Value) *ir.Value {
			own := b.PointerTo(b.FuncType(b.IntType(64), b.IntType(8), b.FloatType(64)))
			return b.Add(b.Call(p[0], long(b, 1), long(b, 2)), b.Call(b.Convert(p[1], own), long(b, 10), long(b, 20)))
		}),
	}
}

func TestBuiltinsAtomicsAndAsm(t *testing.T) {
	const want = `1 1
-ab-abcd----... 1 1200000012003e
1 2 trap
400000 cd 25 cdef 30
46 23 55
`
	eachSetting(t, everywhere(), func(t *testing.T, c testenv.Compiler, s setting) {
		s.flags += " -pthread"
		got, program := builtinEdits().run(t, c, s, "testdata/builtins.c")
		testenv.Equal(t, "the output", got, want)
		symbols := testenv.NewDir(t, nil).Run("nm", "-u", program).OK().Stdout
		if strings.Contains(symbols, "__atomic") || strings.Contains(s.flags, "-O2") && strings.Contains(symbols, " memset") {
			t.Errorf("a builtin has become a call:\n%s", symbols)
		}
	})
}

func TestExpectMovesTheRareCaseAway(t *testing.T) {
	eachSetting(t, []setting{{"early", "-O2"}, {"late", "-O2"}}, func(t *testing.T, c testenv.Compiler, s setting) {
		for _, likely := range []bool{false, true} {
			d := testenv.NewDir(t, map[string]string{"a.c": "void usual(void), last(void); void f(int n) { usual(); last(); }"})
			config := testenv.Passtest(t, c, "-O2", "-fno-optimize-sibling-calls", "-S")
			config.Options = "at=" + s.at
			text := testenv.ReadFile(t, config.Compile(t, edits{"f": func(e *pass.Editor, fn *ir.Func) {
				b := e.Before(firstCall(fn, "last"))
				b.If(b.Expect(b.Op(ir.Eq, fn.Params()[0], e.Int(e.CIntType(), 3)), likely)).Call(e.Extern("branch", e.FuncType(e.VoidType())))
			}}.pass(), d.Join("a.c")).File)
			if inLine := strings.Index(text, "branch") < strings.Index(text, "last"); inLine != likely {
				t.Errorf("with the branch expected to be %v:\n%s", likely, text)
			}
		}
	})
}
