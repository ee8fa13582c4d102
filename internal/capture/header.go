package capture

// The passes that a capture is for.

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/plan"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// NewHeader describes a run.
func NewHeader(settings config.Settings, p *plan.Plan, digest string) *Header {
	h := &Header{Steps: stepsOf(p), Only: settings.Narrow.Only, Digest: digest, MaxFindings: uint64(settings.MaxFindings)}
	if n := settings.Narrow.Bisect; n != nil {
		h.Bisect = new(uint64(*n))
	}
	for _, pass := range settings.Passes {
		source := &Source{Source: []byte(pass.Source), At: pass.At, Options: map[string][]byte{}, Directory: []byte(pass.Dir)}
		for name, value := range pass.Options {
			source.Options[name] = []byte(value)
		}
		h.Sources = append(h.Sources, source)
	}
	return h
}

func stepsOf(p *plan.Plan) []*Step {
	steps, forShim := make([]*Step, len(p.Steps)), p.Message()
	for i, position := range p.Positions {
		for j, step := range position.Steps {
			s := &Step{
				Name: step.Info.Name, At: position.Label, Position: uint32(i), Rewrites: step.Info.Rewrites, Asks: step.Info.Asks,
				WholeUnit: position.WholeUnit, Wants: forShim.Positions[i].Steps[j].Wants, Options: map[string][]byte{}, Inputs: map[string]uint64{},
			}
			for name, value := range step.UnitOptions {
				if contents, isInput := step.UnitInputs[name]; isInput {
					s.Inputs[name] = xxhash.Sum64(contents)
				} else {
					s.Options[name] = []byte(value)
				}
			}
			if step.Filter != nil {
				in, notIn, dir := step.Filter.Arguments()
				s.Filter = &Filter{In: []byte(in), NotIn: []byte(notIn), Directory: []byte(dir)}
			}
			steps[step.Index] = s
		}
	}
	return steps
}

// Passes returns the --pass flags of the captured run.
func (h *Header) Passes() (passes []config.Pass) {
	for _, source := range h.Sources {
		pass := config.Pass{Source: string(source.Source), At: source.At, Options: map[string]string{}, Dir: string(source.Directory)}
		for name, value := range source.Options {
			pass.Options[name] = string(value)
		}
		passes = append(passes, pass)
	}
	return passes
}

// Narrow returns its --only and --bisect.
func (h *Header) Narrow() narrow.Rule {
	rule := narrow.Rule{Only: h.Only}
	if h.Bisect != nil {
		rule.Bisect = new(int(*h.Bisect))
	}
	return rule
}

// Fit checks that the capture is for the plan's passes. It then starts their filters from
// the directory that they had, since that is where the captured sources are.
func (h *Header) Fit(p *plan.Plan) (err error) {
	steps := stepsOf(p)
	if was, is := names(h.Steps), names(steps); !slices.Equal(was, is) {
		return fmt.Errorf("the capture is for other passes: it was made with %s, not with %s", strings.Join(was, ", "), strings.Join(is, ", "))
	}
	for i, was := range h.Steps {
		if difference := was.difference(steps[i], p.Steps[i].Info); difference != "" {
			return fmt.Errorf("the capture is for other passes: %s %s", was.Name, difference)
		}
		if f := was.Filter; f != nil {
			if p.Steps[i].Filter, err = filter.New(string(f.In), string(f.NotIn), string(f.Directory)); err != nil {
				return err
			}
		}
	}
	return nil
}

func names(steps []*Step) (list []string) {
	for _, step := range steps {
		list = append(list, step.Name)
	}
	return list
}

// difference says how the step has changed, or is empty.
func (was *Step) difference(is *Step, info *wire.PassInfo) string {
	switch {
	case was.At != is.At:
		return fmt.Sprintf("ran at %s, not at %s", was.At, is.At)
	case !bytes.Equal(was.Filter.GetIn(), is.Filter.GetIn()) || !bytes.Equal(was.Filter.GetNotIn(), is.Filter.GetNotIn()):
		return fmt.Sprintf("had in=%q and not-in=%q, not %q and %q", was.Filter.GetIn(), was.Filter.GetNotIn(), is.Filter.GetIn(), is.Filter.GetNotIn())
	case was.Position != is.Position || was.Rewrites != is.Rewrites || was.Asks != is.Asks || was.WholeUnit != is.WholeUnit || was.Wants != is.Wants:
		return "has changed which functions it takes, or whether it rewrites or asks, so a compiler would send it other snapshots"
	}
	for _, name := range slices.Sorted(maps.Keys(was.Inputs)) {
		if sum, given := is.Inputs[name]; !given || sum != was.Inputs[name] {
			return "had other contents in the file of its option " + name
		}
	}
	for _, option := range info.Options {
		old, known := was.Options[option.Name]
		if !known { // the pass has gained the option since
			old = []byte(option.DefaultValue)
		}
		if value, plain := is.Options[option.Name]; plain && !bytes.Equal(old, value) {
			return fmt.Sprintf("had %s=%s, not %[1]s=%[3]s", option.Name, cmp.Or(string(old), `""`), cmp.Or(string(value), `""`))
		}
		if _, had := was.Inputs[option.Name]; !had && is.Inputs[option.Name] != 0 && (known || option.DefaultValue == "") {
			return "had no file for its option " + option.Name
		}
	}
	return ""
}
