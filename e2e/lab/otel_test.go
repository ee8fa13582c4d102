package lab

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	spans "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

// A collector takes OTLP on loopback.
type collector struct {
	otlp.UnimplementedTraceServiceServer
	mu    sync.Mutex
	spans map[string]*spans.Span // by id, with their service before their name
}

func (c *collector) Export(_ context.Context, request *otlp.ExportTraceServiceRequest) (*otlp.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, from := range request.ResourceSpans {
		service := ""
		for _, attribute := range from.Resource.Attributes {
			if attribute.Key == "service.name" {
				service = attribute.Value.GetStringValue()
			}
		}
		for _, scope := range from.ScopeSpans {
			for _, span := range scope.Spans {
				span.Name, c.spans[string(span.TraceId)+string(span.SpanId)] = service+":"+span.Name, span
			}
		}
	}
	return &otlp.ExportTraceServiceResponse{}, nil
}

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	request := &otlp.ExportTraceServiceRequest{}
	if r.URL.Path != "/v1/traces" || proto.Unmarshal(body, request) != nil {
		http.Error(w, "not for this collector", http.StatusBadRequest)
		return
	}
	_, _ = c.Export(r.Context(), request)
}

func startCollector(t *testing.T, protocol string) (_ *collector, env []string) {
	c := &collector{spans: map[string]*spans.Span{}}
	if protocol == "" {
		server := httptest.NewServer(c)
		t.Cleanup(server.Close)
		return c, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	otlp.RegisterTraceServiceServer(server, c)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return c, []string{"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=http://" + listener.Addr().String(), "OTEL_EXPORTER_OTLP_PROTOCOL=" + protocol}
}

// paths names each span after its ancestors.
func (c *collector) paths() (all []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, span := range c.spans {
		path := span.Name
		for len(span.GetParentSpanId()) > 0 {
			span = c.spans[string(span.TraceId)+string(span.ParentSpanId)]
			path = span.GetName() + " > " + path
		}
		all = append(all, path)
	}
	slices.Sort(all)
	return all
}

func TestSpansGoOnIntoAGoServer(t *testing.T) {
	for _, protocol := range []string{"", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			dir := project(t, map[string]string{"caf\xe9.c": source("solves")})
			c, env := startCollector(t, protocol)
			dir.Env = env
			run(dir, "--fault delay,function=solves,delay=1ms", "--pass", testenv.Self(t)).OK()
			const unit, attempt = "gimbal:unit > gimbal:", "gimbal:unit > gimbal:attempt"
			testenv.Equal(t, "spans", c.paths(), []string{
				"gimbal:start", "gimbal:unit", "gimbal:unit", attempt, attempt, attempt + " > gimbal-pass:erratic", attempt + " > gimbal-pass:erratic",
				attempt + " > gimbal-pass:erratic > gimbal-pass:solve",
				unit + "delay", unit + "fault", unit + "queue", unit + "reply", unit + "verify", unit + "verify", "gimbal:up",
			})
		})
	}
}

func TestTheStandardVariablesTurnSpansOff(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("solves")})
	c, env := startCollector(t, "")
	for _, off := range []string{"OTEL_SDK_DISABLED=true", "OTEL_TRACES_EXPORTER=none", "OTEL_TRACES_SAMPLER=parentbased_always_off"} {
		dir.Env = append(env, off)
		run(dir, "", "--pass", testenv.Self(t)).OK().Quiet()
		testenv.Equal(t, off, c.paths(), nil)
	}
}

func TestACollectorThatFailsCostsOnlyAWarning(t *testing.T) {
	dir := project(t, map[string]string{"a.c": source("f")})
	_, env := startCollector(t, "")
	ended := make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-ended }))
	defer silent.Close()
	defer close(ended)
	for warning, env := range map[string][]string{
		"5 of 5 spans have not reached the OpenTelemetry collector: traces export: ":    {env[0] + "/elsewhere"},
		"5 of 5 spans have not reached the OpenTelemetry collector: it is down, or too": {"OTEL_EXPORTER_OTLP_ENDPOINT=" + silent.URL},
		`must be http/protobuf or grpc, not "pigeon"`:                                   {env[0], "OTEL_EXPORTER_OTLP_PROTOCOL=pigeon"},
	} {
		dir.Env = env
		run(dir, "--pass stats").OK().Says(warning)
		testenv.Equal(t, "complete", dir.Report().Complete, true)
	}
}
