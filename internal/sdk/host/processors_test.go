package host

import (
	"testing"
	"time"
)

func TestProcessorsFollowTheLoad(t *testing.T) {
	now, used, processors := time.Now(), time.Duration(0), 1
	p := &Processors{most: 8, since: now, set: func(n int) int { processors = n; return 0 }}
	for i, step := range []struct {
		wall, cpu time.Duration // in milliseconds
		want      int
	}{{50, 10, 1}, {50, 45, 8}, {900, 10, 8}, {50, 200, 8}, {900, 10, 8}, {200, 10, 1}, {100, 60, 1}} {
		now, used = now.Add(step.wall*time.Millisecond), used+step.cpu*time.Millisecond
		if p.endWindow(now, used); processors != step.want {
			t.Errorf("step %d has %d processors, want %d", i, processors, step.want)
		}
	}
	done := p.UseAll()
	if p.endWindow(now.Add(time.Hour), used); processors != 8 {
		t.Errorf("%d processors are left to work that needs all", processors)
	}
	done()
	if p.endWindow(now.Add(2*time.Hour), used); processors != 1 {
		t.Errorf("%d processors are kept after that work", processors)
	}
}

func TestLongWorkGetsAllProcessorsBeforeItEnds(t *testing.T) {
	set := make(chan int, 1)
	p := &Processors{most: 8, since: time.Now(), set: func(n int) int { set <- n; return 0 }}
	done := p.Work()
	if got := <-set; got != 8 {
		t.Errorf("it got %d", got)
	}
	done()
}
