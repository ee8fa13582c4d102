package analysis

// This file makes findings, with their paths.

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

const maxTrace = 48 // the steps in a path

// The counters of what a walk has given up. Each counts functions.
const (
	mergedPaths    = "cut short: too many paths"
	forgotValues   = "cut short: too many values"
	manyRounds     = "cut short: too many rounds of recursion"
	manyConditions = "cut short: too many conditional calls"
	manyTurns      = "cut short: too many turns of a loop"
	manyTargets    = "cut short: too many definitions of a callee"
)

func (w *walker) giveUp(counter string) { w.summary.counts[counter] = 1 }

// A trace is an immutable list of steps: one, or two traces that are joined.
type trace struct {
	first, rest *trace
	length      int

	in      *function
	at      position
	message string
}

func (w *walker) note(i *instr, message string) *trace {
	key := noteKey{w.fn, i.At, message}
	if w.notes[key] == nil {
		w.notes[key] = &trace{length: 1, in: w.fn, at: i.At, message: message}
	}
	return w.notes[key]
}

type noteKey struct {
	in      *function
	at      position
	message string
}

// then joins two traces. If that is too long, it keeps their far ends.
func (t *trace) then(u *trace) *trace {
	switch {
	case t == nil:
		return u
	case u == nil:
		return t
	}
	for t.length+u.length > maxTrace {
		if t.length > u.length {
			t = t.first
		} else {
			u = u.rest
		}
	}
	return &trace{first: t, rest: u, length: t.length + u.length}
}

func (t *trace) start() *trace {
	for t.first != nil {
		t = t.first
	}
	return t
}

func (t *trace) end() *trace {
	for t.rest != nil {
		t = t.rest
	}
	return t
}

func (t *trace) appendTo(steps []*trace) []*trace {
	if t.rest == nil {
		return append(steps, t)
	}
	return t.rest.appendTo(t.first.appendTo(steps))
}

func (t *trace) place() ir.Range {
	if t.at[1] == 0 {
		return t.in.Pos.Range()
	}
	file := t.in.Fact.Files[t.at[0]]
	r := ir.Pos{File: file, Line: int(t.at[1]), Column: int(t.at[2])}.Range()
	if t.at[3] != 0 {
		r.End = ir.Pos{File: file, Line: int(t.at[3]), Column: int(t.at[4])}
	}
	return t.in.Origin.LocateRange(r)
}

// A reportKey is what makes two faults of a function one: the call that has
// brought the mark, or for Data where it comes from, where it goes, and the step at fault.
type reportKey struct {
	site                 position
	source, blame, place *trace
}

// A finding is one with a key that is the same for all the ways to its fault, and for each unit's copy of a static function.
type finding struct {
	pass.Finding
	key string
}

func (w *walker) report(o origin, fault Fault, blame, steps *trace) {
	key := reportKey{site: o.site.At}
	if w.Marks == Data {
		key = reportKey{source: o.source, blame: cmp.Or(blame, steps.start()), place: steps.end()}
	}
	if w.reported[key] {
		return
	}
	w.reported[key] = true
	f := w.finding(o, fault, steps)
	if w.Marks == Data {
		f.key = fmt.Sprint(fault.Rule, key.source.place(), key.blame.place(), key.place.place())
	}
	w.summary.findings = append(w.summary.findings, f)
}

// finding is at the last step that is not in a system header.
func (w *walker) finding(o origin, fault Fault, steps *trace) finding {
	expand := strings.NewReplacer("{}", o.label).Replace
	f := pass.Finding{Rule: fault.Rule, CWE: fault.CWE, Message: expand(fault.Message)}
	for _, step := range o.trace.then(steps).appendTo(nil) {
		f.Path = append(f.Path, pass.Note{At: step.place(), Message: expand(step.message)})
	}
	all := steps.appendTo(nil)
	last := all[0]
	for _, step := range all {
		if !step.in.Fact.System {
			last = step
		}
	}
	if f.At, f.Function = last.place(), last.in.Name; last.in != w.fn {
		f.Message += ", by way of " + w.fn.Name
	}
	return finding{f, fmt.Sprint(f.At, f.Message, f.Path[0].At)}
}

func (r *run) badAnnotation(in *function, name string, err error) {
	if key := name + err.Error(); !r.complained[key] {
		r.complained[key] = true
		r.build.Errorf(in.Pos, "the annotation of %s: %v", cmp.Or(name, in.Name), err)
	}
}
