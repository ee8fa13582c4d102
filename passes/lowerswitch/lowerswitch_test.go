package lowerswitch_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/lowerswitch"
)

func TestProgramsPrintTheSameAndKeepNoSwitch(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, level := range [][]string{{"-O0"}, {"-O2", "-g"}} {
			d, switches := testenv.NewDir(t, nil), 0
			for _, p := range testenv.Programs(t) {
				compile := func(name string) []string {
					return slices.Concat(level, []string{"-fchecking", "-fdump-tree-einline=" + name + ".dump", "-o", name, p.Path}, p.Flags)
				}
				plain, lowered := p.Name+".plain", p.Name+".lowered"
				d.Run(c.For(p.Name), compile(plain)...).OK()
				d.Gimbal(append([]string{"run", "--pass", "lower-switch,all=true", "--", c.For(p.Name)}, compile(lowered)...)...).OK()
				if got, want := d.Run(d.Join(lowered)).OK().Stdout, d.Run(d.Join(plain)).OK().Stdout; got != want {
					t.Errorf("%s at %v printed %q, not %q", p.Name, level, got, want)
				}
				switches += strings.Count(d.Read(plain+".dump"), "switch (")
				if strings.Contains(d.Read(lowered+".dump"), "switch (") {
					t.Errorf("%s at %v still has a switch", p.Name, level)
				}
			}
			if switches == 0 {
				t.Errorf("plain GCC's dumps at %v show no switch either", level)
			}
		}
	})
}

// comparisons returns the most tests on any way from b, in a function without loops.
func comparisons(b *ir.Block) (most int) {
	for _, e := range b.Succs() {
		most = max(most, comparisons(e.To()))
	}
	if last := b.Terminator(); last != nil && last.Op() == ir.If {
		most++
	}
	return most
}

func TestModeDecidesTheShape(t *testing.T) {
	for mode, want := range map[string]int{"tree": 5, "linear": 16} {
		cfg := testenv.Passtest(t, testenv.GCC(t))
		cfg.Options = "mode=" + mode
		r := cfg.Run(t, lowerswitch.Pass, "testdata/sixteen.c")
		if got := comparisons(r.Func("pick").After.Entry()); got != want {
			t.Errorf("mode=%s needs up to %d comparisons, want %d", mode, got, want)
		}
		if got := r.Changed(); !slices.Equal(got, []string{"pick"}) {
			t.Errorf("mode=%s changed %v", mode, got)
		}
	}
}

func TestByDefaultOptimisedCodeKeepsItsFasterTables(t *testing.T) {
	for level, want := range map[string][]string{"-O2": {"few", "sparse"}, "-O0": {"dense", "few", "sparse"}} {
		r := testenv.Passtest(t, testenv.GCC(t), level).Compile(t, lowerswitch.Pass, "testdata/costs.c")
		testenv.Equal(t, "the functions changed at "+level, r.Changed(), want)
		testenv.Equal(t, "the switches kept at "+level, r.Counters["declined: a table is faster"], 3-len(want))
	}
}

// randomSwitch writes a function with ranges, shared targets and fall-throughs,
// and returns the values on either side of each bound.
func randomSwitch(source *strings.Builder, name string, r *rand.Rand) (probes []string) {
	types := []struct {
		name string
		bits uint
	}{{"char", 8}, {"short", 16}, {"int", 32}, {"long long", 64}, {"__int128", 128}}
	base, signed := types[r.IntN(len(types))], r.IntN(2) == 0
	typ, low := "unsigned "+base.name, new(big.Int)
	if signed {
		typ = "signed " + base.name
		low.Lsh(big.NewInt(-1), base.bits-1)
	}
	// Bounds cluster at the type's ends and middle, where mistakes hide.
	var bounds []*big.Int
	for range 2 + r.IntN(24) {
		offset := new(big.Int).Lsh(big.NewInt(r.Int64N(2)), base.bits-1)
		offset.Add(offset, big.NewInt(r.Int64N(24)-12)).Mod(offset, new(big.Int).Lsh(big.NewInt(1), base.bits))
		bounds = append(bounds, offset.Add(offset, low))
	}
	slices.SortFunc(bounds, (*big.Int).Cmp)
	bounds = slices.CompactFunc(bounds, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
	var texts []string
	for _, n := range bounds {
		mask := new(big.Int).SetUint64(1<<64 - 1)
		high := new(big.Int).Rsh(n, 64)
		text := fmt.Sprintf("(%s)((unsigned __int128)%#xull << 64 | %#xull)", typ, high.And(high, mask), new(big.Int).And(n, mask))
		texts = append(texts, text)
		for _, step := range []string{"- 1", "", "+ 1"} {
			probes = append(probes, fmt.Sprintf("%s((unsigned __int128)%s %s)", name, text, step))
		}
	}

	fmt.Fprintf(source, "__attribute__((noipa)) int %s(%s x) {\n int r = 1;\n switch (x) {\n", name, typ)
	otherwise := r.IntN(len(texts) + 2)
	for n := 0; n < len(texts); n++ {
		if n == otherwise {
			source.WriteString(" default: r += 1000;\n")
		}
		label := texts[n]
		if n+1 < len(texts) && r.IntN(3) == 0 {
			n++
			label += " ... " + texts[n]
		}
		body := []string{"", "break;", "r = r * 3 + N;", "r += N; break;", "return N;"}[r.IntN(5)]
		fmt.Fprintf(source, " case %s: %s\n", label, strings.ReplaceAll(body, "N", fmt.Sprint(n)))
	}
	source.WriteString(" ;}\n return r;\n}\n")
	return probes
}

func TestRandomSwitchesChooseTheSameArm(t *testing.T) {
	var source strings.Builder
	var probes []string
	r := rand.New(rand.NewPCG(1, 0))
	for n := range 40 {
		probes = append(probes, randomSwitch(&source, fmt.Sprint("f", n), r)...)
	}
	source.WriteString("void show(int r) { __builtin_printf(\"%d\\n\", r); }\n__attribute__((optimize(0))) int main(void) {\n")
	for _, probe := range probes {
		fmt.Fprintf(&source, " show(%s);\n", probe)
	}
	d := testenv.NewDir(t, map[string]string{"random.c": source.String() + "}\n"})
	for options, level := range map[string]string{"mode=tree": "-O0", "mode=linear": "-O1", "at=late": "-O2"} {
		cfg := testenv.Passtest(t, testenv.GCC(t), level, "-w")
		cfg.Options = options + ",all=true"
		result := cfg.Run(t, lowerswitch.Pass, d.Join("random.c"))
		for _, fn := range result.Funcs {
			for sw := range fn.After.InstrsOf(ir.Switch) {
				t.Errorf("%s: %s keeps `%v`", options, fn.After.Name(), sw)
			}
		}
		if len(result.Changed()) == 0 {
			t.Errorf("%s changed nothing", options)
		}
	}
}
