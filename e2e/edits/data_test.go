package edits

import (
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

func returnsAddress(define func(e *pass.Editor, fn *ir.Func) *ir.Value) func(*pass.Editor, *ir.Func) {
	return func(e *pass.Editor, fn *ir.Func) {
		returning(e, fn, func(*ir.Builder) *ir.Value { return e.AddrOf(define(e, fn)) })
	}
}

func number(name string, n int64, s ir.Storage) func(*pass.Editor, *ir.Func) *ir.Value {
	return func(e *pass.Editor, _ *ir.Func) *ir.Value {
		v := e.NewGlobal(name, e.CIntType(), s)
		e.Initialize(v, e.Int(e.CIntType(), n))
		return v
	}
}

func entry(n int64) func(*pass.Editor, *ir.Func) {
	return func(e *pass.Editor, _ *ir.Func) {
		long, text := e.IntType(64), e.PointerTo(e.IntType(8))
		table := e.NewGlobal("entry", e.ArrayOf(long, 5), ir.Storage{Traits: ir.Private | ir.Used | ir.ReadOnly, Section: "entries"})
		e.Initialize(table, e.Int(long, n), nil, e.Int(long, n))
		note := e.Extern("note", e.FuncType(e.VoidType(), text, long, e.IntType(8)))
		for _, priority := range []int{300, 5, ir.DefaultPriority} {
			e.Constructor(priority, note, e.CString("new"), e.Int(long, int64(priority)), e.Int(e.IntType(8), '+'))
			e.Destructor(priority, note, e.CString("new"), e.Int(long, int64(priority)), e.Int(e.IntType(8), '-'))
		}
	}
}

func dataEdits() edits {
	return edits{
		"record": returnsAddress(func(e *pass.Editor, fn *ir.Func) *ir.Value {
			short, pointer := e.IntType(16), e.PointerTo(e.VoidType())
			cells := e.NewGlobal("cells", e.ArrayOf(e.CIntType(), 1<<16), ir.Storage{Traits: ir.Public | ir.Hidden})
			e.Initialize(cells, nil, nil, e.Int(e.CIntType(), -42))
			t := e.StructOf(e.ArrayOf(e.IntType(8), 8), e.FloatType(64), e.StructOf(e.ArrayOf(short, 2), e.ArrayOf(short, 2)), pointer, pointer, pointer, pointer, e.SizeType())
			r := e.NewGlobal("record", t, ir.Storage{Traits: ir.Private | ir.ReadOnly})
			e.Initialize(r, e.CString("seven.."), e.Float(e.FloatType(64), 1.5), e.Int(short, 1), nil, e.Int(short, -3), nil,
				e.CString("text"), e.Self(), nil, e.AddrOf(e.Element(cells, e.Int(short, 2))), e.AddrOf(r))
			return r
		}),
		"packed": returnsAddress(func(e *pass.Editor, fn *ir.Func) *ir.Value {
			if len(fn.Type().Elem().Elem().Fields()) == 0 { // LTO has stripped the type
				v := e.NewGlobal("packed_words", e.ArrayOf(e.IntType(64), 2), ir.Storage{})
				e.Initialize(v, e.Int(e.CIntType(), 5|(-9&127)<<3), e.Int(e.CIntType(), 77))
				return v
			}
			v := e.NewGlobal("packed_fields", fn.Type().Elem().Elem(), ir.Storage{})
			e.Initialize(v, e.Int(e.CIntType(), 5), e.Int(e.CIntType(), -9), e.Int(e.CIntType(), 77))
			return v
		}),
		"aligned":    returnsAddress(number("page", 1, ir.Storage{Traits: ir.Tied, Align: 4096})),
		"per_thread": returnsAddress(number("own", 10, ir.Storage{Traits: ir.Tied | ir.ThreadLocal})),
		"shared_a":   returnsAddress(number("common", 8, ir.Storage{Traits: ir.Public | ir.Weak})),
		"shared_b":   returnsAddress(number("common", 8, ir.Storage{Traits: ir.Public | ir.Weak})),
		"private_a":  returnsAddress(number("mine", 8, ir.Storage{Traits: ir.Private})),
		"private_b":  returnsAddress(number("mine", 8, ir.Storage{Traits: ir.Private})),
		"entry_a":    entry(10),
		"entry_b":    entry(200),
		"section_size": func(e *pass.Editor, fn *ir.Func) {
			start, end := e.SectionBounds("entries")
			returning(e, fn, func(b *ir.Builder) *ir.Value { return b.Op(ir.PtrDiff, end, start) })
		},
	}
}

func TestGlobalsAndConstructors(t *testing.T) {
	const want = `new5+ own200+ new300+ new65535+ 
seven.. 1.5 1 0 -3 0 text 1 -42 1
5 -9 77
0 11 10
1 8 0
420 80
new65535- new300- own200- new5- `
	eachSetting(t, everywhere(), func(t *testing.T, c testenv.Compiler, s setting) {
		s.flags += " -pthread"
		got, _ := dataEdits().run(t, c, s, "testdata/data.c")
		testenv.Equal(t, "the output", got, want)
	})
}

func TestTiedDataGoesWithItsFunction(t *testing.T) {
	tie := func(e *pass.Editor, fn *ir.Func) {
		pointer := e.PointerTo(e.VoidType())
		v := e.NewGlobal("entry", e.StructOf(pointer, pointer, pointer), ir.Storage{Traits: ir.Tied | ir.Used, Section: "tied"})
		values := []*ir.Value{e.CString(fn.Name()), e.Self()}
		if blocks := fn.Blocks(); fn.CanAddressBlocks() {
			values = append(values, e.BlockAddr(blocks[len(blocks)-1]))
		}
		e.Initialize(v, values...)
	}
	all := edits{"in_both": tie, "dropped": tie, "other": tie, "inlined": tie}
	eachSetting(t, everywhere(), func(t *testing.T, c testenv.Compiler, s setting) {
		names := func(flags string) []string {
			got, _ := all.run(t, c, setting{s.at, s.flags + flags}, "testdata/tied_a.cpp", "testdata/tied_main.cpp")
			return slices.Sorted(strings.SplitSeq(strings.TrimSpace(got), "\n"))
		}
		if strings.Contains(s.flags, "-flto") {
			testenv.Equal(t, "what LTO keeps", names(" -fno-inline"), []string{"in_both", "inlined", "other"})
			return
		}
		testenv.Equal(t, "the entries", names(""), []string{"dropped", "in_both", "inlined", "other"})
		testenv.Equal(t, "the entries that the linker keeps", names(" -ffunction-sections -Wl,--gc-sections,-z,start-stop-gc"), []string{"in_both", "inlined", "other"})
	})
}

func TestBlockAddressesOutlastTheirBlocks(t *testing.T) {
	listBlocks := func(e *pass.Editor, fn *ir.Func) {
		if !fn.CanAddressBlocks() {
			return
		}
		var addresses []*ir.Value
		for _, b := range fn.Blocks() {
			addresses = append(addresses, e.BlockAddr(b))
		}
		e.Initialize(e.NewGlobal("blocks", e.ArrayOf(e.SizeType(), int64(len(addresses))), ir.Storage{Traits: ir.Tied | ir.Used}), addresses...)
	}
	eachSetting(t, []setting{{"early", "-O3"}, {"late", "-O2"}}, func(t *testing.T, c testenv.Compiler, s setting) {
		d := testenv.NewDir(t, map[string]string{"a.c": `int a[64], b[64];
__attribute__((noipa)) void loop(void) { for (int i = 0; i < 64; i++) a[i] = b[i] > 3 ? b[i] * 2 : a[i] + 1; }
int quoted(int n) __asm__("\"with space\"");
__attribute__((noipa)) int quoted(int n) { return n ? 1 : 7; }
int main(void) { loop(); return quoted(a[5]) - 1; }`})
		edits{"loop": listBlocks, "quoted": listBlocks}.run(t, c, s, d.Join("a.c"))
	})
}
