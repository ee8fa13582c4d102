package campaign

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/e2e/internal/rewriting"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestPrograms(t *testing.T) {
	var programs []program
	for _, from := range append(testenv.Programs(t), testenv.Program{Name: "shapes.c", Path: "testdata/shapes.c"}) {
		// A pass must not break a build that allows no warnings.
		p := program{name: from.Name, source: testenv.ReadFile(t, from.Path), flags: "-Wall -Werror " + strings.Join(from.Flags, " ")}
		p.want = p.plainOutput(t, testenv.GCC(t), "-O0")
		programs = append(programs, p)
	}
	sums, complete := runMatrix(t, programs)
	for _, name := range rewriting.Names() {
		if complete && sums.changedBy(name) == 0 {
			t.Errorf("%s changed nothing: give it something to do in testdata/shapes.c", name)
		}
	}
}
