// Package forbidcalls has a pass that warns of calls to named functions.
package forbidcalls

import (
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

var names = pass.List("names", nil, "the functions, as in gets+system").Required()

// Pass is forbid-calls.
var Pass = &pass.Pass{
	Name: "forbid-calls",
	Doc: `warn at each call to the named functions

A name is the one in the source, with its C++ scopes (std::abort is just abort),
or the linker's symbol. -Werror makes the warnings errors. Calls that GCC folds
away are found too, and those that _FORTIFY_SOURCE renames; calls through a
pointer are not. A counter names each function whose calls may be missed.`,
	Options: []pass.Option{names},
	Run:     run,
}

func run(c *pass.Context, fn *ir.Func) error {
	forbidden := names.Get(c)
	for _, name := range forbidden {
		if why := mayBeMissed(name, fn.Unit()); why != "" {
			c.Count("functions in which a call to "+name+" may be missed: "+why, 1)
		}
	}
	// A header's inline version of a function calls the real one, and its callers get the warning.
	if _, isWrapper := match(fn.Global, forbidden); isWrapper && fn.Is(ir.Inline) && !fn.Is(ir.Defined) {
		return nil
	}
	folded := map[ir.Pos]bool{}
	for _, call := range fn.FoldedCalls() {
		switch name, ok := match(call.Callee(), forbidden); {
		case ok && call.Pos().Line == 0:
			c.Warnf(call, "call to forbidden function '%s', somewhere in this function", name)
		case ok:
			c.Warnf(call, "call to forbidden function '%s'", name)
			folded[call.Pos()] = true
		}
	}
	for call := range fn.InstrsOf(ir.Call) {
		name, ok := match(call.Callee(), forbidden)
		// What GCC has put in a folded call's place is not a second call.
		if ok && (!folded[call.Pos()] || !strings.HasPrefix(call.Callee().Name(), "__builtin_")) {
			c.Warnf(call, "call to forbidden function '%s'", name)
		}
	}
	return nil
}

// match reports whether a function is forbidden, and what to call it.
func match(g *ir.Global, forbidden []string) (name string, ok bool) {
	if g == nil {
		return "", false
	}
	if slices.ContainsFunc(forbidden, g.Named) {
		return g.Name(), true
	}
	if !g.Is(ir.Builtin | ir.System) {
		return "", false
	}
	// Under _FORTIFY_SOURCE, a macro may turn strcpy into __builtin___strcpy_chk.
	name = strings.TrimPrefix(g.Name(), "__builtin_")
	if checked, ok := strings.CutSuffix(name, "_chk"); ok {
		name = strings.TrimPrefix(checked, "__")
	}
	return name, slices.Contains(forbidden, name)
}
