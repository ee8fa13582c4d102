package trace

// The same events as OpenTelemetry's spans.

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	oteltrace "go.opentelemetry.io/otel/trace"

	"github.com/gimbal-gcc/gimbal/internal/sdk/telemetry"
)

// A run ends at most this much later for a collector that does not answer.
const flushTime = 3 * time.Second

type collector struct{ *telemetry.Provider }

func newCollector() (*collector, error) {
	provider, err := telemetry.Start("gimbal", sdktrace.WithIDGenerator(announcedIDs{}))
	if provider == nil {
		return nil, err
	}
	return &collector{provider}, nil
}

func (c *collector) stop() error {
	if c == nil {
		return nil
	}
	return c.Stop(flushTime)
}

func (c *collector) startRoot() oteltrace.Span {
	if c == nil {
		return nil
	}
	_, span := c.Start(context.Background(), "unit")
	return span
}

// A Span is the id of a span that is yet to be recorded.
type Span oteltrace.SpanID

// Announce chooses the id of one of the request's spans, and returns it with the W3C
// traceparent that lets a server put its own under it. That is empty if nothing is exported.
func (r Request) Announce() (_ Span, traceparent string) {
	if r.Unit == nil || r.Unit.root == nil {
		return Span{}, ""
	}
	id, unit := newSpanID(), r.Unit.root.SpanContext()
	return Span(id), fmt.Sprintf("00-%s-%s-%s", unit.TraceID(), id, unit.TraceFlags())
}

func (c *collector) export(batch []Event) {
	for i := range batch {
		e := &batch[i]
		if e.kind == message || e.kind == trackName {
			continue
		}
		ctx := context.WithValue(context.Background(), announcedIDs{}, e.Span)
		var span oteltrace.Span
		if unit := e.Request.Unit; unit != nil {
			ctx, span = oteltrace.ContextWithSpan(ctx, unit.root), unit.root
		}
		if e.kind != wholeUnit {
			_, span = c.Start(ctx, e.Name, oteltrace.WithTimestamp(e.Began))
		}
		span.SetAttributes(e.attributes()...)
		if e.Outcome == "failed" {
			span.SetStatus(codes.Error, strings.ToValidUTF8(e.Cause, "\uFFFD"))
		}
		span.End(oteltrace.WithTimestamp(cmp.Or(e.Ended, e.Began)))
	}
}

func (e *Event) attributes() (all []attribute.KeyValue) {
	for _, pair := range [][2]string{
		{"gimbal.request", e.Request.id()}, {"gimbal.unit", e.Request.unit()}, {"gimbal.function", e.Function}, {"gimbal.pass", e.Pass},
		{"gimbal.fault", e.Fault}, {"gimbal.outcome", e.Outcome}, {"gimbal.cause", e.Cause},
	} {
		if pair[1] != "" { // one byte that is not UTF-8 would lose the whole batch
			all = append(all, attribute.String(pair[0], strings.ToValidUTF8(pair[1], "\uFFFD")))
		}
	}
	if e.Attempt > 0 {
		all = append(all, attribute.Int("gimbal.attempt", e.Attempt))
	}
	return all
}

// announcedIDs gives a span the id in its context, if there is one. It is also the key of that.
type announcedIDs struct{}

func (announcedIDs) NewIDs(context.Context) (oteltrace.TraceID, oteltrace.SpanID) {
	high, low := newSpanID(), newSpanID()
	return oteltrace.TraceID(append(high[:], low[:]...)), newSpanID()
}

func (key announcedIDs) NewSpanID(ctx context.Context, _ oteltrace.TraceID) oteltrace.SpanID {
	announced, _ := ctx.Value(key).(Span)
	return cmp.Or(oteltrace.SpanID(announced), newSpanID())
}

func newSpanID() (id oteltrace.SpanID) {
	binary.BigEndian.PutUint64(id[:], max(rand.Uint64(), 1))
	return id
}
