// Package generator writes random C programs that give work to lower-switch,
// interchange-loops, burst-loads and clean-phis. Many are near misses, in which a
// careless rewrite would be wrong. None has undefined behaviour.
package generator

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

var (
	//go:embed c/declarations.h
	declarations string
	//go:embed c/nests.h
	nestDriver string
	//go:embed c/check.h
	checker string
)

// Hook is the function that a [Unit] offers to burst-loads. It checks each request
// against what the loop reads, which is exact only if the pass runs at early.
const Hook = "announce"

// Unit returns the source of the programs with count seeds from first on. A program
// is a few functions, whose names start with its seed, as in p7_switch.
//
// Compile it twice, once with -DREFERENCE, and link the two objects. The result runs
// both copies of each function on the same inputs. It prints those that differ, and
// then exits with 1.
func Unit(first, count int) string {
	var functions, probes, trials strings.Builder
	for seed := first; seed < first+count; seed++ {
		g := newGenerator(uint64(seed))
		add := func(kind, suffix, body string) {
			name := fmt.Sprintf("p%d_%s%s", seed, kind, suffix)
			fmt.Fprintf(&functions, "%s(%s) {\n%s}\n", strings.ToUpper(kind), name, body)
			fmt.Fprintf(&trials, "  TRY(%s, %s);\n", kind, name)
		}
		body, values := g.switchFunction()
		fmt.Fprintf(&probes, "static const struct probe probes_%d[] = {%s};\n", seed, strings.Join(values, ", "))
		fmt.Fprintf(&trials, "  USE_PROBES(probes_%d);\n", seed)
		add("switch", "", body)
		add("reads", "", g.readsFunction())
		add("phis", "", g.phisFunction())
		for n := range 2 {
			add("nest", fmt.Sprint(n), g.nestFunction())
		}
	}
	return declarations + functions.String() + "#ifdef REFERENCE\n" + nestDriver + checker + probes.String() +
		"int main(void) {\n" + trials.String() + "  return failed;\n}\n#endif\n"
}

// SeedOf returns the seed of the program that a function of a [Unit] belongs to.
func SeedOf(function string) (seed int, ok bool) {
	_, err := fmt.Sscanf(function, "p%d_", &seed)
	return seed, err == nil
}

// Nests returns a program that prints what each of some functions of nested loops computes.
func Nests(seed uint64, functions int) string {
	g := newGenerator(seed)
	var text, calls strings.Builder
	for n := range functions {
		fmt.Fprintf(&text, "NEST(f%d) {\n%s}\n", n, g.nestFunction())
		fmt.Fprintf(&calls, "  printf(\"%d: %%u\\n\", run_nest(f%[1]d));\n", n)
	}
	return declarations + nestDriver + text.String() + "int main(void) {\n" + calls.String() + "}\n"
}

type generator struct {
	*rand.Rand
	arrays []string // few to a nest, so that accesses meet
	plain  bool     // nothing rare is written
}

func newGenerator(seed uint64) generator { return generator{Rand: rand.New(rand.NewPCG(seed, 0))} }

// pick prefers the earlier choices, which are those that the passes accept.
func (g generator) pick(choices ...string) string {
	return choices[min(g.IntN(len(choices)), g.IntN(len(choices)))]
}

// any has no preference.
func (g generator) any(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// rarely returns one of the choices now and then, and otherwise nothing.
func (g generator) rarely(choices ...string) string {
	if g.plain || !g.oneIn(10) {
		return ""
	}
	return g.any(choices...)
}

var placeholder = regexp.MustCompile(`\$[A-Z]+`)

// fill replaces each $NAME in a template. The arguments are names and texts in turn,
// and a text may use the later names.
func fill(template string, pairs ...string) string {
	for n := 0; n < len(pairs); n += 2 {
		template = placeholder.ReplaceAllStringFunc(template, func(word string) string {
			if word[1:] == pairs[n] {
				return pairs[n+1]
			}
			return word
		})
	}
	return template
}
