// Package resources has a pass that finds memory which is used or freed after
// it has been freed, and locks that are left held.
package resources

import (
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/analysis"
)

var rules = pass.Parse(pass.Input("rules", "", "a file of more functions that allocate, free, lock and unlock").GatherOnly(), analysis.ParseRules)

// Pass is resources.
var Pass = &pass.Pass{
	Name: "resources",
	Doc: `report use after free, double free, and locks that are left held

It follows pointers through fields and calls, across the files of the build. It knows
the C library, POSIX threads, C++'s delete and Linux. Annotations such as
__attribute__((gimbal("frees=1"))) and the rules file name more functions.`,
	Options: []pass.Option{rules},
	Rules: []pass.Rule{
		{ID: "use-after-free", Doc: `memory is used after it has been freed

It may hold another object by then. Free it after its last use, or read what is needed first.`},
		{ID: "double-free", Doc: `memory is freed twice

That corrupts the allocator. Give the memory one owner, or set the pointer to null when it is freed.`},
		{ID: "lock-held", Doc: `a function returns with a lock held that it releases on other paths

The next thread to want the lock waits for ever. Release it before this return. If the
function is meant to keep it, say so with an annotation such as gimbal("locks=1 if=zero").`},
	},
	RunUnit: analysis.EmitBodies,
	Gather: func(b *pass.Build) error {
		library, err := rules.Get(b)
		if err != nil {
			return err
		}
		return analysis.Check(b, library, memory(), locks())
	},
}

// memory marks the objects that have been freed.
func memory() analysis.Checker {
	used := analysis.Fault{Rule: "use-after-free", CWE: 416, Message: "{} is used after it is freed", Note: "it is used here"}
	freed := analysis.Fault{Rule: "double-free", CWE: 415, Message: "{} is freed twice", Note: "it is freed again here"}
	return analysis.Checker{
		Marks: analysis.Objects,
		Use:   func(s *analysis.Step, pointer analysis.Value) { s.Forbid(pointer, used) },
		Call: func(s *analysis.Step) {
			if len(s.Model.Allocates) > 0 {
				s.Count("allocations")
			}
			for _, pointer := range s.Values(s.Model.Frees...) {
				s.Count("frees")
				s.Forbid(pointer, freed)
				s.Mark(pointer, "it is freed by "+s.Name)
			}
		},
	}
}

// locks marks the addresses of the locks that are held.
func locks() analysis.Checker {
	return analysis.Checker{
		Marks: analysis.Addresses,
		Left: &analysis.Fault{
			Rule: "lock-held", CWE: 667,
			Message: "{} is still held on this return, though others release it", Note: "the function returns here",
		},
		Call: func(s *analysis.Step) {
			for _, lock := range s.Values(s.Model.Unlocks...) {
				s.Count("unlocks")
				s.Clear(lock)
			}
			for _, lock := range s.Values(s.Model.Locks...) {
				s.Count("locks")
				s.Mark(lock, "it is taken by "+s.Name)
			}
		},
	}
}
