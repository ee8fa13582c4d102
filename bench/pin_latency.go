package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// PINLatency measures how long a compiler waits for a PIN server: for a unit,
// and for each function in it. A PIN client is part of GCC, so this runs GCC.
type PINLatency struct {
	PIN
	Statements []int         // sizes of function
	Duration   time.Duration // at least, for each size
}

type pinLatencyRow struct {
	Client      string        `json:"client"`
	Functions   int           `json:"functions"`
	Statements  int           `json:"statements"`
	Compiles    int           `json:"compiles"`
	Marks       int           `json:"marks,omitempty"`
	P50         time.Duration `json:"added_p50_ns"`
	P90         time.Duration `json:"added_p90_ns"`
	PerFunction time.Duration `json:"per_function_ns,omitempty"`
}

const (
	leastCompiles = 3
	// A unit has about this many statements, so that its functions stand out from its fixed cost.
	unitStatements = 1000
)

func (b PINLatency) run(ctx context.Context, h *harness, into *Result) (err error) {
	if len(b.Statements) == 0 || slices.Min(b.Statements) < 1 {
		return errors.New("--statements takes numbers from 1")
	}
	clients, err := b.clients(ctx, h)
	if err != nil {
		return err
	}
	defer func() {
		_, stopErr := clients[0].stopEngine(&usage{})
		err = errors.Join(err, stopErr)
	}()
	least, err := b.rows(ctx, h, clients, 1, 1)
	if err != nil {
		return err
	}
	into.PINLatency = least
	for _, statements := range b.Statements {
		rows, err := b.rows(ctx, h, clients, max(1, unitStatements/statements), statements)
		if err != nil {
			return err
		}
		for i := range rows {
			rows[i].PerFunction = max(0, rows[i].P50-least[i].P50) / time.Duration(rows[i].Functions)
		}
		into.PINLatency = append(into.PINLatency, rows...)
	}
	return nil
}

// rows compiles one unit again and again: plainly, then with each client.
func (b PINLatency) rows(ctx context.Context, h *harness, clients []pinClient, functions, statements int) ([]pinLatencyRow, error) {
	h.progressf("%d functions of %d statements", functions, statements)
	var source strings.Builder
	for i := range functions {
		fmt.Fprintf(&source, "unsigned f%d(unsigned x, unsigned y) {\n%s\treturn x ^ %[1]d;\n}\n", i, strings.Repeat(workload.TenStatements, statements/10))
	}
	if err := os.WriteFile(h.path("unit.c"), []byte(source.String()), 0o644); err != nil {
		return nil, err
	}
	compile := workload.Build{Dir: h.dir, Command: []string{h.CC, "-O2", "-S", "unit.c"}, Marker: b.Marker}
	rows, added := make([]pinLatencyRow, len(clients)), make([][]time.Duration, len(clients))
	// Round 0 warms up, and starts the engine.
	for round, began := 0, time.Now(); round <= leastCompiles || time.Since(began) < b.Duration; round++ {
		plain, err := measure(ctx, compile, nil)
		if err != nil {
			return nil, err
		}
		for i, client := range clients {
			used, err := measure(ctx, compile, client.env)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", client.name, err)
			}
			if round > 0 {
				added[i] = append(added[i], used.Wall-plain.Wall)
				rows[i] = pinLatencyRow{Client: client.name, Functions: functions, Statements: statements, Compiles: round, Marks: rows[i].Marks + used.Marks}
			}
		}
	}
	for i := range rows {
		rows[i].P50, rows[i].P90 = percentile(added[i], 50), percentile(added[i], 90)
	}
	return rows, nil
}

func pinLatencySection(rows []pinLatencyRow) section {
	s := section{
		Title:  "Waiting for a PIN server",
		Note:   "What a client adds to one `gcc -O2 -S`. The first unit shows the fixed cost, which the cost of a function leaves out.",
		Header: []string{"client", "functions", "statements", "compiles", "--pin-says count", "p50", "p90", "to original", "each function"},
	}
	p := plot{Title: "p50", X: "statements in a function", Y: "milliseconds", LogX: true}
	for i, row := range rows {
		var original time.Duration
		if next := rows[min(i+1, len(rows)-1)]; next.Client == pinOriginal && row.Client != pinOriginal {
			original = next.P50
		}
		s.add(row.Client, row.Functions, row.Statements, row.Compiles, optional(row.Marks), row.P50, row.P90, times(row.P50, original), row.PerFunction)
		p.add(row.Client, float64(row.Statements), max(0, row.P50.Seconds()*1e3))
	}
	s.Plots = []plot{p}
	return s
}
