package sarif_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

func TestOddFindings(t *testing.T) {
	data, err := json.Marshal(sarif.Log([]*wire.PassInfo{{Name: "p"}}, []sarif.Finding{
		{Pos: ir.Pos{File: "/project/a:b.c", Line: 1}, Pass: "p", Message: "set {0}", Severity: wire.Finding_ERROR},
		{Pos: ir.Pos{File: "/project2/gone.h", Line: 7, Column: 3}, Pass: "p", Message: "outside", Severity: wire.Finding_NOTE},
		{Pass: "p", Message: "nowhere", Function: "f"},
		{Pass: "p", Message: "nowhere", Function: "g"},
	}, "/project", true))
	if err != nil {
		t.Fatal(err)
	}
	for want, times := range map[string]int{
		`"uri":"./a:b.c"`: 1, `"region":{"startLine":1}`: 1, `"set {{0}}"`: 1, `"level":"error"`: 1, `"level":"note"`: 1,
		`{"uri":"file:///project2/gone.h"}`: 1, `"startColumn":3`: 1, `"nowhere"`: 2, `"physicalLocation"`: 2,
	} {
		if n := strings.Count(string(data), want); n != times {
			t.Errorf("%s is there %d times, want %d:\n%s", want, n, times, data)
		}
	}
}
