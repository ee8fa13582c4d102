package tools_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

type sarifLog struct {
	Version string
	Runs    []struct {
		Tool struct {
			Driver struct{ Rules []struct{ ID string } }
		}
		Invocations []struct{ ExecutionSuccessful bool }
		Results     []struct {
			RuleID, Level string
			RuleIndex     int
			Message       struct{ Text string }
			Locations     []struct {
				PhysicalLocation struct {
					ArtifactLocation struct{ URI string }
					Region           struct{ StartLine, StartColumn int }
				}
			}
		}
	}
}

func readSarif(t *testing.T, text string) (results []string, successful bool) {
	t.Helper()
	var log sarifLog
	if err := json.Unmarshal([]byte(text), &log); err != nil || log.Version != "2.1.0" || len(log.Runs) != 1 || log.Runs[0].Results == nil {
		t.Fatalf("bad SARIF (%v):\n%s", err, text)
	}
	run := log.Runs[0]
	for _, r := range run.Results {
		if run.Tool.Driver.Rules[r.RuleIndex].ID != r.RuleID {
			t.Errorf("rule %d is not %s", r.RuleIndex, r.RuleID)
		}
		at := r.Locations[0].PhysicalLocation
		results = append(results, fmt.Sprintf("%s:%d:%d %s %s", at.ArtifactLocation.URI, at.Region.StartLine, at.Region.StartColumn, r.Level, r.Message.Text))
	}
	return results, run.Invocations[0].ExecutionSuccessful
}

func TestSarifHasEachFindingOnceInOrder(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, map[string]string{
		"shared.h":   "void bad(void);\nstatic inline void both(void) { bad(); }\n",
		"sub/a #1.c": "#include \"../shared.h\"\r\nvoid a(void) { both(); /* é */ bad(); }\r\n",
		"z.c":        "#include \"shared.h\"\nvoid z(void) { both(); bad(); }\n",
	})
	d.Env = []string{"CC=" + testenv.GCC(t).CC}
	logOf := func(build string, flags ...string) string {
		d.Gimbal(slices.Concat([]string{"run", "--sarif", "s", "--pass", "stats", "--pass", "forbid-calls,names=bad"}, flags, []string{"--", "sh", "-c", build})...).OK()
		return d.Read("s")
	}
	const a, z = "(cd sub && $CC -c a*.c)", "$CC -c z.c"
	log := logOf(z + " && " + a)
	if again := logOf(a+" && "+z+" && "+z, "--isolate"); again != log {
		t.Errorf("the log depends on the order of the build:\n%s\n%s", log, again)
	}
	const finding = " warning call to forbidden function 'bad'"
	want := []string{"shared.h:2:33" + finding, "sub/a%20%231.c:2:32" + finding, "z.c:2:24" + finding}
	if got, successful := readSarif(t, log); !slices.Equal(got, want) || !successful {
		t.Errorf("successful is %v, and the results are\n%s", successful, strings.Join(got, "\n"))
	}
}

func TestSarifAdmitsThatAPassDidNotRun(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, map[string]string{"x.c": stores, "broken.c": "int f("})
	for pass, file := range map[string]string{moody(t) + ",mood=error": "x.c", "stats,at=after:loop": "x.c", "stats": "broken.c"} {
		d.Gimbal("run", "--sarif", "s", "--pass", pass, "--", testenv.GCC(t).CC, "-c", file)
		if results, successful := readSarif(t, d.Read("s")); successful || len(results) > 0 {
			t.Errorf("%s: successful is %v, with results %q", pass, successful, results)
		}
	}
}
