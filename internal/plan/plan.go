// Package plan says which pass runs where in GCC's pipeline.
package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Plan is a run's passes. Apart from the steps' memos, it does not change once the build has started.
type Plan struct {
	Steps     []*Step // in the user's order
	Positions []*Position
	Narrowed  bool // --only or --bisect is given; set it before adding steps
}

// A Position is a point in GCC's pipeline, with the steps that run there.
type Position struct {
	Label string
	Steps []*Step
	point point
	// WholeUnit says that its steps take a unit at a time. They share no position
	// with the other kind, so "early" can come several times.
	WholeUnit bool
}

type point struct {
	anchor   string
	instance uint32
	before   bool
	closed   bool // to later steps
}

// A Step is one use of a pass.
type Step struct {
	Index   int // in Plan.Steps
	Info    *wire.PassInfo
	Options map[string]string // checked, with defaults filled in
	Inputs  map[string][]byte // the contents of the files that INPUT options name
	Filter  *filter.Filter    // nil without in= and not-in=

	// UnitOptions and UnitInputs are those that requests on functions and units carry.
	UnitOptions map[string]string
	UnitInputs  map[string][]byte
	Memo        host.Memo // of UnitInputs, for a pass in the engine
	wants       uint64
}

// Wants reports whether the step is to see the function.
func (s *Step) Wants(snapshot *link.Snapshot) bool {
	return s.wants == 0 || s.wants&snapshot.Ops != 0
}

// Blocks reports whether the compiler has to wait for the step.
func (s *Step) Blocks() bool { return s.Info.Rewrites || s.Info.Asks }

// Blocks reports whether the compiler has to wait for a step from first on.
func (p *Position) Blocks(snapshot *link.Snapshot, first int) bool {
	return slices.ContainsFunc(p.Steps[first:], func(s *Step) bool { return s.Blocks() && s.Wants(snapshot) })
}

// Filters reports whether a step has in= or not-in=.
func (p *Plan) Filters() bool {
	return slices.ContainsFunc(p.Steps, func(step *Step) bool { return step.Filter != nil })
}

// HasRuntimes reports whether a step brings C source along.
func (p *Plan) HasRuntimes() bool {
	return slices.ContainsFunc(p.Steps, func(step *Step) bool { return step.Info.Runtime != "" })
}

// OnlyEarly reports whether every step runs at "early".
func (p *Plan) OnlyEarly() bool {
	return !slices.ContainsFunc(p.Positions, func(position *Position) bool { return position.point != point{} })
}

// Add appends a step at the position named by label, and fills in the fields that follow from its others.
func (p *Plan) Add(step *Step, label string) error {
	at, err := parsePoint(label)
	if err != nil {
		return err
	}
	info := step.Info
	step.Index, step.UnitOptions, step.UnitInputs = len(p.Steps), host.ForUnits(info, step.Options), host.ForUnits(info, step.Inputs)
	for _, op := range info.Wants {
		if _, known := wire.Op_name[int32(op)]; !known {
			return fmt.Errorf("it wants functions with the unknown operation %d", op)
		}
		step.wants |= 1 << op
	}
	if info.WholeUnit && at != (point{}) {
		return fmt.Errorf("it takes a whole unit, so it runs only at early, not at %s", label)
	}
	p.Steps = append(p.Steps, step)
	var last *Position
	for _, position := range p.Positions {
		if position.point == at {
			last = position
		}
	}
	if last == nil || last.WholeUnit != info.WholeUnit || info.WholeUnit && !p.excludesAlike(last.Steps[0], step) {
		last = &Position{Label: label, point: at, WholeUnit: info.WholeUnit}
		p.Positions = append(p.Positions, last)
	}
	last.Steps = append(last.Steps, step)
	return nil
}

// excludesAlike reports whether the same functions are kept from two steps. Only then can
// they share a whole unit's snapshot, which lists those.
func (p *Plan) excludesAlike(a, b *Step) bool {
	return a.Filter == b.Filter && (!p.Narrowed || a.Info.Rewrites == b.Info.Rewrites)
}

func parsePoint(label string) (point, error) {
	switch label {
	case "early":
		return point{}, nil
	case "late":
		return point{anchor: "optimized", instance: 1, before: true}, nil
	}
	match := regexp.MustCompile(`^(before|after):([^#:]+)(?:#([1-9][0-9]{0,3}))?$`).FindStringSubmatch(label)
	if match == nil {
		hint := ""
		if !strings.Contains(label, ":") {
			hint = suggest.Hint(label, []string{"early", "late"})
		}
		return point{}, fmt.Errorf("a position is early, late, before:NAME[#n] or after:NAME[#n], not %q%s", label, hint)
	}
	instance, _ := strconv.Atoi(match[3])
	return point{anchor: match[2], instance: uint32(max(instance, 1)), before: match[1] == "before"}, nil
}

// Message is the plan as the shim reads it.
func (p *Plan) Message() *link.Plan {
	message := &link.Plan{}
	for _, position := range p.Positions {
		at := position.point
		out := &link.Position{Label: position.Label, Anchor: at.anchor, Instance: at.instance, Before: at.before, WholeUnit: position.WholeUnit}
		for _, s := range position.Steps {
			step := &link.Step{Name: s.Info.Name, Rewrites: s.Info.Rewrites, Asks: s.Info.Asks}
			if s.Filter == nil { // only a function's body tells its file, and so how to count it
				step.Wants = s.wants
			}
			out.Steps = append(out.Steps, step)
		}
		message.Positions = append(message.Positions, out)
	}
	return message
}
