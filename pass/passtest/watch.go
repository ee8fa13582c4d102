package passtest

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A watcher records each function before, in and after the pass under test.
type watcher struct {
	pass *pass.Pass

	mu       sync.Mutex
	seen     map[funcKey]*funcRecord
	gathered *wire.GatherReply
}

type funcKey struct {
	source, symbol string
	pos            ir.Pos
}

type funcRecord struct {
	Func
	findings []found
}

func newWatcher(p *pass.Pass) *watcher { return &watcher{pass: p, seen: map[funcKey]*funcRecord{}} }

func (w *watcher) note(fn *ir.Func, change func(*funcRecord)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	id := funcKey{fn.Unit().Source(), fn.Symbol(), fn.Pos()}
	if w.seen[id] == nil {
		w.seen[id] = &funcRecord{}
	}
	change(w.seen[id])
}

func (w *watcher) passes() []host.Pass {
	observer := func(name string, record func(*funcRecord, *ir.Func)) host.Pass {
		return (&pass.Pass{Name: name, At: w.pass.At, Run: func(_ *pass.Context, fn *ir.Func) error {
			w.note(fn, func(s *funcRecord) { record(s, fn) })
			return nil
		}}).Host()
	}
	return []host.Pass{
		observer("passtest-before", func(s *funcRecord, fn *ir.Func) { s.Before = fn }),
		{Info: w.pass.Host().Info, Run: w.run, RunModule: w.runUnit, Gather: w.gather},
		observer("passtest-after", func(s *funcRecord, fn *ir.Func) { s.After = fn }),
	}
}

func (w *watcher) run(ctx context.Context, fn *ir.Func, call host.Call, reply *wire.Reply) error {
	if err := w.pass.Host().Run(ctx, fn, call, reply); err != nil {
		return err
	}
	w.note(fn, func(s *funcRecord) { s.Changed = reply.Patch.SizeVT() > 0 })
	return w.noteFindings(fn, call, reply)
}

func (w *watcher) runUnit(ctx context.Context, m *ir.Module, call host.Call, reply *wire.Reply) error {
	funcs := m.Funcs()
	if err := w.pass.Host().RunModule(ctx, m, call, reply); err != nil {
		return err
	}
	for _, n := range reply.ModulePatch.Touched(len(funcs)) {
		w.note(funcs[n-1], func(s *funcRecord) { s.Changed = true })
	}
	return w.noteFindings(funcs[0], call, reply)
}

// noteFindings stores a reply's findings under one function, so that a retry replaces them.
func (w *watcher) noteFindings(fn *ir.Func, call host.Call, reply *wire.Reply) error {
	positions, err := host.LocateAll(fn.Unit(), call.Function, reply.Findings)
	if err != nil {
		return err
	}
	findings := make([]found, len(positions))
	for i, f := range reply.Findings {
		findings[i] = found{positions[i], f.Severity, f.Message, f.Details}
	}
	w.note(fn, func(s *funcRecord) { s.findings = findings })
	return nil
}

func (w *watcher) results() (funcs []Func, findings []found) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range slices.SortedFunc(maps.Keys(w.seen), func(a, b funcKey) int {
		return cmp.Or(comparePos(a.pos, b.pos), cmp.Compare(a.symbol, b.symbol), cmp.Compare(a.source, b.source))
	}) {
		funcs, findings = append(funcs, w.seen[id].Func), append(findings, w.seen[id].findings...)
	}
	return funcs, findings
}

func comparePos(a, b ir.Pos) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
