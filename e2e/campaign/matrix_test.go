package campaign

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/e2e/internal/rewriting"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const (
	stacked      = "stacked"
	defaultSeeds = "1:12"
)

// A level is one or more sets of flags, which must all give the same code.
type level struct {
	name  string
	flags []string
}

func levels() []level {
	return []level{{"O0", []string{"-O0"}}, {"O2", []string{"-O2", "-O2 -g"}}, {"lto", []string{"-O2 -flto"}}}
}

func positions() []string { return []string{"early", "late"} }

type cell struct {
	compiler testenv.Compiler
	row      string // a pass, or stacked
	at       string
	level    level
}

func (c cell) String() string {
	return strings.Join([]string{c.compiler.Name, c.row, c.at, c.level.name}, "/")
}

func (c cell) passFlags() []string {
	if c.row == stacked {
		return rewriting.Flags(c.at, rewriting.Names()...)
	}
	return rewriting.Flags(c.at, c.row)
}

func size() string { return cmp.Or(os.Getenv("GIMBAL_CAMPAIGN"), "slice") }

func cells(t *testing.T) []cell {
	switch size() {
	case "slice":
		first, _ := seedRange(t)
		return slice(compilers(t), uint64(first))
	case stacked:
		return product(compilers(t), stacked)
	case "full":
		return product(compilers(t), append(rewriting.Names(), stacked)...)
	default:
		t.Fatalf("GIMBAL_CAMPAIGN=%s is not slice, stacked or full", size())
		return nil
	}
}

func product(compilers []testenv.Compiler, rows ...string) []cell {
	var all []cell
	for _, compiler := range compilers {
		for _, row := range rows {
			for _, at := range positions() {
				if row != stacked && rewriting.Position(row, at) != at {
					continue
				}
				for _, level := range levels() {
					all = append(all, cell{compiler, row, at, level})
				}
			}
		}
	}
	return all
}

// slice has the stack at every position and level, and each pass alone once.
func slice(compilers []testenv.Compiler, seed uint64) []cell {
	random := rand.New(rand.NewPCG(seed, 0))
	nextAt, nextLevel, nextCompiler := shuffled(random, positions()), shuffled(random, levels()), shuffled(random, compilers)
	chosen := product(compilers[:1], stacked)
	for _, row := range rewriting.Names() {
		chosen = append(chosen, cell{row: row, at: rewriting.Position(row, nextAt()), level: nextLevel()})
	}
	for n := range chosen {
		chosen[n].compiler = nextCompiler()
	}
	return chosen
}

// shuffled returns the items one by one, and shuffles them again whenever all have been used.
func shuffled[T any](random *rand.Rand, items []T) func() T {
	var left []int
	return func() T {
		if len(left) == 0 {
			left = random.Perm(len(items))
		}
		item := items[left[0]]
		left = left[1:]
		return item
	}
}

func compilers(t *testing.T) []testenv.Compiler {
	all, wanted := testenv.Compilers(t), os.Getenv("GIMBAL_CAMPAIGN_COMPILERS")
	if wanted == "" {
		return all
	}
	var chosen []testenv.Compiler
	for name := range strings.SplitSeq(wanted, ",") {
		n := slices.IndexFunc(all, func(c testenv.Compiler) bool { return c.Name == name })
		if n < 0 {
			t.Fatalf("GIMBAL_CAMPAIGN_COMPILERS names %s, which is not among %v", name, all)
		}
		chosen = append(chosen, all[n])
	}
	return chosen
}

func seedRange(t *testing.T) (first, count int) {
	text := cmp.Or(os.Getenv("GIMBAL_CAMPAIGN_SEEDS"), defaultSeeds)
	if _, err := fmt.Sscanf(text+"\n", "%d:%d\n", &first, &count); err != nil || first < 0 || count < 1 {
		t.Fatalf("GIMBAL_CAMPAIGN_SEEDS=%s is not FIRST:COUNT", text)
	}
	return first, count
}

func TestSliceHasEverythingOnce(t *testing.T) {
	compilers := []testenv.Compiler{{Name: "a"}, {Name: "b"}, {Name: "c"}, {Name: "d"}, {Name: "e"}}
	wanted := slices.Concat(rewriting.Names(), positions(), []string{stacked, "O0", "O2", "lto", "a", "b", "c", "d", "e"})
	for seed := range uint64(20) {
		var seen []string
		for _, c := range slice(compilers, seed) {
			seen = append(seen, strings.Split(c.String(), "/")...)
		}
		for _, name := range wanted {
			if !slices.Contains(seen, name) {
				t.Errorf("the slice of seed %d lacks %s", seed, name)
			}
		}
	}
}
