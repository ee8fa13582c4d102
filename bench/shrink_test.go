package bench

import (
	"html"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// harmful runs a campaign that must find harm, and returns the row that has it.
func harmful(t *testing.T, d *testenv.Dir, flags string, command ...string) (chaosRow, testenv.Result) {
	t.Helper()
	result := d.Gimbal(append(strings.Fields("bench chaos --json out.json --html out.html "+flags), command...)...)
	if result.Status != 1 {
		t.Fatalf("status %d, want 1:\n%s", result.Status, result.Stderr)
	}
	var r Result
	d.ReadJSON("out.json", &r)
	i := slices.IndexFunc(r.Chaos.Rows, chaosRow.harmed)
	if i < 0 {
		t.Fatalf("no row has harm:\n%s", result.Stderr)
	}
	return r.Chaos.Rows[i], result
}

func TestHarmShrinksToACommandThatRepeatsIt(t *testing.T) {
	t.Parallel()
	const source = "it's <b>, $odd.c"
	flags := "--pass " + testenv.Build(t, "./examples/forgetful") + " --fault garbage,rate=1,attempt=1 --mixed 0"
	compile := []string{"--", testenv.GCC(t).CC, "-c", source}
	for name, subject := range map[string][]string{"build": compile, "capture": {"--capture", "capture"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := testenv.NewDir(t, map[string]string{source: testenv.ReadFile(t, "../examples/forgetful/testdata/paths.c")})
			if name == "capture" {
				d.Gimbal(slices.Concat([]string{"run", "--capture", "capture"}, strings.Fields(flags)[:2], compile)...).OK()
			}
			row, result := harmful(t, d, flags, subject...)
			repeat := row.Repeat
			if row.Injected != 8 || len(repeat.Faults) != 1 || !repeat.Minimal || !strings.Contains(repeat.Faults[0], "function=copy,") {
				t.Fatalf("want 8 faults shrunk to that on copy: %+v, %+v", row, repeat)
			}
			result.Says("the fault garbage did harm", "strcpy does not know", repeat.Command)
			if page := d.Read("out.html"); !strings.Contains(html.UnescapeString(page), repeat.Command) || strings.Contains(page, "<b>") ||
				strings.Count(page, `class="harm"`) != 1 {
				t.Errorf("want the command as text, and its fault marked:\n%s", page)
			}
			d.Run("sh", "-c", repeat.Command).Fails().Says("did harm", "strcpy does not know").Prints("1 fault in 1 round")
		})
	}
}

func TestHarmThatIsNotAFaultsIsCalledSo(t *testing.T) {
	t.Parallel()
	const flags = "--pass stats --fault duplicate,rate=1 --mixed 0 -- sh -c"
	t.Run("every build differs", func(t *testing.T) {
		t.Parallel()
		result := smallBuild(t, 1, 1).Gimbal(append(strings.Fields("bench chaos "+flags), "make && echo $$ >unstable.o")...)
		if result.Says("not deterministic", "unstable.o differs", "--twice"); result.Status != 1 || strings.Contains(result.Stderr, "did harm") {
			t.Errorf("status %d, and %s", result.Status, result.Stderr)
		}
	})
	t.Run("every build leaks", func(t *testing.T) {
		t.Parallel()
		row, result := harmful(t, smallBuild(t, 1, 1), flags, "make && (sleep 60 >/dev/null 2>&1 &)")
		if result.Says("No fault is needed"); row.Processes != 1 || !row.Repeat.WithoutFaults {
			t.Errorf("%+v", row)
		}
	})
	t.Run("only the third build differs", func(t *testing.T) {
		t.Parallel()
		row, result := harmful(t, smallBuild(t, 1, 1), flags, "make && echo >>builds && { grep -c ^ builds | grep -cx 3 >third.o; true; }")
		if result.Says("third.o differs", "did not repeat"); row.Differing != 1 || row.Repeat.Command != "" {
			t.Errorf("%+v", row)
		}
	})
}

func TestMinimizeLeavesNothingToSpare(t *testing.T) {
	var all []int
	for i := range 100 {
		all = append(all, i)
	}
	for _, needed := range [][]int{{0}, {99}, {3, 70}, {10, 11, 50, 98}, all[20:27]} {
		got, err := minimize(all, func(some []int) (bool, error) {
			return !slices.ContainsFunc(needed, func(n int) bool { return !slices.Contains(some, n) }), nil
		})
		if err != nil || !slices.Equal(got, needed) {
			t.Errorf("got %v, %v; want %v", got, err, needed)
		}
	}
}

func TestTimelinesAreBounded(t *testing.T) {
	r, row, kinds := &chaosResult{}, newChaosRow(mixedRow), fault.All()
	for i := range 200_000 {
		row.last.hits = append(row.last.hits, fault.Record{Kind: kinds[i%len(kinds)].Name(), At: time.Duration(i) * time.Millisecond, Recovery: time.Millisecond})
	}
	r.overview.add(row.last)
	r.Rows = append(r.Rows, *row)
	var page strings.Builder
	if err := (&Result{Chaos: r}).WriteHTML(&page); err != nil || page.Len() > 500<<10 || strings.Count(page.String(), `<figure class="timeline">`) != 2 {
		t.Errorf("want two timelines in a small page, got %d bytes, %v", page.Len(), err)
	}
	counted := 0
	for _, bins := range r.overview.lanes {
		for _, b := range bins {
			counted += b.faults
		}
	}
	if counted != len(row.last.hits) {
		t.Errorf("the bins hold %d faults", counted)
	}
}
