package bench

// A campaign on a capture.

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gimbal-gcc/gimbal/bench/player"
	"github.com/gimbal-gcc/gimbal/internal/proc"
)

// A playedCapture is a subject. All rounds of a row go to one engine.
type playedCapture struct {
	*campaign
	file *captureFile
}

func newPlayedCapture(c *campaign) (*playedCapture, error) {
	if c.Jobs < 1 {
		return nil, errors.New("--jobs must be at least 1")
	}
	const ownDescriptors = 16 // for the engine's pipes and the capture
	_, free := proc.Descriptors()
	c.Jobs = max(min(c.Jobs, free-ownDescriptors), 1)
	file, err := c.harness.openCapture(c.Capture)
	if err != nil {
		return nil, err
	}
	c.result.Workload, c.result.Units = c.Capture, len(file.Paths)
	return &playedCapture{c, file}, nil
}

func (p *playedCapture) start(ctx context.Context, flags ...string) (*process, error) {
	return p.harness.serve(ctx, slices.Concat([]string{"__engine"}, p.harness.reportFlags("play"), p.file.flags, p.Flags, engineFlags(), flags)...)
}

// A request may take this many times the longest wait in a play without faults, and at least leastTimeout.
const (
	timeoutMargin = 3
	leastTimeout  = 100 * time.Millisecond
)

// baseline gives each play an engine of its own, as builds have. The second plays one
// unit at a time, which shows how long a request takes.
func (p *playedCapture) baseline(ctx context.Context) (base baseline, _ error) {
	var differences [2][]string
	sameCode := false
	for i, jobs := range []int{p.Jobs, 1} {
		engine, err := p.start(ctx)
		if err != nil {
			return base, err
		}
		played, silence := p.play(ctx, engine, 0, jobs)
		progress, err := engine.progress()
		if err := errors.Join(context.Cause(ctx), err, engine.stop()); err != nil {
			return base, err
		}
		reports, err := p.harness.takeReports("play")
		if err != nil {
			return base, err
		}
		for n, err := range played {
			if _, differs := errors.AsType[*player.Difference](err); differs {
				differences[i] = append(differences[i], fmt.Sprintf("%s: %v", p.file.name(n), err))
			} else if err != nil {
				return base, fmt.Errorf("%s cannot be played even without faults: %s: %w", p.Capture, p.file.name(n), err)
			}
		}
		p.result.ColdStart, sameCode = reports.stats.ColdStart, progress.Digest == p.file.Header.Digest
		base.requests, base.timeout = requestsOf(reports.report), max(timeoutMargin*silence, leastTimeout).Round(10*time.Millisecond)
	}
	switch first, second := differences[0], differences[1]; {
	case first == nil && second == nil:
	case slices.Equal(first, second) && !sameCode:
		return base, fmt.Errorf("the passes have changed since %s was made, and reply otherwise, so capture the build again: %s", p.Capture, someOf(first))
	case first != nil:
		base.differs = "in a play without faults, " + someOf(first)
	default:
		base.differs = "in the second of two plays without faults, " + someOf(second)
	}
	return base, nil
}

// play plays every unit once. It returns the error of each, and the longest wait for the engine.
func (p *playedCapture) play(ctx context.Context, engine *process, round uint64, jobs int) ([]error, time.Duration) {
	ctx, cancel := context.WithTimeoutCause(ctx, p.Limit, errHung)
	defer cancel()
	played, silences := make([]error, len(p.file.Paths)), make([]time.Duration, len(p.file.Paths))
	var compilers errgroup.Group
	compilers.SetLimit(jobs)
	for n := range played {
		compilers.Go(func() error {
			if silences[n], played[n] = p.playUnit(ctx, engine.socket, n, round); played[n] != nil && ctx.Err() != nil {
				played[n] = context.Cause(ctx)
			}
			return nil
		})
	}
	_ = compilers.Wait()
	return played, slices.Max(silences)
}

func (p *playedCapture) playUnit(ctx context.Context, socket string, n int, round uint64) (silence time.Duration, _ error) {
	unit, err := p.file.Unit(n)
	if err != nil {
		return 0, err
	}
	dialed, err := (&net.Dialer{}).DialContext(ctx, "unix", socket)
	if err != nil {
		return 0, err
	}
	conn := player.NewConn(dialed)
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	playing, err := player.Start(conn, unit, round)
	if err == nil {
		err = playing.Finish()
	}
	return playing.Silence, err
}

func (p *playedCapture) rounds(ctx context.Context, under conditions, more func(trial) bool) (last trial, _ error) {
	began := time.Now()
	engine, err := p.start(ctx, under.flags()...)
	if err != nil {
		return last, err
	}
	for round, goOn := uint64(0), true; goOn && ctx.Err() == nil; round++ {
		played, _ := p.play(ctx, engine, round, p.Jobs)
		t := p.judge(played)
		progress, err := engine.progress()
		if err != nil && t.Failure == "" {
			t.Failure = err.Error()
		}
		t.began, t.hits, t.memory = began, progress.Hits, engine.residentSize()
		goOn = more(t) && err == nil
	}
	if err := engine.stop(); err != nil {
		last.Failure = "the engine has failed: " + err.Error()
	}
	reports, _ := p.harness.takeReports("play") // an engine that has failed leaves none
	last.addEngine(reports.stats)
	last.Processes = engine.leaked
	return last, context.Cause(ctx)
}

// judge takes the errors of a round's units. The engine counts those that have failed.
func (p *playedCapture) judge(played []error) (t trial) {
	var differences, failures []string
	for n, err := range played {
		if err == nil {
			continue
		}
		t.units = append(t.units, p.file.Paths[n])
		if _, differs := errors.AsType[*player.Difference](err); differs {
			differences = append(differences, fmt.Sprintf("%s: %v", p.file.name(n), err))
		} else {
			failures = append(failures, fmt.Sprintf("%s: %v", p.file.name(n), err))
		}
		if errors.Is(err, errHung) {
			t.Hangs = 1
		}
	}
	t.Results, t.Difference, t.Failure = len(differences), someOf(differences), someOf(failures)
	return t
}

func (p *playedCapture) arguments() []string {
	return []string{"--jobs", fmt.Sprint(p.Jobs), "--capture", p.Capture}
}
