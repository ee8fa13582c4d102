package passtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A Result is what a pass made of some source files.
type Result struct {
	Funcs    []Func            // all that were compiled, in source order
	Findings []Finding         // in source order
	Reports  []pass.Finding    // the same with all their parts; each place is an [ir.Range]
	Counters map[string]int    // the sums of the pass's Count calls
	Outputs  map[string]string // what Gather would write, by option; no file is touched
	Stderr   string            // of gimbal and the compiler
	File     string            // the object, or the program
	Output   Output            // of the program, after Run

	t     testing.TB
	found []found
}

// A Func is a function on either side of the pass. Both come from GCC. Before is
// nil if a unit pass added it, and After is nil if it is then no longer needed.
type Func struct {
	Before, After *ir.Func
	Changed       bool
}

// A Finding is one call of Warnf, Errorf, Notef or Report.
type Finding struct {
	Pos      ir.Pos
	Severity string // "warning", "error" or "note"
	Message  string
}

// Output is what a program did.
type Output struct {
	Stdout, Stderr string
	Status         int // -1 if a signal ended it
}

func (o Output) String() string {
	return fmt.Sprintf("status %d, stdout %q, stderr %q", o.Status, o.Stdout, o.Stderr)
}

// Changed returns the names of the functions that the pass changed or cloned, sorted.
func (r *Result) Changed() []string {
	var names []string
	for _, f := range r.Funcs {
		if f.Changed {
			names = append(names, f.Before.Name())
		}
	}
	slices.Sort(names)
	return names
}

// Added returns the functions that a unit pass added and that are used. A clone
// has its origin's name.
func (r *Result) Added() []*ir.Func {
	var added []*ir.Func
	for _, f := range r.Funcs {
		if f.Before == nil {
			added = append(added, f.After)
		}
	}
	return added
}

// Func returns the first function with this name or symbol, or ends the test.
func (r *Result) Func(name string) Func {
	r.t.Helper()
	i := slices.IndexFunc(r.Funcs, func(f Func) bool { return f.Before != nil && f.Before.Named(name) })
	if i < 0 {
		r.t.Fatalf("no function %s was compiled; GCC drops one that is unused or inlined", name)
	}
	return r.Funcs[i]
}

// A miscompiled program may well loop for ever.
const programLimit = time.Minute

// Exec runs the program that [Run] built, with more environment variables such as "NAME=1".
func (r *Result) Exec(env ...string) Output {
	r.t.Helper()
	return executeFor(r.t, programLimit, env, r.File)
}

func execute(t testing.TB, env []string, args ...string) Output {
	t.Helper()
	return executeFor(t, 24*time.Hour, env, args...)
}

func executeFor(t testing.TB, limit time.Duration, env []string, args ...string) Output {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), limit)
	defer cancel()
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Env = append(os.Environ(), env...)
	command.Stdout, command.Stderr, command.WaitDelay = &stdout, &stderr, time.Second
	err := command.Run()
	if ctx.Err() != nil {
		t.Fatalf("%s did not end within %v", args[0], limit)
	}
	if err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return Output{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}
