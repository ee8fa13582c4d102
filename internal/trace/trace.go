// Package trace records what an engine does, as spans and instants on tracks. It
// writes them as Chrome trace JSON, and exports them through OpenTelemetry.
//
// While both are off the Tracer is nil, as are all its tracks, and their methods do nothing.
package trace

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Events go to the writer in batches, since waking it costs more than an event does.
	batchSize = 512
	batchTime = 200 * time.Millisecond
	// With so many batches unwritten, the engine waits for the disk rather than lose events.
	backlog = 16
)

// A Tracer takes events from any goroutine. One goroutine of its own writes them.
type Tracer struct {
	file          *chromeFile // nil without --trace
	collector     *collector  // nil without OpenTelemetry
	misconfigured error       // why there is no collector, though one is named
	tracks        atomic.Int32

	mu      sync.Mutex
	batch   []Event
	timer   *time.Timer // hands over a batch that is not full
	stopped bool
	batches chan []Event
	spare   chan []Event
	written chan struct{}
}

// Start returns a tracer that writes to path, if that is given, and exports to the
// collector that the environment names, if any. With neither it returns nil.
func Start(ctx context.Context, path string) (_ *Tracer, err error) {
	t := &Tracer{batches: make(chan []Event, backlog), spare: make(chan []Event, 2), written: make(chan struct{})}
	// The variables may be meant for the build's other tools, so they must not stop it.
	if t.collector, t.misconfigured = newCollector(); t.misconfigured == nil && t.collector == nil && path == "" {
		return nil, nil
	}
	if path != "" {
		if t.file, err = createChromeFile(ctx, path); err != nil {
			return nil, errors.Join(fmt.Errorf("cannot write the trace: %w", err), t.collector.stop())
		}
	}
	t.timer = time.AfterFunc(batchTime, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.handOver()
	})
	go t.write()
	return t, nil
}

// Stop writes the last events. An error is the file's; a warning is about the collector.
// Unless keep is set, an earlier file stays in place.
func (t *Tracer) Stop(keep bool) (warning, err error) {
	if t == nil {
		return nil, nil
	}
	t.mu.Lock()
	t.handOver()
	t.stopped = true
	t.timer.Stop()
	close(t.batches)
	t.mu.Unlock()
	<-t.written
	if t.file != nil {
		if err = t.file.close(keep); err != nil {
			err = fmt.Errorf("cannot write the trace: %w", err)
		}
	}
	if t.misconfigured != nil {
		return fmt.Errorf("no span went to OpenTelemetry: %w", t.misconfigured), err
	}
	return t.collector.stop(), err
}

func (t *Tracer) add(event *Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.stopped {
		return
	}
	if len(t.batch) == 0 {
		t.timer.Reset(batchTime)
	}
	if t.batch = append(t.batch, *event); len(t.batch) == batchSize {
		t.handOver()
	}
}

func (t *Tracer) handOver() {
	if len(t.batch) == 0 {
		return
	}
	t.batches <- t.batch
	select {
	case t.batch = <-t.spare:
	default:
		t.batch = make([]Event, 0, batchSize)
	}
}

func (t *Tracer) write() {
	defer close(t.written)
	for batch := range t.batches {
		if t.file != nil {
			t.file.write(batch)
		}
		if t.collector != nil {
			t.collector.export(batch)
		}
		clear(batch)
		select {
		case t.spare <- batch[:0]:
		default:
		}
	}
}
