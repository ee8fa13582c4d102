package findings

import (
	"fmt"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestACheckFixesWhatItHasReused(t *testing.T) {
	t.Parallel()
	for _, options := range []string{"", ",whole=true"} {
		p := newProject(t, map[string]string{
			"a.c": "void f(void) { old(1); }\n",
			"build/compile_commands.json": fmt.Sprintf(`[{"directory": ".", "file": "../a.c", "command": "%s -fchecking -include ../api.h -c ../a.c"}]`,
				testenv.GCC(t).CC),
		})
		pass := "--pass=" + testenv.Self(t) + options
		p.Gimbal("check", pass).OK().Says("old is obsolete")
		p.Gimbal("check", pass, "--fix").OK().Says("1 reused", "fixed 1 finding")
		testenv.Equal(t, "the source", p.Read("a.c"), "void f(void) { fresh(1, 0); }\n")
		p.Gimbal("check", pass).OK().Says("(1 compiled, 0 reused), 0 findings")
	}
}
