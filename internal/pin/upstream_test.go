package pin_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// TestUpstreamServer runs openEuler's own server, if PIN_SERVER names one. Upstream
// picks its pass when it is built; PIN_PASS says which, or lists several with commas
// for a server that has been made to read that variable.
func TestUpstreamServer(t *testing.T) {
	server := os.Getenv("PIN_SERVER")
	if server == "" {
		testenv.Skip(t, testenv.NoUpstreamPIN)
	}
	passes := map[string]struct {
		input, output string
		changed       int
		says          []string
	}{
		"InlineFunction":  {"inline.c", "42", 0, []string{"declaredInline have 2 functions were declared."}},
		"LocalVarSummery": {"localvar.c", "232 116.0", 0, []string{"struct name is : pair", "Find 3th target type total", "Find 1th target type scaled"}},
		"SimpleLICM":      {"licm.c", "22 59", 0, []string{"Now process func : main", "_4 = a_13 * b_14;\nt_16 = _4 + 7;"}},
		"ArrayWiden":      {"widen.c", "61 59 21 20", 1, []string{"The loop form is success matched, and the loop can be optimized."}},
		"StructReorder":   {"reorder.c", "a 7 9 16", 0, []string{"allnodes size is 2", "Now process func : main"}},
	}
	for name := range strings.SplitSeq(cmp.Or(os.Getenv("PIN_PASS"), "SimpleLICM"), ",") {
		t.Run(name, func(t *testing.T) {
			pass, known := passes[name]
			if !known {
				t.Fatal("upstream has no such pass")
			}
			r := &project{Dir: testenv.NewDir(t, testdata(t, "transcripts/"+pass.input)), t: t}
			r.Env = []string{"PIN_PASS=" + name}
			r.Gimbal("run", "--report", "report.json", "--pass", "pin:"+server+",type_code=IntegerTy32",
				"--", testenv.GCC(t).CC, "-O2", "-fchecking", wholeProgram(name), "a.c").OK().Says(pass.says...)
			r.prints(pass.output)
			testenv.Equal(t, "the number changed", r.Report().Passes[0].Changed, pass.changed)
		})
	}
}

// wholeProgram opens the gate of the one pass that has one.
func wholeProgram(pass string) string {
	if pass == "StructReorder" {
		return "-fwhole-program"
	}
	return "-fno-whole-program"
}
