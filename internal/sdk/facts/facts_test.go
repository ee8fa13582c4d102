package facts

import "testing"

func TestFactsComeByFunctionAndOnlyWithinTheLimit(t *testing.T) {
	var sheet Sheet
	half := [][]byte{make([]byte, Limit/2)}
	sheet.Add(0, 2, [][]byte{{'b'}, {'c'}})
	sheet.Add(0, 1, [][]byte{{'a'}})
	sheet.Add(1, 1, half)
	sheet.Add(1, 2, half)
	if facts, size := sheet.Take(0); len(facts) != 3 || facts[0][0] != 'a' || facts[2][0] != 'c' || size != 3+3*Overhead {
		t.Errorf("got %q, of size %d", facts, size)
	}
	if facts, size := sheet.Take(1); facts != nil || size != Limit+2*Overhead {
		t.Errorf("past the limit: got %d facts, of size %d", len(facts), size)
	}
}
