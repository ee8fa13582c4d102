package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// Every release must pass this with the file as it is: a report may only gain keys.
func TestReportOfVersion1(t *testing.T) {
	t.Parallel()
	d := project(t)
	run(t, d, forbid+" --pass lower-switch", testenv.GCC(t).CC, "-c", "pick.c")
	var got, want any
	stored := testenv.ReadFile(t, "testdata/report-v1.json")
	if err := errors.Join(json.Unmarshal([]byte(d.Read("report.json")), &got), json.Unmarshal([]byte(stored), &want)); err != nil {
		t.Fatal(err)
	}
	wantAtLeast(t, "report", got, want)
}

func wantAtLeast(t *testing.T, path string, got, want any) {
	t.Helper()
	object, _ := got.(map[string]any)
	list, _ := got.([]any)
	if wanted, ok := want.(map[string]any); ok && object != nil {
		for key, value := range wanted {
			wantAtLeast(t, path+"."+key, object[key], value)
		}
	} else if wanted, ok := want.([]any); ok && len(list) == len(wanted) {
		for i, value := range wanted {
			wantAtLeast(t, fmt.Sprintf("%s[%d]", path, i), list[i], value)
		}
	} else if fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
		t.Errorf("%s is %v, want %v", path, got, want)
	}
}

// Every release must play this file as it is, and give the replies that it holds.
func TestCaptureOfVersion1(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, map[string]string{"capture": testenv.ReadFile(t, "testdata/v1.capture")})
	d.Gimbal("bench", "chaos", "--capture", "capture", "--once", "--fault", "crash,function=copy,attempt=1").OK().Prints("1 unit", "2 faults in 1 round")
}
