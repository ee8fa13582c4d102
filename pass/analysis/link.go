package analysis

// This file finds what a key means in a unit, as the linker and the loader would.

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A scope is what the units have in common that are in just the same programs.
type scope struct {
	programs []int // by number
	loaders  []int // those, and the programs that load them
	open     bool  // it is in no executable, so it may meet any other unit
}

// meets reports whether code of another scope may be in the same process.
func (s *scope) meets(other *scope) bool { return s.open || intersect(s.loaders, other.loaders) }

type export[T any] struct {
	*Func[T]
	weak bool
}

type unit[T any] struct {
	*linker[T]
	scope *scope
	own   map[Key]export[T]
}

type reference struct {
	symbol string
	from   *scope
	pos    ir.Pos // of an inline function's copies
}

type linker[T any] struct {
	programs   []*pass.Program
	programsOf map[*pass.Origin][]int
	loadedBy   map[*pass.Program][]int
	scopes     map[string]*scope
	exports    map[string][]export[T]
	copies     map[reference]*Func[T]
	resolved   map[reference][]export[T]
}

func newLinker[T any](programs []*pass.Program) *linker[T] {
	l := &linker[T]{
		programs: programs, programsOf: map[*pass.Origin][]int{}, loadedBy: map[*pass.Program][]int{}, scopes: map[string]*scope{},
		exports: map[string][]export[T]{}, copies: map[reference]*Func[T]{}, resolved: map[reference][]export[T]{},
	}
	for n, p := range programs {
		for _, origin := range p.Origins() {
			l.programsOf[origin] = append(l.programsOf[origin], n)
		}
		for _, loaded := range slices.Concat(Components([]*pass.Program{p}, (*pass.Program).Libraries)...) {
			l.loadedBy[loaded] = append(l.loadedBy[loaded], n)
		}
	}
	return l
}

func (l *linker[T]) newUnit(origin *pass.Origin) *unit[T] {
	name := fmt.Sprint(l.programsOf[origin])
	if l.scopes[name] == nil {
		s := &scope{programs: l.programsOf[origin]}
		for _, n := range s.programs {
			s.loaders = append(s.loaders, l.loadedBy[l.programs[n]]...)
		}
		slices.Sort(s.loaders)
		s.open = !slices.ContainsFunc(s.loaders, func(n int) bool { return !l.programs[n].IsShared() })
		l.scopes[name] = s
	}
	return &unit[T]{l, l.scopes[name], map[Key]export[T]{}}
}

// add defines a function, and reports whether it is more than another copy of a known one.
func (u *unit[T]) add(d definition, f *Func[T]) bool {
	if d.Weak && d.Key.Unit == "" {
		r := reference{d.Key.Symbol, u.scope, f.Pos}
		if first := u.copies[r]; first != nil {
			first.Excluded = first.Excluded && f.Excluded
			u.own[d.Key] = export[T]{first, true}
			return false
		}
		u.copies[r] = f
	}
	u.define(d, f)
	return true
}

func (u *unit[T]) define(d definition, f *Func[T]) {
	if f == nil {
		return
	}
	u.own[d.Key] = export[T]{f, d.Weak}
	if d.Key.Unit == "" && f.unit == u {
		u.exports[d.Key.Symbol] = append(u.exports[d.Key.Symbol], u.own[d.Key])
	}
}

// Resolve returns the functions that a key may mean in f: none if the build has no body for it, and
// several if f is in programs that each have their own, or if gimbal has seen no link to tell by.
// An alias leads to its target, and a strong definition wins over weak ones.
func (f *Func[T]) Resolve(key Key) (funcs []*Func[T]) {
	own, defined := f.unit.own[key]
	var found []export[T]
	if key.Unit == "" && (!defined || own.weak) {
		found = f.unit.search(key.Symbol)
	}
	if defined && (len(found) == 0 || found[0].weak) {
		return []*Func[T]{own.Func}
	}
	for _, e := range found {
		funcs = append(funcs, e.Func)
	}
	return funcs
}

// search returns the strong definitions that are nearest to the unit, or else one weak one.
func (u *unit[T]) search(symbol string) []export[T] {
	r := reference{symbol: symbol, from: u.scope}
	found, known := u.resolved[r]
	if known {
		return found
	}
	const weakness, unreachable = 3, 6
	best := unreachable
	for _, e := range u.exports[symbol] {
		rank := 0
		switch other := e.unit.scope; {
		case intersect(u.scope.programs, other.programs):
		case intersect(u.scope.loaders, other.loaders):
			rank = 1
		case u.scope.open:
			rank = 2
		default:
			continue
		}
		if e.weak {
			rank += weakness
		}
		if rank < best {
			best, found = rank, []export[T]{e}
		} else if rank == best && !e.weak {
			found = append(found, e)
		}
	}
	u.resolved[r] = found
	return found
}

func intersect(a, ascending []int) bool {
	return slices.ContainsFunc(a, func(n int) bool {
		_, found := slices.BinarySearch(ascending, n)
		return found
	})
}
