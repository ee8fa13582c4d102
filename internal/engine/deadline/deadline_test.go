package deadline

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

type nowhere struct{}

func (nowhere) Watch(*Deadline) {}

// The test plays the watchdog, on a clock of its own.
func TestDeadlineChargesOnlyThePassesOwnTime(t *testing.T) {
	const limit = 80 * time.Second
	for name, c := range map[string]struct {
		meanwhile func(*Deadline) // after the first check
		want      time.Duration
	}{
		"nothing":                   {func(*Deadline) {}, limit},
		"the next request":          {func(d *Deadline) { time.Sleep(5 * time.Second); d.Renew() }, limit + 5*time.Second},
		"a question for GCC":        {func(d *Deadline) { time.AfterFunc(1000*time.Second, d.Pause()) }, limit + 1000*time.Second},
		"suspended just past limit": {func(*Deadline) { time.Sleep(limit + time.Second) }, 2*limit + time.Second - limit/checks},
		"suspended for an hour":     {func(*Deadline) { time.Sleep(time.Hour) }, limit + time.Hour - limit/checks},
	} {
		synctest.Test(t, func(t *testing.T) {
			d, began := New(nowhere{}, limit), time.Now()
			ctx, stop := d.Start(t.Context())
			defer stop()
			alarm := time.After(d.Check())
			c.meanwhile(d)
			<-alarm
			for next := d.Check(); next > 0; next = d.Check() {
				time.Sleep(next)
			}
			if took := time.Since(began); !Missed(context.Cause(ctx)) || took.Round(time.Millisecond) != c.want {
				t.Errorf("%s: it expired after %v, want %v", name, took, c.want)
			}
		})
	}
}
