package actors

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/engine/attempt"
	"github.com/gimbal-gcc/gimbal/internal/engine/deadline"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/trace"
	"github.com/gimbal-gcc/gimbal/messages"
	"github.com/gimbal-gcc/gimbal/supervisor"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A launch is a server actor's goroutine. It sees one process from its start to its end.
type launch struct {
	needs Servers
	program
	track   *trace.Track
	owner   *supervisor.Child
	number  int
	backoff time.Duration
	fault   *fault.Hit       // for this start to meet, if any
	first   transport.Server // whose offer it must repeat, unless it is the first itself
}

// run returns an error if the process never became ready.
func (l launch) run(*supervisor.Goroutine) error {
	ctx, log := l.owner.Context(), l.needs.Log.With("server", l.title, "start", l.number)
	if err := deadline.Sleep(ctx, l.backoff); err != nil {
		return err
	}
	for _, file := range l.files {
		if err := file.Verify(); err != nil {
			return transport.Permanent(err)
		}
	}
	began := time.Now()
	address, release, err := l.needs.Ports.lease(l.network, l.owner)
	if err != nil {
		return err
	}
	defer release()
	// The deadline covers a start that an injected fault slows down.
	starting, stop := deadline.New(l.needs.Watchdog, l.needs.startTime()).Start(ctx)
	defer stop()
	server, err := attempt.StartUnder(starting, l.fault, l.network, address, func() (transport.Server, error) {
		return l.start(address, log, l.owner.GoFunc)
	})
	if err == nil {
		defer server.Process().Close()
		defer server.Process().Kill() // in case of a panic
		if l.number > 1 && (l.first != nil || !l.firstStartMayFail) {
			l.needs.Starts.Restarts.Add(1)
			l.track.Add(trace.Event{Name: "restart", Began: began})
		}
		if fault.OnSocket(l.needs.Settings.Faults, fault.ServerSocket) {
			server.Process().Shaper = &transport.Shaper{}
		}
		err = l.greet(starting, server)
	}
	ready := time.Now()
	if stop(); err != nil {
		l.track.Add(trace.Event{Name: "start", Began: began, Ended: ready, Details: trace.Details{Outcome: "failed", Cause: err.Error()}})
		log.Warn("server did not start", "cause", err)
		return err
	}
	log.Info("server ready", "took", ready.Sub(began))
	l.needs.Starts.Ready(ready.Sub(began))
	l.track.Add(trace.Event{Name: "start", Began: began, Ended: ready})
	defer func() {
		l.track.Add(trace.Event{Name: "up", Began: ready, Ended: time.Now(), Details: trace.Details{Cause: server.Process().Status()}})
	}()
	l.owner.Send(messages.Ready{Server: server})

	if _, stopping := deadline.Await(ctx, server.Process().Exited()); stopping == nil {
		log.Warn("server ended", "end", transport.DescribeExit(server))
		return nil
	}
	defer time.AfterFunc(l.exitTime, server.Process().Kill).Stop()
	server.Dismiss()
	<-server.Process().Exited()
	return nil
}

// greet waits until the server is ready. After an error, its process has been reaped.
func (l launch) greet(ctx context.Context, server transport.Server) (err error) {
	if err = server.Greet(ctx); err == nil && l.first != nil && !l.same(l.first, server) {
		err = transport.Permanent(errors.New(l.differs))
	}
	if err == nil {
		return nil
	}
	process := server.Process()
	wasAlive := !process.Ending()
	process.Kill()
	<-process.Exited()
	if wasAlive { // so the signal that ended it explains nothing
		return fmt.Errorf("%w%s", err, server.LastOutput())
	}
	return fmt.Errorf("%w; %s", err, transport.DescribeExit(server))
}
