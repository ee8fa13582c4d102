package callgraph

// This file joins the units' summaries as a linker would, but without knowing which objects go together.

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

type unit struct {
	origin  *pass.Origin
	symbols summary
	bodies  map[*symbol]*function
	places  map[string]string // files, as the whole build names them
}

func newUnit(origin *pass.Origin, symbols summary) *unit {
	return &unit{origin: origin, symbols: symbols, bodies: map[*symbol]*function{}, places: map[string]string{}}
}

func (u *unit) locate(pos ir.Pos) place {
	if _, known := u.places[pos.File]; !known {
		u.places[pos.File] = u.origin.Locate(pos).File
	}
	return place{u.places[pos.File], pos.Line, pos.Column}
}

// An identity tells functions apart. Two programs of one build each have their main.
type identity struct {
	symbol string
	unit   *unit // of a static function
	place  place // of a public or weak one
}

type linker struct {
	graph
	known map[identity]*function
	// What a symbol may stand for in other units.
	strong, weak map[string][]*function
	seen         map[any]bool // calls, which the copies of a function repeat
}

func link(units []*unit) *graph {
	l := &linker{
		graph: graph{Version: formatVersion, Functions: []*function{}, Calls: []call{}, IndirectCalls: []indirectCall{}, Cycles: []*cycle{}},
		known: map[identity]*function{}, strong: map[string][]*function{}, weak: map[string][]*function{}, seen: map[any]bool{},
	}
	for _, phase := range []func(*unit, *symbol){l.addDefinition, l.addInlineCopy, l.export, l.addUses} {
		for _, u := range units {
			for _, s := range u.symbols {
				phase(u, s)
			}
		}
	}
	l.arrange()
	return &l.graph
}

func (l *linker) function(id identity, s *symbol) *function {
	if l.known[id] == nil {
		l.known[id] = &function{ID: s.Symbol, Name: s.Name, Symbol: s.Symbol, Linkage: s.Linkage}
		l.Functions = append(l.Functions, l.known[id])
	}
	return l.known[id]
}

func (l *linker) addBody(id identity, u *unit, s *symbol) *function {
	f := l.function(id, s)
	if f.units == nil {
		f.place = u.locate(s.Pos)
	}
	f.units, u.bodies[s] = append(f.units, u), f
	return f
}

func (l *linker) addDefinition(u *unit, s *symbol) {
	switch {
	case !s.HasBody || s.Linkage == inline:
	case s.Linkage == static:
		f := l.addBody(identity{symbol: s.Symbol, unit: u}, u, s)
		f.Unit = u.origin.Source()
		f.ID = f.Unit + ":" + s.Symbol
	default:
		f := l.addBody(identity{symbol: s.Symbol, place: u.locate(s.Pos)}, u, s)
		f.Unit = cmp.Or(f.Unit, u.origin.Source())
	}
}

func (l *linker) addInlineCopy(u *unit, s *symbol) {
	if !s.HasBody || s.Linkage != inline {
		return
	}
	// In C, one unit makes a public function of the same text.
	id := identity{symbol: s.Symbol, place: u.locate(s.Pos)}
	if l.known[id] == nil {
		id.place = place{}
	}
	l.addBody(id, u, s)
}

// body returns what the unit itself has for a symbol, or nil.
func (u *unit) body(s *symbol) *function {
	if s.AliasOf != nil {
		s = u.symbols[*s.AliasOf]
	}
	return u.bodies[s]
}

func (l *linker) export(u *unit, s *symbol) {
	f := u.body(s)
	if f == nil {
		return
	}
	if s.AliasOf != nil && !slices.Contains(f.Aliases, s.Symbol) {
		f.Aliases = append(f.Aliases, s.Symbol)
	}
	table := l.weak
	if s.Linkage == public {
		table = l.strong
	}
	if s.Linkage != static && !slices.Contains(table[s.Symbol], f) {
		table[s.Symbol] = append(table[s.Symbol], f)
	}
}

// resolve returns the functions that a unit may mean by a symbol.
func (l *linker) resolve(u *unit, s *symbol) []*function {
	own, strong := u.body(s), l.strong[s.Symbol]
	switch {
	case own == nil && s.AliasOf != nil: // a weakref
		return l.resolve(u, u.symbols[*s.AliasOf])
	case own != nil && (s.Linkage == static || s.Linkage == public || strong == nil):
		return []*function{own}
	case strong != nil:
		return strong
	case l.weak[s.Symbol] != nil:
		return l.weak[s.Symbol]
	}
	return []*function{l.function(identity{symbol: s.Symbol}, s)}
}

func (l *linker) addUses(u *unit, s *symbol) {
	if s.AddressTaken {
		for _, f := range l.resolve(u, s) {
			f.AddressTaken = true
		}
	}
	caller := ref{u.bodies[s]}
	for _, site := range s.Sites {
		at := u.locate(site.Pos)
		if site.Indirect != "" {
			if c := (indirectCall{caller, site.Indirect, at}); l.isNew(c) {
				l.IndirectCalls = append(l.IndirectCalls, c)
			}
			continue
		}
		callees := l.resolve(u, u.symbols[site.Callee])
		for _, callee := range callees {
			if c := (call{caller, ref{callee}, at, len(callees) > 1}); l.isNew(c) {
				caller.calls = append(caller.calls, c)
			}
		}
	}
}

func (l *linker) isNew(call any) bool {
	seen := l.seen[call]
	l.seen[call] = true
	return !seen
}

// arrange makes the ids unique, and puts everything in order.
func (l *linker) arrange() {
	slices.SortStableFunc(l.Functions, func(a, b *function) int { return cmp.Compare(a.ID, b.ID) })
	uses := map[string]int{}
	for n, f := range l.Functions {
		f.number = n
		for base := f.ID; uses[f.ID] > 0; f.ID = fmt.Sprint(base, "#", uses[base]) {
			uses[base]++
		}
		uses[f.ID] = 1
		slices.Sort(f.Aliases)
	}
	for _, f := range l.Functions {
		slices.SortStableFunc(f.calls, func(a, b call) int { return cmp.Or(a.compare(b.place), a.Callee.number-b.Callee.number) })
		l.Calls = append(l.Calls, f.calls...)
	}
	slices.SortStableFunc(l.IndirectCalls, func(a, b indirectCall) int { return cmp.Or(a.Caller.number-b.Caller.number, a.compare(b.place)) })
}

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.File, other.File), p.Line-other.Line, p.Column-other.Column)
}
