package campaign

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"

	"github.com/gimbal-gcc/gimbal/e2e/internal/rewriting"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

// A tally sums what the passes did in all cells, to show that a campaign tested something.
type tally struct {
	mu            sync.Mutex
	builds        int
	seen, changed map[use]int
}

type use struct {
	pass, at string
	stacked  bool
}

func (s *tally) add(t *testing.T, c cell, r report.Report) {
	if r.Functions == 0 {
		t.Error("no function reached the passes")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.builds++; s.seen == nil {
		s.seen, s.changed = map[use]int{}, map[use]int{}
	}
	for _, p := range r.Passes {
		if p.Skipped > 0 || p.Retries > 0 {
			t.Errorf("%s was retried %d times, and skipped %d functions", p.Name, p.Retries, p.Skipped)
		}
		u := use{p.Name, c.at, c.row == stacked}
		s.seen[u] += p.Functions
		s.changed[u] += p.Changed
	}
}

func (s *tally) changedBy(pass string) (functions int) {
	for u, n := range s.changed {
		if u.pass == pass {
			functions += n
		}
	}
	return functions
}

func (s *tally) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "functions changed/seen in %d builds\npass\tearly\tlate\tstacked early\tstacked late\n", s.builds)
	for _, name := range rewriting.Names() {
		row := name
		for _, inStack := range []bool{false, true} {
			for _, at := range positions() {
				u := use{name, at, inStack}
				row += fmt.Sprintf("\t%d/%d", s.changed[u], s.seen[u])
			}
		}
		_, _ = fmt.Fprintln(table, row)
	}
	_ = table.Flush()
	return text.String()
}
