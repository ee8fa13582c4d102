package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/report"
)

// Latency measures the round trip as a compiler sees it, beside the floors that
// a bare socket and a bare gRPC stream set.
type Latency struct {
	Passes     []string      // the user's own, besides `identity`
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
	bySize, byClients, fixedRate, err := b.loads()
	if err != nil {
		return err
	}
	engines := []engineTarget{{"in the engine", "identity", false}, {"over gRPC", "identity", true}}
	for _, pass := range b.Passes {
		engines = append(engines, engineTarget{pass, pass, true})
	}
	starts := []func(context.Context) (target, error){h.startSocketFloor, h.startGRPCFloor}
	for i, e := range engines {
		starts = append(starts, func(ctx context.Context) (target, error) { return h.startEngine(ctx, e, fmt.Sprint("engine", i)) })
	}
	var targets []target
	for _, start := range starts {
		t, failure := start(ctx)
		if failure != nil {
			return failure
		}
		defer func() { err = errors.Join(err, t.stop()) }()
		targets = append(targets, t)
	}

	r := &latencyResult{}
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
	if r.ByClients, err = b.table(ctx, h, targets, byClients); err != nil {
		return err
	}
	r.FixedRate, err = b.table(ctx, h, targets, fixedRate)
	into.Latency = r
	return err
}

func (b Latency) loads() (bySize, byClients, fixedRate []load, err error) {
	for _, statements := range b.Statements {
		p, err := newPayload(statements)
		if err != nil {
			return nil, nil, nil, err
		}
		bySize = append(bySize, load{payload: p, clients: 1})
	}
	for _, clients := range b.Clients {
		byClients = append(byClients, load{payload: bySize[0].payload, clients: clients})
		if b.Rate > 0 {
			fixedRate = append(fixedRate, load{payload: bySize[0].payload, clients: clients, rate: b.Rate})
		}
	}
	return bySize, byClients, fixedRate, nil
}

// table has a row for each load and target. Floors come first among targets.
func (b Latency) table(ctx context.Context, h *harness, targets []target, loads []load) (rows []latencyRow, err error) {
	for _, ld := range loads {
		h.progressf("%d statements, %d clients, rate %s", ld.payload.statements, ld.clients, optional(ld.rate))
		measured := make([]*samples, len(targets))
		for i := range measured {
			measured[i] = newSamples()
		}
		for range intervalsPerRow {
			for i, t := range targets {
				if err := ld.apply(ctx, t, b.Duration/intervalsPerRow, measured[i]); err != nil {
					return nil, fmt.Errorf("%s: %w", t.name, err)
				}
			}
		}
		medians := map[string]time.Duration{}
		for i, t := range targets {
			row := measured[i].row(t.name, ld)
			medians[t.name] = row.P50
			for _, floor := range t.floors {
				row.Floor += medians[floor]
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (s *samples) row(name string, ld load) latencyRow {
	at := func(p float64) time.Duration { return time.Duration(s.latency.ValueAtQuantile(p)) }
	return latencyRow{
		Target: name, Statements: ld.payload.statements, Bytes: len(ld.payload.body), Clients: ld.clients, Rate: ld.rate,
		Requests: s.latency.TotalCount(), PerSecond: float64(s.answered) / s.elapsed.Seconds(),
		P50: at(50), P90: at(90), P99: at(99), P999: at(99.9),
	}
}

// hops uses an engine of its own, since timing each hop slows it a little. It
// also proves that each trip reaches the pass.
func (b Latency) hops(ctx context.Context, h *harness, e engineTarget, ld load) (hopsResult, error) {
	h.progressf("hops of %s", e.name)
	t, err := h.startEngine(ctx, e, "hops", "--hops")
	if err != nil {
		return hopsResult{}, err
	}
	trips := newSamples()
	if err := errors.Join(ld.apply(ctx, t, b.Duration, trips), t.stop()); err != nil {
		return hopsResult{}, fmt.Errorf("%s: %w", e.name, err)
	}
	reports, err := h.takeReports("hops")
	if err == nil && reports.report.Passes[0].Functions < trips.answered {
		err = fmt.Errorf("%s: only %d of %d trips reached the pass", e.name, reports.report.Passes[0].Functions, trips.answered)
	}
	return hopsResult{Whole: trips.row(e.name, ld), Hops: reports.stats.Hops}, err
}
