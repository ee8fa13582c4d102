package signature_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A generator writes functions that mostly read or mostly write through each of two
// pointers, and calls in which those alias each other, a global, or nothing.
type generator struct {
	*rand.Rand
	function int
	writes   [2]bool
}

func (g *generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g *generator) access() string {
	n := g.IntN(2)
	place := fmt.Sprintf("%c[%s]", "pq"[n], g.pick("0", "0", "0", "1"))
	if g.writes[n] != (g.IntN(20) == 0) {
		return fmt.Sprintf("%s = x += %d;", place, g.IntN(9)+1)
	}
	return fmt.Sprintf("x = x * 3 + %s;", place)
}

func (g *generator) statement(depth int) string {
	switch roll := g.IntN(20); {
	case roll < 2 && depth > 0:
		return fmt.Sprintf("if (%s) { %s } else { %s }", g.pick("c", "c > 1", "x & 1"), g.statements(depth-1), g.statements(depth-1))
	case roll < 3 && depth > 0:
		return fmt.Sprintf("for (unsigned i = 0; i < c; i++) { %s }", g.statements(depth-1))
	case roll < 5:
		return g.pick("global[0] += x;", "x += global[0];", "x += peek();", "poke();", "if (c == 2) return x;")
	case roll < 6:
		// Itself or the one before, and not too deep.
		return fmt.Sprintf("if (c) { unsigned t[2] = {x, 1}; %sf%d(%s, %s, c - 1); x += t[0]; }",
			g.pick("", "x ^= "), max(g.function-g.IntN(2), 0), g.pick("p", "p", "t", "global"), g.pick("q", "t", "global"))
	}
	return g.access()
}

func (g *generator) statements(depth int) string {
	var all []string
	for range 1 + g.IntN(2+depth) {
		all = append(all, g.statement(depth))
	}
	return strings.Join(all, " ")
}

func (g *generator) program(functions int) string {
	var text, calls strings.Builder
	text.WriteString(`int printf(const char *, ...);
unsigned global[3], *kept;
static unsigned peek(void) { return *kept; }
static void poke(void) { ++*kept; }
`)
	for g.function = range functions {
		g.writes = [2]bool{g.IntN(2) == 0, g.IntN(2) == 0}
		fmt.Fprintf(&text, "static unsigned f%d(unsigned *p, unsigned *q, unsigned c) {\n  unsigned x = c;\n  %s\n  return x;\n}\n", g.function, g.statements(2))
		fmt.Fprintf(&text, "static void call%d(void) {\n  unsigned a[3] = {1, 2, 3}, b[2] = {4, 5}, k[2] = {6, 7}, x = 0;\n  kept = k;\n", g.function)
		pointers := []string{"a", "a + 1", "b", "b", "k", "global", "global + 1"}[:g.IntN(4)+4]
		for range 2 {
			fmt.Fprintf(&text, "  %sf%d(%s, %s, %s);\n", g.pick("", "x += ", "a[0] = "), g.function, g.pick(pointers...), g.pick(pointers...), g.pick("0", "1", "2", "global[0] % 4"))
			text.WriteString(`  printf("%u %u %u %u %u %u %u %u %u %u %u\n", x, a[0], a[1], a[2], b[0], b[1], k[0], k[1], global[0], global[1], global[2]);` + "\n")
		}
		text.WriteString("}\n")
		fmt.Fprintf(&calls, "  call%d();\n", g.function)
	}
	return text.String() + "int main(void) {\n" + calls.String() + "}\n"
}

// Csmith's functions hardly ever have a pointer that is only read, or only written.
func TestRandomAliasing(t *testing.T) {
	levels, functions := []string{"-O0"}, 50
	if testenv.IsLong() {
		levels, functions = []string{"-O0", "-O0", "-O2"}, 200
	}
	for seed, level := range levels {
		g := generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		d := testenv.NewDir(t, map[string]string{"random.c": g.program(functions)})
		for _, p := range all() {
			config := testenv.Passtest(t, testenv.GCC(t), level)
			config.Options = "all=true"
			r := config.Run(t, p, d.Join("random.c"))
			if added := len(r.Added()); added < functions/25 {
				t.Errorf("%s, seed %d: only %d functions were added", p.Name, seed, added)
			}
			t.Log(p.Name, r.Counters)
		}
	}
}
