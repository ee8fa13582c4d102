// Package telemetry exports spans through OpenTelemetry, from the engine and from
// a pass server alike, as the standard OTEL_* variables say.
package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// A build makes spans in bursts, and a server may be killed at any time, so these
// differ from OpenTelemetry's defaults.
const (
	queuedSpans = 1 << 16
	batchSpans  = 4096
	batchTime   = 200 * time.Millisecond
)

// A Provider makes spans, and sends them to the collector without making anyone wait.
type Provider struct {
	trace.Tracer
	provider *sdktrace.TracerProvider
	counts   *counts
}

// setting returns a variable of the OTLP exporter, preferring the one for traces alone.
func setting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// Start returns nil unless the environment names a collector.
func Start(service string, options ...sdktrace.TracerProviderOption) (_ *Provider, err error) {
	if setting("ENDPOINT") == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") ||
		!strings.Contains(cmp.Or(os.Getenv("OTEL_TRACES_EXPORTER"), "otlp"), "otlp") {
		return nil, nil
	}
	ctx, sent := context.Background(), &counts{}
	switch protocol := cmp.Or(setting("PROTOCOL"), "http/protobuf"); protocol {
	case "http/protobuf", "http/json": // a collector takes both at one address
		sent.SpanExporter, err = otlptracehttp.New(ctx)
	case "grpc":
		sent.SpanExporter, err = otlptracegrpc.New(ctx)
	default:
		err = fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or grpc, not %q", protocol)
	}
	if err != nil {
		return nil, err
	}
	about, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", service)),
		resource.WithProcessPID(), resource.WithTelemetrySDK(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	batches := sdktrace.NewBatchSpanProcessor(sent,
		sdktrace.WithMaxQueueSize(queuedSpans), sdktrace.WithMaxExportBatchSize(batchSpans), sdktrace.WithBatchTimeout(batchTime))
	provider := sdktrace.NewTracerProvider(append(options, sdktrace.WithResource(about), sdktrace.WithSpanProcessor(counting{batches, sent}))...)
	return &Provider{provider.Tracer("gimbal"), provider, sent}, nil
}

// Continue starts a span under another process's, unless there is no provider or no parent.
func (p *Provider) Continue(ctx context.Context, traceparent, name string) (_ context.Context, end func()) {
	if p == nil || traceparent == "" {
		return ctx, func() {}
	}
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent})
	ctx, span := p.Start(ctx, name, trace.WithSpanKind(trace.SpanKindServer))
	return ctx, func() { span.End() }
}

// Stop sends what is left, for so long at most. An error says how many spans were lost.
func (p *Provider) Stop(limit time.Duration) error {
	if p == nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), limit, errors.New("it is down, or too slow"))
	defer cancel()
	_ = p.provider.Shutdown(ctx) // what matters of that shows in the counts
	made, lost := p.counts.made.Load(), p.counts.made.Load()-p.counts.sent.Load()
	if lost == 0 {
		return nil
	}
	cause := cmp.Or(context.Cause(ctx), errors.New("it is too slow"))
	if refusal := p.counts.refusal.Load(); refusal != nil {
		cause = *refusal
	}
	return fmt.Errorf("%d of %d spans have not reached the OpenTelemetry collector: %w", lost, made, cause)
}

// counts is an exporter that keeps its first error, which OpenTelemetry would print amid the build's output.
type counts struct {
	sdktrace.SpanExporter
	made, sent atomic.Int64
	refusal    atomic.Pointer[error]
}

func (c *counts) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if err := c.SpanExporter.ExportSpans(ctx, spans); err != nil {
		c.refusal.CompareAndSwap(nil, &err)
	} else {
		c.sent.Add(int64(len(spans)))
	}
	return nil
}

// counting counts the spans that go into a queue which drops them when it is full.
type counting struct {
	sdktrace.SpanProcessor
	counts *counts
}

func (c counting) OnEnd(span sdktrace.ReadOnlySpan) {
	if span.SpanContext().IsSampled() {
		c.counts.made.Add(1)
	}
	c.SpanProcessor.OnEnd(span)
}
