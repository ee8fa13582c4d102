package actors

// Deadlines and backoff, with the real actors on a clock of the test's own.

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

func onOwnClock(t *testing.T, test func(*testing.T, *server)) {
	synctest.Test(t, func(t *testing.T) {
		t.Cleanup(func() { time.Sleep(time.Microsecond) }) // protoactor's timer for dead letters must run out
		state, _ := sleepers(t, nil)
		test(t, state)
	})
}

func TestWatchdogEndsARequestOnTimeThoughItPanics(t *testing.T) {
	const limit = 30 * time.Second
	for skip := range 3 {
		onOwnClock(t, func(t *testing.T, state *server) {
			watchdog, recovered := state.needs.Watchdog, make(chan struct{}, 100)
			d := deadline.New(watchdog, limit)
			for _, work := range []time.Duration{limit - time.Millisecond, time.Hour, time.Second, time.Hour} {
				watchdog.Send(supervisor.Panic{Skip: skip, Recovered: func() { recovered <- struct{}{} }})
				began := time.Now()
				err := d.Run(t.Context(), func(ctx context.Context) error { return deadline.Sleep(ctx, work) })
				testenv.Equal(t, "missed, and when", fmt.Sprint(deadline.Missed(err), time.Since(began)), fmt.Sprint(work > limit, min(work, limit)))
			}
			testenv.Equal(t, "panics", len(recovered) >= 3, true)
		})
	}
}

func TestStartsBackOffUntilTheServerIsGivenUp(t *testing.T) {
	onOwnClock(t, func(t *testing.T, state *server) {
		began := time.Now()
		var starts []time.Duration
		state.start = func(string, *slog.Logger, transport.Go) (transport.Server, error) {
			starts = append(starts, time.Since(began))
			return nil, errors.New("no such luck")
		}
		handle := &Server{Child: spawn(t, state.needs.Tree, supervisor.Server, state)}
		for range 2 {
			_, err := handle.Connect(t.Context(), nil)
			testenv.Contains(t, fmt.Sprint(err), "cannot start: no such luck")
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		testenv.Equal(t, "starts", starts, []time.Duration{0, 0, 0, 5 * time.Millisecond})
	})
}
