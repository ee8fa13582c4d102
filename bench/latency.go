package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

// Latency measures the round trip as a compiler sees it, beside the floors that
// a bare socket and a bare gRPC stream set.
type Latency struct {
	Passes     []string      // the user's own, besides `identity`; with a capture, all of its passes, or none
	Capture    string        // a file whose functions are the payloads, in place of Statements
	Statements []int         // payload sizes; the first is also used for the other tables
	Clients    []int         // ascending
	Rate       int           // requests a second in the fixed-rate table; 0 leaves it out
	Duration   time.Duration // for each row
}

type latencyResult struct {
	BySize    []latencyRow `json:"by_size"`
	ByClients []latencyRow `json:"by_clients"`
	FixedRate []latencyRow `json:"fixed_rate,omitempty"`
	Hops      []hopsResult `json:"hops"`
	Capture   string       `json:"capture,omitempty"`
	Log       string       `json:"hdr_log"` // every row's histogram, in HdrHistogram's log format
}

type latencyRow struct {
	Target     string        `json:"target"`
	Statements int           `json:"statements"`
	Bytes      int           `json:"bytes"`
	Clients    int           `json:"clients"`
	Rate       int           `json:"rate,omitempty"`
	Requests   int64         `json:"requests"`
	PerSecond  float64       `json:"per_second"`
	P50        time.Duration `json:"p50_ns"`
	P90        time.Duration `json:"p90_ns"`
	P99        time.Duration `json:"p99_ns"`
	P999       time.Duration `json:"p99_9_ns"`
	Floor      time.Duration `json:"floor_p50_ns,omitempty"` // the sum of its floors' P50
	Histogram  histogram     `json:"histogram"`
	samples    *samples
}

type hopsResult struct {
	Whole latencyRow       `json:"whole"`
	Hops  []report.HopTime `json:"hops"`
}

// A row is measured in this many intervals, which alternate with those of the other
// targets, so that noise affects them all alike.
const intervalsPerRow = 4

func (b Latency) run(ctx context.Context, h *harness, into *Result) (err error) {
	if len(b.Statements) == 0 || len(b.Clients) == 0 || slices.Min(slices.Concat(b.Statements, b.Clients)) < 1 ||
		b.Rate < 0 || b.Rate > 1e6 || b.Duration < time.Millisecond {
		return errors.New("--statements and --clients take numbers from 1, --rate from 0 to 1000000, and --duration from 1ms")
	}
	began := time.Now()
	payloads, engines, err := b.choose(h)
	if err != nil {
		return err
	}
	bySize, byClients, fixedRate := b.loads(payloads)
	starts := []func(context.Context, *captureFile) (target, error){h.startSocketFloor, h.startGRPCFloor}
	for i, e := range engines {
		starts = append(starts, func(ctx context.Context, file *captureFile) (target, error) {
			return h.startEngine(ctx, e, file, fmt.Sprint("engine", i), "--clients", fmt.Sprint(slices.Max(b.Clients)))
		})
	}
	var targets []target
	for _, start := range append(starts, h.startScanFloor) {
		t, failure := start(ctx, payloads[0].capture)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, t.stop()) }()
		targets = append(targets, t)
	}

	r := &latencyResult{Capture: b.Capture}
	for _, e := range engines {
		hops, err := b.hops(ctx, h, e, bySize[0])
		if err != nil {
			return err
		}
		r.Hops = append(r.Hops, hops)
	}
	if r.BySize, err = b.table(ctx, h, targets, bySize); err != nil {
		return err
	}
	if b.Capture != "" {
		r.BySize = splitBySize(targets, r.BySize)
	}
	if r.ByClients, err = b.table(ctx, h, targets, byClients); err != nil {
		return err
	}
	if r.FixedRate, err = b.table(ctx, h, targets, fixedRate); err != nil {
		return err
	}
	into.Latency = r
	return r.addHistograms(began)
}

// choose returns what to send, and the engines to send it to.
func (b Latency) choose(h *harness) (payloads []payload, engines []engineTarget, _ error) {
	if b.Capture != "" {
		file, err := h.openCapture(b.Capture)
		if err != nil {
			return nil, nil, err
		}
		p, err := capturedPayload(file)
		return []payload{p}, b.capturedEngines(file), err
	}
	for _, statements := range b.Statements {
		p, err := newPayload(statements)
		if err != nil {
			return nil, nil, err
		}
		payloads = append(payloads, p)
	}
	identity := []string{"--pass", "identity"}
	engines = []engineTarget{{"in the engine", identity, false}, {"over gRPC", identity, true}}
	for _, pass := range b.Passes {
		engines = append(engines, engineTarget{pass, []string{"--pass", pass}, true})
	}
	return payloads, engines, nil
}

func (b Latency) loads(payloads []payload) (bySize, byClients, fixedRate []load) {
	for _, p := range payloads {
		bySize = append(bySize, load{payload: p, clients: 1})
	}
	for _, clients := range b.Clients {
		byClients = append(byClients, load{payload: bySize[0].payload, clients: clients})
		if b.Rate > 0 {
			fixedRate = append(fixedRate, load{payload: bySize[0].payload, clients: clients, rate: b.Rate})
		}
	}
	return bySize, byClients, fixedRate
}

// table has a row for each load and target. A target comes after its floors.
func (b Latency) table(ctx context.Context, h *harness, targets []target, loads []load) (rows []latencyRow, err error) {
	for _, ld := range loads {
		h.progressf("%d bytes, %d clients, rate %s", ld.payload.bytes, ld.clients, optional(ld.rate))
		measured := make([]*samples, len(targets))
		for i := range measured {
			measured[i] = newSamples()
		}
		for range intervalsPerRow {
			// Whether the kernel puts a client on its server's core depends on what ran before.
			for _, i := range rand.Perm(len(targets)) {
				t := targets[i]
				if err := ld.apply(ctx, t, b.Duration/intervalsPerRow, measured[i]); err != nil {
					return nil, fmt.Errorf("%s: %w", t.name, err)
				}
			}
		}
		rows = append(rows, rowsOf(targets, measured, ld)...)
	}
	return rows, nil
}

// rowsOf takes the samples of each target. A target without any gets no row.
func rowsOf(targets []target, measured []*samples, ld load) (rows []latencyRow) {
	medians := map[string]time.Duration{}
	for i, t := range targets {
		if measured[i] == nil {
			continue
		}
		row := measured[i].row(t.name, ld)
		medians[t.name] = row.P50
		for _, floor := range t.floors {
			row.Floor += medians[floor]
		}
		rows = append(rows, row)
	}
	return rows
}

// splitBySize takes each target's row for a whole capture, and returns rows for each power of ten in size.
func splitBySize(targets []target, whole []latencyRow) (rows []latencyRow) {
	for digits := range len(strconv.Itoa(host.MaxMessage)) + 1 {
		var measured []*samples
		trips, bytes := 0, 0
		for _, row := range whole {
			class := row.samples.bySize[digits]
			if measured = append(measured, class); class != nil {
				trips, bytes = trips+class.answered, bytes+class.bytes
			}
		}
		rows = append(rows, rowsOf(targets, measured, load{payload: payload{bytes: bytes / max(trips, 1)}, clients: 1})...)
	}
	return rows
}

func (s *samples) row(name string, ld load) latencyRow {
	at := func(p float64) time.Duration { return time.Duration(s.latency.ValueAtQuantile(p)) }
	return latencyRow{
		Target: name, Statements: ld.payload.statements, Bytes: ld.payload.bytes, Clients: ld.clients, Rate: ld.rate,
		Requests: s.latency.TotalCount(), PerSecond: float64(s.answered) / s.elapsed.Seconds(),
		P50: at(50), P90: at(90), P99: at(99), P999: at(99.9), samples: s,
	}
}

// hops uses an engine of its own, since timing each hop slows it a little. It
// also proves that each trip reaches the pass, as the replies do with a capture.
func (b Latency) hops(ctx context.Context, h *harness, e engineTarget, ld load) (hopsResult, error) {
	h.progressf("hops of %s", e.name)
	t, err := h.startEngine(ctx, e, ld.payload.capture, "hops", "--hops")
	if err != nil {
		return hopsResult{}, err
	}
	trips := newSamples()
	if err := errors.Join(ld.apply(ctx, t, b.Duration, trips), t.stop()); err != nil {
		return hopsResult{}, fmt.Errorf("%s: %w", e.name, err)
	}
	reports, err := h.takeReports("hops")
	if err == nil && ld.payload.capture == nil && reports.report.Passes[0].Functions < trips.answered {
		err = fmt.Errorf("%s: only %d of %d trips reached the pass", e.name, reports.report.Passes[0].Functions, trips.answered)
	}
	return hopsResult{Whole: trips.row(e.name, ld), Hops: reports.stats.Hops}, err
}
