package callgraph_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A model is a graph with a node for each body, named symbol@file and then a unit's number.
type model map[string][]string

func label(node string) string { return strings.Fields(node)[0] }

func (m model) has(wanted string) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(m)), func(node string) bool { return label(node) == wanted })
}

// walks lists the ways from a node that have up to so many calls.
func (m model) walks(node string, calls int, before string, found map[string]bool) {
	before += " " + label(node)
	if found[before] = true; calls > 0 {
		for _, next := range m[node] {
			m.walks(next, calls-1, before, found)
		}
	}
}

func (m model) reach(from string, found map[string]bool) map[string]bool {
	for _, next := range m[from] {
		if !found[next] {
			found[next] = true
			m.reach(next, found)
		}
	}
	return found
}

// randomBuild makes programs that each choose a variant of every source, and a plain model of each.
func randomBuild(random *rand.Rand) (build, map[string]model) {
	const sources, variants = 4, 2
	symbols := []string{"f0", "f1", "f2", "f3", "h0", "h1", "own"}
	var texts []string
	var bodies []map[string][]string
	var files []map[string]string
	for n := range sources * variants {
		// A variant is the same file, or another that defines the same symbol.
		source, public := fmt.Sprint("s", n/variants, "-", random.IntN(2), ".c"), symbols[n/variants]
		body, file := map[string][]string{}, map[string]string{public: source, "own": source, "h0": "h.h", "h1": "h.h"}
		var parts []string
		for _, symbol := range slices.Sorted(maps.Keys(file)) {
			for range random.IntN(3) * random.IntN(2) {
				body[symbol] = append(body[symbol], symbols[random.IntN(len(symbols))])
			}
			parts = append(parts, word(symbol != public, "static ")+symbol+"@"+file[symbol]+": "+strings.Join(body[symbol], " "))
		}
		texts, bodies, files = append(texts, source+" = "+strings.Join(parts, ";")), append(bodies, body), append(files, file)
	}
	b, models := newBuild(texts...), map[string]model{}
	for p := range 1 << sources {
		if random.IntN(3) > 0 {
			continue
		}
		var chosen []uint32
		for s := range sources {
			chosen = append(chosen, uint32(s*variants+p>>s&1))
		}
		node := func(symbol string, u uint32) string {
			if symbol[0] == 'f' {
				u = chosen[symbol[1]-'0']
			}
			return fmt.Sprint(symbol, "@", files[u][symbol], " ", u)
		}
		m := model{}
		for _, u := range chosen {
			for symbol := range files[u] {
				m[node(symbol, u)] = nil
				for _, callee := range bodies[u][symbol] {
					m[node(symbol, u)] = append(m[node(symbol, u)], node(callee, u))
				}
			}
		}
		b, models[fmt.Sprintf("p%02d", p)] = b.link(fmt.Sprintf("p%02d", p), chosen), m
	}
	// Units in no program are matched by symbol, which the models do not do.
	var linked []uint32
	for _, p := range b.request.Programs {
		linked = append(linked, p.Units...)
	}
	for n, unit := range b.request.Units {
		if !slices.Contains(linked, uint32(n)) {
			unit.Facts = nil
		}
	}
	return b, models
}

func TestTheGraphHasJustTheWaysAndCyclesOfItsPrograms(t *testing.T) {
	for seed := range uint64(100) {
		b, models := randomBuild(rand.New(rand.NewPCG(seed, 0)))
		wantWalks, wantInCycles, wantReached := map[string]bool{}, map[string]bool{}, map[string]bool{}
		for _, m := range models {
			for node := range m {
				if node[0] == 'f' {
					m.walks(node, 4, "", wantWalks)
				}
				reached := m.reach(node, map[string]bool{})
				if reached[node] {
					wantInCycles[label(node)] = true
				}
				if reached[node] = true; strings.HasPrefix(node, "f0") {
					for other := range reached {
						wantReached[label(other)] = true
					}
				}
			}
		}
		got, nodes := b.gather(t), map[string]string{}
		for _, f := range got.Functions {
			nodes[f.ID] = f.Symbol + "@" + f.File + " " + f.ID
		}
		gotWalks, gotInCycles, gotReached := map[string]bool{}, map[string]bool{}, map[string]bool{}
		for program, plain := range models {
			m := model{}
			for _, c := range got.Calls {
				if c.Programs == nil || slices.Contains(c.Programs, program) {
					m[nodes[c.Caller]] = append(m[nodes[c.Caller]], nodes[c.Callee])
				}
			}
			for _, f := range got.Functions {
				if f.ID[0] == 'f' && (slices.Contains(f.Programs, program) || f.Programs == nil && plain.has(label(nodes[f.ID]))) {
					m.walks(nodes[f.ID], 4, "", gotWalks)
				}
			}
		}
		for _, c := range got.Cycles {
			for _, id := range c.Functions {
				gotInCycles[label(nodes[id])] = true
			}
		}
		for _, f := range b.gather(t, "root=f0").Functions {
			gotReached[label(nodes[f.ID])] = true
		}
		testenv.Equal(t, fmt.Sprint("the ways of seed ", seed), gotWalks, wantWalks)
		testenv.Equal(t, fmt.Sprint("the recursive functions of seed ", seed), gotInCycles, wantInCycles)
		testenv.Equal(t, fmt.Sprint("what f0 reaches with seed ", seed), gotReached, wantReached)
		if t.Failed() {
			return
		}
	}
}
