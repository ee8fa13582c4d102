package actors

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gimbal-gcc/gimbal/internal/cache/checksum"
	"github.com/gimbal-gcc/gimbal/internal/config/pinconfig"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// A PinPass is one PIN server of a run. Each unit gets a process of its own.
type PinPass struct {
	Step    *plan.Step
	Follows int // how many of the plan's positions the user named earlier
	Config  *pinconfig.Config
	Args    map[string]string
	Dialect pin.Dialect
	Files   []*checksum.File // that must not change during the run

	short  atomic.Bool // it has asked for two arguments
	linked atomic.Bool // it has run in an LTO link

	mu   sync.Mutex
	gaps map[string]*pinGap // by the hook's label
}

// A pinGap is what a hook has not seen.
type pinGap struct {
	functions int
	example   string
	units     int // that left it to the link
}

func (p *PinPass) name() string { return p.Step.Info.Name }

func (g *pinGap) add(missed *link.PinMissed) {
	if g.functions == 0 || missed.Example < g.example {
		g.example = missed.Example
	}
	g.functions += int(missed.Functions)
}

func (p *PinPass) warnings(gaps map[string]*pinGap) []string {
	var warnings []string
	for _, label := range slices.Sorted(maps.Keys(gaps)) {
		gap := gaps[label]
		if gap.functions > 0 {
			warnings = append(warnings, fmt.Sprintf("%s did not run on %s, such as '%s': GCC compiled them without reaching %s",
				p.name(), report.Plural(gap.functions, "function"), gap.example, label))
		}
		if gap.units > 0 && !p.linked.Load() {
			warnings = append(warnings, fmt.Sprintf("%s did not run on %s: with -flto, %s comes at link time, and it has seen no such link",
				p.name(), report.Plural(gap.units, "unit"), label))
		}
	}
	return warnings
}

// noteGap adds to the run's sums. An engine that outlives builds has none, so
// then it returns the warnings for the compiler to give.
func (p *PinPass) noteGap(resident bool, label string, add func(*pinGap)) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.gaps == nil || resident {
		p.gaps = map[string]*pinGap{}
	}
	if p.gaps[label] == nil {
		p.gaps[label] = &pinGap{}
	}
	if add(p.gaps[label]); resident {
		return p.warnings(p.gaps)
	}
	return nil
}

// PinWarnings says which hooks of PIN servers have not run where the user would expect them to.
func (c *Crew) PinWarnings() []string {
	var warnings []string
	for _, pass := range c.Pins {
		pass.mu.Lock()
		if c.Residence == nil {
			warnings = append(warnings, pass.warnings(pass.gaps)...)
		}
		pass.mu.Unlock()
	}
	return warnings
}
