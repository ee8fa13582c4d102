package pin_test

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestFilterKeepsFunctionsFromAServer(t *testing.T) {
	for script, args := range map[string][]string{"edits": nil, "unit edits": {"-O0"}, "late edits": {"-flto"}} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			files := testdata(t, "edit.c")
			files["a.c"] = strings.Replace(files["a.c"], "EACH(SUBJECT)\n", "#line 1 \"lib/subjects.h\"\nEACH(SUBJECT)\n#line 30 \"a.c\"\n", 1)
			r := newProject(t, script, files)
			r.options += ",not-in=lib"
			r.compile(append(args, "a.c")...).OK()
			r.counts(3, 1, 0)
			testenv.Equal(t, "excluded", r.Report().Passes[0].Excluded, 19)
		})
	}
}

func TestServerIsNotStartedForAUnitThatIsLeftOut(t *testing.T) {
	t.Parallel()
	r := newProject(t, "one that fails at its start", testdata(t, "edit.c"))
	r.options += ",in=lib"
	r.compile("-c", "a.c").OK()
	r.counts(0, 0, 0)
	testenv.Equal(t, "excluded", r.Report().Passes[0].Excluded, 22)
	r.leavesAlone("a.c")
}
