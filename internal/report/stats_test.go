package report

import (
	"testing"
	"time"
)

func TestHopBucketsIncludeTheirBounds(t *testing.T) {
	hops := NewHops()
	for _, took := range []time.Duration{0, time.Millisecond, time.Millisecond + 1, 2 * time.Hour} {
		hops.Record(HopPass, took)
	}
	got := hops.Times()[HopPass]
	if got.Count != 4 || got.Sum != 2*time.Hour+2*time.Millisecond+1 {
		t.Errorf("count %d, sum %v", got.Count, got.Sum)
	}
	for bound, want := range map[time.Duration]int64{
		time.Microsecond: 1, 500 * time.Microsecond: 1, time.Millisecond: 2, 2 * time.Millisecond: 3, 30 * time.Second: 3,
	} {
		if got.AtMost[bound] != want {
			t.Errorf("%d took at most %v, want %d", got.AtMost[bound], bound, want)
		}
	}
}
