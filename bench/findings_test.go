package bench

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/bench/seeded"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestOnlyAFindingThatTheTwinLacksFindsAFault(t *testing.T) {
	t.Parallel()
	var faults []seeded.Fault
	for _, name := range strings.Fields("found also-in-twin other-class already-there beside-an-alarm over-the-limit") {
		faults = append(faults, seeded.Fault{Name: name, Kind: seeded.Lock})
	}
	// Each fault has ten lines.
	faultsAt := func(class seeded.Class, _ string, line int) []int {
		if class != seeded.Resources || line >= 60 {
			return nil
		}
		return []int{line / 10}
	}
	at := func(line int) finding { return finding{Class: seeded.Resources, File: "a.c", Line: line} }
	taint, slow := finding{Class: seeded.Taint, File: "a.c", Line: 21}, finding{Class: seeded.Resources, File: "slow.c", Line: 51}
	alarm := func(line int, fault string) finding { f := at(line); f.Fault = fault; return f }
	got := score("tool", faults, faultsAt, map[seeded.Variant]analysis{
		seeded.Unmodified: {findings: []finding{at(31)}, cpu: 1},
		seeded.Corrected:  {findings: []finding{at(70), at(11), at(11), at(31), at(41)}, overLimit: []string{"slow.c"}},
		seeded.Faulty:     {findings: []finding{at(1), at(11), taint, at(31), at(41), at(42), slow, at(70)}, cpu: 3},
	})
	want := toolScore{
		Tool: "tool", CPU: 3, OverLimit: []string{"slow.c"}, Unmodified: []finding{at(31)}, Unmatched: []finding{taint},
		FalseAlarms: []finding{alarm(11, "also-in-twin"), alarm(41, "beside-an-alarm"), at(70)},
	}
	for _, f := range faults {
		want.Faults = append(want.Faults, faultScore{Name: f.Name, Kind: f.Kind})
	}
	want.Faults[0].FoundBy, want.Faults[4].FoundBy = []finding{at(1)}, []finding{at(42)}
	want.Faults[1].FalseAlarms, want.Faults[4].FalseAlarms = 1, 1
	testenv.Equal(t, "the score", got, want)
	testenv.Equal(t, "the totals", totalsSection([]toolScore{got}).Rows[0][:6], []string{"tool", "2 of 6", "2 of 6", "0 of 0", "3", "1"})
}

func TestEachRivalsWarningsAreRead(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "clang")
	d := testenv.NewDir(t, map[string]string{"a.c": `#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#define FREE(p) free(p)
void twice(int *p) { FREE(p); FREE(p); }
int used(void) { int *p = calloc(1, 4); if (!p) return 0; FREE(p); return *p; }
void leak(void) { int *p = malloc(4); }
void command(void) { char *s = getenv("X"); if (s) system(s); }
void format(void) { char *s = getenv("X"); if (s) printf(s, 1); }
void lock(pthread_mutex_t *m) { pthread_mutex_lock(m); pthread_mutex_lock(m); }
`})
	b, h := Findings{Clang: "clang", Limit: stuckAfter}, &harness{Setup: Setup{CC: testenv.GCC(t).CC}}
	read := func(a analyzer, err error) (classes map[int]seeded.Class, overLimit []string) {
		var said analysis
		if err == nil {
			said, err = a.analyze(t.Context(), d.Path, []string{"a.c"})
		}
		if err != nil {
			t.Fatal(err)
		}
		classes = map[int]seeded.Class{}
		for _, f := range said.findings {
			classes[f.Line] = f.Class
		}
		return classes, said.overLimit
	}
	got, _ := read(b.gcc(t.Context(), h, "gcc"))
	testenv.Equal(t, "GCC's", got, map[int]seeded.Class{5: seeded.Resources, 6: seeded.Resources})
	got, _ = read(b.gcc(t.Context(), h, "gcc-tuned"))
	testenv.Equal(t, "the tuned GCC's", got, map[int]seeded.Class{5: seeded.Resources, 6: seeded.Resources})
	got, _ = read(b.clang(t.Context()))
	testenv.Equal(t, "Clang's", got, map[int]seeded.Class{5: seeded.Resources, 6: seeded.Resources, 8: seeded.Taint, 9: seeded.Taint, 10: seeded.Resources})
	b.Limit = 1
	_, overLimit := read(b.clang(t.Context()))
	testenv.Equal(t, "over the limit", overLimit, []string{"a.c"})
}

func TestFindingsOfAPassAreScored(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	args := []string{"bench", "findings", "--cc", testenv.GCC(t).CC, "--tool", "gimbal", "--pass", "forbid-calls,names=system"}
	d.Gimbal(append(args, "--only", "png-optimiser,output-directory", "--json", "out.json", "--html", "out.html")...).OK().Quiet().Prints("1 of 2")
	var r Result
	d.ReadJSON("out.json", &r)
	testenv.Equal(t, "the miss", missesSection(r.Findings).Rows, [][]string{{"output-directory", "command", "in one file", "missed"}})
	testenv.Matches(t, d.Read("out.html"), `(?s)false alarm<.*output-directory.*stb_image_write\.c:\d+`)
	d.Gimbal(append(args, "--only", "locks")...).Fails().Says(`"locks" is neither`)
	d.Gimbal("bench", "findings", "--tool", "lint").Fails().Says("--tool lint: it is none of")
}
