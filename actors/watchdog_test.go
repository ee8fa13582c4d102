package actors

import (
	"testing"
	"testing/synctest"
	"time"
)

type nowhere struct{}

func (nowhere) Send(any) {}

// The test plays the watchdog, on a clock of its own.
func TestDeadlineChargesOnlyThePassesOwnTime(t *testing.T) {
	const limit = 80 * time.Second
	for name, c := range map[string]struct {
		meanwhile func(*deadline) // after the first check
		want      time.Duration
	}{
		"nothing":                   {func(*deadline) {}, limit},
		"the next request":          {func(d *deadline) { time.Sleep(5 * time.Second); d.renew() }, limit + 5*time.Second},
		"a question for GCC":        {func(d *deadline) { time.AfterFunc(1000*time.Second, d.exempt()) }, limit + 1000*time.Second},
		"suspended just past limit": {func(*deadline) { time.Sleep(limit + time.Second) }, 2*limit + time.Second - limit/checks},
		"suspended for an hour":     {func(*deadline) { time.Sleep(time.Hour) }, limit + time.Hour - limit/checks},
	} {
		synctest.Test(t, func(t *testing.T) {
			d, began := &deadline{watchdog: nowhere{}, limit: limit}, time.Now()
			var took time.Duration
			d.start(func(error) { took = time.Since(began) })
			alarm := time.After(d.Check())
			c.meanwhile(d)
			<-alarm
			for next := d.Check(); next > 0; next = d.Check() {
				time.Sleep(next)
			}
			if took.Round(time.Millisecond) != c.want {
				t.Errorf("%s: it expired after %v, want %v", name, took, c.want)
			}
		})
	}
}
