package specialize

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/passes/internal/looptest"
)

func TestClones(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		r := looptest.Explained(t, c, Pass, "testdata/clones.c", "-O2", "-g", "-Wall", "-Werror")
		if got := len(r.Added()); got != r.Counters["clones"] {
			t.Errorf("only %d of %d clones are in use", got, r.Counters["clones"])
		}
		for _, clone := range r.Added() {
			want := map[string]int{"recursive": 1, "looped": 1}[clone.Name()]
			if got := slices.Collect(clone.InstrsOf(ir.If, ir.Switch)); len(got) != want {
				t.Errorf("%d branches should be left:\n%v", want, clone)
			}
			for phi := range clone.InstrsOf(ir.Phi) {
				if want == 0 && len(phi.Args()) > 1 {
					t.Errorf("`%v` has a dead entry:\n%v", phi, clone)
				}
			}
			for call := range clone.CallsTo("recursive") {
				if call.Callee().Symbol() != clone.Symbol() {
					t.Errorf("the clone does not call itself:\n%v", clone)
				}
			}
		}
	})
}

func TestClonesWithoutOptimisation(t *testing.T) {
	looptest.Explained(t, testenv.GCC(t), Pass, "testdata/clones.c", "-O0", "-g")
}

func TestExceptions(t *testing.T) {
	for _, level := range []string{"-O0", "-O2"} {
		looptest.Explained(t, testenv.GCC(t), Pass, "testdata/throws.cpp", level, "-g")
	}
}

// Each function branches on the bits of one operation, so a wrong fold takes a wrong branch.
func TestFoldsAsTheMachineDoes(t *testing.T) {
	types := []string{"signed char", "unsigned char", "short", "int", "unsigned", "long", "unsigned long", "__int128", "_Bool"}
	operations := []string{
		"a + b", "a - b", "a * b", "b > 0 ? a / b : -a", "b > 0 ? a % b : ~a", "a & b", "a | b", "a ^ b", "a << (b & 31)", "a >> (b & 31)",
		"a < b", "a <= b", "a > b", "a >= b", "a == b", "a != b", "a < b ? a : b", "a > b ? a : b", "a < 0 ? -a : a",
	}
	numbers := []string{"0", "1", "-1", "7", "-128", "255", "0x7fffffff", "0x80000000u", "-0x7fffffffffffffff", "12345678901"}
	r := rand.New(rand.NewPCG(1, 0))
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	var functions, calls strings.Builder
	const count, callsEach, tests = 76, 3, 4
	for n := range count {
		fmt.Fprintf(&functions, "static void f%d(%s a, %s b) {\n  __int128 x = (%s)(%s);\n", n, pick(types), pick(types), pick(types), operations[n%len(operations)])
		functions.WriteString("  if (x < 0) putchar('-');\n  if (x & 1) putchar('1');\n  if (x >> 31) putchar('h');\n  if (x % 7 > 3) putchar('7');\n  putchar(10);\n}\n")
		for range callsEach {
			fmt.Fprintf(&calls, "  f%d(%s, %s);\n", n, pick(numbers), pick(numbers))
		}
	}
	dir := testenv.NewDir(t, map[string]string{"folds.c": "int putchar(int);\n" + functions.String() + "int main(void) {\n" + calls.String() + "}\n"})
	counters := testenv.Passtest(t, testenv.GCC(t), "-O0", "-fwrapv", "-w").Run(t, Pass, dir.Join("folds.c")).Counters
	if counters["branches pruned"] < count*tests {
		t.Errorf("too little was folded: %v", counters)
	}
}

func TestCostModel(t *testing.T) {
	if r := looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/pays.c", "-O2"); len(r.Added()) == 0 {
		t.Error("the benchmark is unchanged")
	}
	if got := looptest.ByDefault(t, testenv.GCC(t), Pass, "testdata/costly.c", "-O2").Changed(); len(got) > 0 {
		t.Errorf("changed %v", got)
	}
}
