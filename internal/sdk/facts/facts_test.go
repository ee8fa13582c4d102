package facts

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheLimitIsForEachStepOverAllUnits(t *testing.T) {
	half := [][]byte{make([]byte, Limit/2)}
	var store Store
	for _, steps := range [][]int{{0, 1, 2, 2}, {0}} {
		var sheet Sheet
		for _, step := range steps {
			sheet.Add(step, 1, half)
		}
		store.Commit(nil, nil, &sheet)
	}
	for step, want := range []string{"0 its facts take 129 MiB, and the limit is 128 MiB", "1 <nil>", "0 its facts take 129 MiB"} {
		if units, err := store.Take(step); !strings.HasPrefix(fmt.Sprint(len(units), " ", err), want) {
			t.Errorf("step %d: got %d units and %v, want %s", step, len(units), err, want)
		}
	}
}
