package generated

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gimbal-gcc/gimbal/e2e/internal/rewriting"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/internal/testenv/generator"
)

const (
	shortSeeds, longSeeds = "0:8", "0:2000"

	// batchSize programs share a unit and a variant.
	batchSize = 20

	// The reference traps at undefined behaviour, which would be the generator's fault.
	referenceFlags = "-DREFERENCE -O0 -fsanitize=undefined,bounds-strict,float-cast-overflow -fsanitize-undefined-trap-on-error"
)

// A variant is a way to build programs.
type variant struct {
	compiler  testenv.Compiler
	level     string
	target    string // flags for both copies
	positions string // of the targets
	mode      string // of lower-switch
}

func variantOf(t *testing.T, seed int) variant {
	variants := []variant{
		{level: "-O2", positions: "early early early after:copyprop#1"},
		{level: "-O0", positions: "early early early late"},
		{level: "-Os -g", positions: "early early before:pre late"},
		{level: "-O2", target: testenv.IA32 + " -msse2 -mfpmath=sse", positions: "early early early late"},
		// Plain GCC 12 and 16 swap a nest whose iterations write one place, as seed 792's do, and get it wrong.
		{level: "-O3 -fno-loop-interchange", positions: "early early after:copyprop#1 before:pre"},
		{level: "-O1 -fwrapv", positions: "early early early late"},
		{level: "-O2 -g", positions: "after:copyprop#1 early late late"},
	}
	// The numbers of variants, compilers and modes have no common factor, so all combinations occur.
	n, compilers := seed/batchSize, testenv.Compilers(t)
	v := variants[n%len(variants)]
	v.compiler, v.mode = compilers[(n+1)%len(compilers)], []string{"tree", "linear"}[n%2]
	if v.target != "" {
		testenv.NeedIA32(t)
		v.compiler = testenv.GCC(t) // the only one with 32-bit libraries
	}
	return v
}

func TestGenerated(t *testing.T) {
	first, count := seedRange(t)
	sums := &tally{changed: map[string]int{}}
	t.Cleanup(func() { sums.check(t) })
	for end := first + count; first < end; {
		from, size := first, min(end-first, batchSize-first%batchSize)
		first += size
		t.Run(fmt.Sprintf("%d:%d", from, size), func(t *testing.T) {
			t.Parallel()
			sums.add(size, variantOf(t, from).check(t, from, size))
		})
	}
}

func seedRange(t *testing.T) (first, count int) {
	text := shortSeeds
	if testenv.IsLong() {
		text = longSeeds
	}
	text = cmp.Or(os.Getenv("GIMBAL_GENERATED_SEEDS"), text)
	if _, err := fmt.Sscanf(text+"\n", "%d:%d\n", &first, &count); err != nil || first < 0 || count < 1 {
		t.Fatalf("GIMBAL_GENERATED_SEEDS=%s is not FIRST:COUNT", text)
	}
	return first, count
}

// check builds and runs a batch, and returns the report of the targets.
func (v variant) check(t *testing.T, first, count int) report.Report {
	source := generator.Unit(first, count)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("The variant is %+v.", v)
			if err := os.WriteFile(filepath.Join(t.ArtifactDir(), "unit.c"), []byte(source), 0o644); err != nil {
				t.Error(err)
			}
		}
	})
	d := testenv.NewDir(t, map[string]string{"unit.c": source})
	d.Env = []string{positionsVariable + "=" + v.positions}
	d.Run(v.compiler.CC, v.flags(referenceFlags+" -c unit.c -o reference.o")...).OK()

	r := v.run(t, d, "the four passes", "--pass", testenv.Self(t)+",all=true,hook="+generator.Hook+",mode="+v.mode)
	// Phis read each other only once GCC has optimised, and it may also have made new switches.
	v.run(t, d, "all passes", slices.Concat(rewriting.Flags("early", rewriting.Names()...), rewriting.Flags("late", "lower-switch", "clean-phis"))...)
	return r
}

func (v variant) flags(more string) []string { return strings.Fields("-w " + v.target + " " + more) }

func (v variant) run(t *testing.T, d *testenv.Dir, what string, passes ...string) report.Report {
	compile := append([]string{"--", v.compiler.CC}, v.flags(v.level+" -fchecking -c unit.c")...)
	d.Gimbal(slices.Concat([]string{"run", "--report", "report.json"}, passes, compile)...).OK()
	r := d.Report()
	if !r.Complete {
		t.Errorf("the run with %s is not complete", what)
	}
	d.Run(v.compiler.CC, v.flags("unit.o reference.o")...).OK()
	if got := d.Run("./a.out"); got.Status != 0 {
		t.Errorf("with %s:\n%s%s", what, got.Stdout, got.Stderr)
	}
	return r
}

// A tally counts the programs that each target has changed.
type tally struct {
	mu       sync.Mutex
	programs int
	changed  map[string]int
}

func (s *tally) add(programs int, r report.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.programs += programs
	for _, p := range r.Passes {
		for name := range p.Counters {
			if strings.HasPrefix(name, seedCounter) {
				s.changed[p.Name]++
			}
		}
	}
}

// check judges the shares of the standard seeds; any few others may well miss a pass.
func (s *tally) check(t *testing.T) {
	for _, p := range targets() {
		percent := 100 * s.changed[p.Name] / max(s.programs, 1)
		t.Logf("%s changed %d of %d programs: %d%%", p.Name, s.changed[p.Name], s.programs, percent)
		if percent < p.minPercent && os.Getenv("GIMBAL_GENERATED_SEEDS") == "" {
			t.Errorf("that is less than %d%%", p.minPercent)
		}
	}
}
