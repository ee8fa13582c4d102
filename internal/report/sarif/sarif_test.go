package sarif

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

func TestOddFindings(t *testing.T) {
	files, all := &finding.Files{Root: "/project"}, finding.Set{}
	for _, f := range []*finding.Finding{
		{File: "/project/a:b.c", Line: 1, Message: "set {0}", Severity: wire.Finding_ERROR},
		{File: "/project2/gone.h", Line: 7, Column: 3, Message: "outside", Severity: wire.Finding_NOTE},
		{Message: "nowhere", Function: "f"},
		{Message: "nowhere", Function: "g"},
		{Message: "nowhere", Function: "g"},
	} {
		f.Pass = "p"
		files.Inspect(f, nil)
		all.Add(f)
	}
	list := &finding.List{Passes: []*wire.PassInfo{{Name: "p"}}, Findings: all.Sorted(), Files: files}
	new(finding.Policy).Judge(list.Findings)
	var log strings.Builder
	if err := Write(&log, list); err != nil || !json.Valid([]byte(log.String())) {
		t.Fatal(err, log.String())
	}
	_, results, _ := strings.Cut(log.String(), `"results"`)
	for want, times := range map[string]int{
		`"uri":"./a:b.c"`: 1, `"region":{"startLine":1}`: 1, `"set {{0}}"`: 1, `"level":"error"`: 1, `"level":"note"`: 1,
		`{"uri":"file:///project2/gone.h"}`: 1, `"startColumn":3`: 1, `"nowhere"`: 2, `"physicalLocation"`: 2,
	} {
		if n := strings.Count(results, want); n != times {
			t.Errorf("%s is there %d times, want %d:\n%s", want, n, times, results)
		}
	}
}

// The values are those that the tests of GitHub's codeql-action give for this text.
func TestLineHashesAreGitHubs(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		got := fmt.Sprint(hashLines(source.New([]byte(strings.ReplaceAll(" a\nb\n  \t\tc\n d", "\n", end)))))
		if want := "[271789c17abda88f:1 54703d4cd895b18:1 180aee12dab6264:1 a23a3dc5e078b07b:1]"; got != want {
			t.Errorf("with %q: %s, want %s", end, got, want)
		}
	}
}
