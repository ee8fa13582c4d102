// Package report sums up a run: for people, and as JSON for scripts.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/gimbal-gcc/gimbal/internal/outfile"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
)

const formatVersion = 1

// A Report is what --report writes. Its keys are promised for good.
type Report struct {
	Version     int     `json:"version"`
	Units       int     `json:"units"`
	FailedUnits int     `json:"failed_units"`
	Functions   int     `json:"functions"`
	Restarts    int     `json:"restarts"`
	Faults      int     `json:"faults"`
	Seed        *uint64 `json:"seed,omitempty"` // if faults were asked for
	Passes      []Pass  `json:"passes"`

	Bisect *narrow.Bisection `json:"bisect,omitempty"`
	// An engine that outlives builds has no account.
	*Account
}

// A Pass is the sums of one use of a pass.
type Pass struct {
	Name      string           `json:"name"`
	At        string           `json:"at"`
	Functions int              `json:"functions"`
	Changed   int              `json:"changed"`
	Findings  int              `json:"findings"`
	Retries   int              `json:"retries"`
	Skipped   int              `json:"skipped"`
	Excluded  int              `json:"excluded"` // on purpose, by --only, --bisect, in= or not-in=
	Counters  map[string]int64 `json:"counters"`

	// These are not among Findings.
	Suppressed      int `json:"suppressed"`
	Baselined       int `json:"baselined"`
	InSystemHeaders int `json:"in_system_headers"`

	WholeBuild *WholeBuild `json:"whole_build,omitempty"` // if the pass has that step
}

// Count adds to one of the pass's counters.
func (p *Pass) Count(name string, add int64) {
	if p.Counters == nil {
		p.Counters = map[string]int64{}
	}
	p.Counters[name] += add
}

// CountFinding counts one that has been judged.
func (p *Pass) CountFinding(f *finding.Finding) {
	switch f.State {
	case finding.Active:
		p.Findings++
	case finding.Suppressed:
		p.Suppressed++
	case finding.Baselined:
		p.Baselined++
	case finding.InSystemHeader:
		p.InSystemHeaders++
	}
}

func (p *Pass) add(more *Pass) {
	p.Functions += more.Functions
	p.Changed += more.Changed
	p.Findings += more.Findings
	p.Suppressed += more.Suppressed
	p.Baselined += more.Baselined
	p.InSystemHeaders += more.InSystemHeaders
	p.Retries += more.Retries
	p.Skipped += more.Skipped
	p.Excluded += more.Excluded
	for name, add := range more.Counters {
		p.Count(name, add)
	}
}

// PrintCounters prints a table for each pass that has counted something.
func (r *Report) PrintCounters(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, pass := range r.Passes {
		if len(pass.Counters) > 0 {
			_, _ = fmt.Fprintf(table, "gimbal: %s, over %s:\n", pass.Name, Plural(r.Units, "unit"))
		}
		for _, name := range slices.Sorted(maps.Keys(pass.Counters)) {
			text := name
			if quoted := strconv.Quote(name); slices.ContainsFunc([]rune(name), func(r rune) bool { return !strconv.IsPrint(r) }) {
				text = quoted
			}
			_, _ = fmt.Fprintf(table, "%d\t  %s\n", pass.Counters[name], text)
		}
	}
	return table.Flush()
}

// Plural is "1 unit" or "2 units".
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// WriteJSON stores a Report or Stats.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return outfile.Write(path, append(data, '\n'))
}
