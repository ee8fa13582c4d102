// Package dump records the functions of a build as passes see them, and prints them.
package dump

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Dump collects functions as workers process them, and prints them in an order
// that does not depend on timing.
type Dump struct {
	format string
	only   narrow.Rule

	mu        sync.Mutex
	functions map[identity]*function
}

type identity struct {
	unit   *ir.Unit // one source may be compiled twice
	symbol string
}

type function struct {
	name, symbol string
	source       string // its unit's
	pos          ir.Pos
	path         string // of pos.File, absolute
	stages       []stage
}

// A stage is a function at one point of the pipeline.
type stage struct {
	label string
	after bool
	text  string
	body  body // left out of the text format
}

func writers() map[string]func(io.Writer, []*function) error {
	return map[string]func(io.Writer, []*function) error{"text": writeText, "json": writeJSON, "dot": writeDOT, "html": writeHTML}
}

// New returns an empty dump of the functions that match a glob of only, or of all.
func New(format string, only []string) (*Dump, error) {
	if writers()[format] == nil {
		return nil, fmt.Errorf("a format is text, json, dot or html, not %q%s", format, suggest.Hint(format, slices.Sorted(maps.Keys(writers()))))
	}
	return &Dump{format: format, only: narrow.Rule{Only: only}, functions: map[identity]*function{}}, nil
}

// ShowsStages reports whether the format has room for more than one stage.
func (d *Dump) ShowsStages() bool { return d.format == "html" }

// Observer returns a pass that records a stage under a label. after says that
// any change since the last stage is the work of a pass, and not of GCC.
func (d *Dump) Observer(label string, after bool) host.Pass {
	// GCC waits for a pass that declares Asks, so a function's stages arrive in GCC's order.
	return host.Pass{
		Info: &wire.PassInfo{Name: "dump", Asks: d.ShowsStages()},
		Run: func(_ context.Context, fn *ir.Func, _ host.Call, _ *wire.Reply) error {
			d.add(stage{label: label, after: after}, fn)
			return nil
		},
	}
}

func (d *Dump) add(now stage, fn *ir.Func) {
	unit := fn.Unit()
	if !d.only.Includes(narrow.Function{Name: fn.Name(), Symbol: fn.Symbol(), Source: unit.Source()}) {
		return
	}
	now.text = fn.String()
	if d.format != "text" {
		now.body = bodyOf(fn)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	id := identity{unit, fn.Symbol()}
	if d.functions[id] == nil {
		d.functions[id] = &function{name: fn.Name(), symbol: fn.Symbol(), source: unit.Source(), pos: fn.Pos(), path: object.From(unit.Dir(), fn.Pos().File)}
	}
	d.functions[id].stages = append(d.functions[id].stages, now)
}

// Write prints all that has been recorded.
func (d *Dump) Write(w io.Writer) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return writers()[d.format](w, slices.SortedFunc(maps.Values(d.functions), func(a, b *function) int {
		return cmp.Or(cmp.Compare(a.pos.File, b.pos.File), cmp.Compare(a.pos.Line, b.pos.Line), cmp.Compare(a.pos.Column, b.pos.Column),
			cmp.Compare(a.symbol, b.symbol), cmp.Compare(a.source, b.source),
			slices.CompareFunc(a.stages, b.stages, func(a, b stage) int { return cmp.Compare(a.text, b.text) }))
	}))
}

func writeText(w io.Writer, functions []*function) error {
	for i, f := range functions {
		if _, err := io.WriteString(w, strings.Repeat("\n", min(i, 1))+f.stages[0].text); err != nil {
			return err
		}
	}
	return nil
}
