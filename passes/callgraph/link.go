package callgraph

// This file joins the units' summaries into definitions, and the calls between them.

import (
	"cmp"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

type unit struct {
	origin  *pass.Origin
	source  string
	scope   *scope
	number  int
	symbols summary
	bodies  map[*symbol]*definition
	places  map[string]string // files, as the whole build names them
}

func readUnits(b *pass.Build, programs *layout) (units []*unit, err error) {
	for origin, fact := range pass.Facts[packed](b) {
		u := &unit{
			origin: origin, source: origin.Source(), scope: programs.scopeOf(origin),
			bodies: map[*symbol]*definition{}, places: map[string]string{},
		}
		if u.symbols, err = fact.unpack(); err != nil {
			return nil, err
		}
		// The builds of one source may have equal facts, so it takes their programs to fix their order.
		at := len(units)
		for at > 0 && u.precedes(units[at-1]) {
			at--
		}
		units = slices.Insert(units, at, u)
	}
	for n, u := range units {
		u.number = n
	}
	return units, nil
}

func (u *unit) precedes(other *unit) bool {
	return u.source == other.source && u.origin.Dir() == other.origin.Dir() && slices.Compare(u.scope.programs, other.scope.programs) < 0
}

func (u *unit) locate(pos ir.Pos) place {
	if _, known := u.places[pos.File]; !known {
		u.places[pos.File] = u.origin.Locate(pos).File
	}
	return place{u.places[pos.File], pos.Line, pos.Column}
}

// body returns what the unit itself has for a symbol, or nil.
func (u *unit) body(s *symbol) *definition {
	if s.AliasOf != nil {
		s = u.symbols[*s.AliasOf]
	}
	return u.bodies[s]
}

// An identity is a function of the source. Two programs of one build each have their main.
type identity struct {
	symbol   string
	place    place // not of an inline or external one
	isStatic bool
	unit     *unit // of a static one that no other unit can share
}

// A definition is a function as the units of one scope have it, or one unit if it is static.
type definition struct {
	identity     identity
	symbol       *symbol
	place        place
	scope        *scope  // nil if external
	units        []*unit // that have its body
	aliases      []string
	addressTaken bool
	system       bool
	uses         []use
	indirect     []indirectCall

	number int // in linker.definitions
}

// A use is a direct call.
type use struct {
	place   place
	targets []target
}

type definitionKey struct {
	identity identity
	scope    *scope
	unit     *unit
}

type linker struct {
	*layout
	definitions []*definition
	known       map[definitionKey]*definition
	defined     map[identity]bool // other than inline
	exports     map[string]*exports
	exported    map[exportKey]bool
	resolved    map[reference][]target
}

func link(units []*unit, programs *layout) []*definition {
	l := &linker{
		layout: programs, known: map[definitionKey]*definition{}, defined: map[identity]bool{},
		exports: map[string]*exports{}, exported: map[exportKey]bool{}, resolved: map[reference][]target{},
	}
	for _, phase := range []func(*unit, *symbol){l.addDefinition, l.addInlineCopy, l.export, l.addUses} {
		for _, u := range units {
			for _, s := range u.symbols {
				phase(u, s)
			}
		}
	}
	return l.definitions
}

func (l *linker) definition(key definitionKey, s *symbol) *definition {
	d := l.known[key]
	if d == nil {
		d = &definition{identity: key.identity, symbol: s, scope: key.scope, number: len(l.definitions)}
		l.known[key], l.definitions = d, append(l.definitions, d)
	}
	return d
}

func (l *linker) addBody(key definitionKey, u *unit, s *symbol) {
	d := l.definition(key, s)
	if d.units == nil {
		d.place = u.locate(s.Pos)
		// GCC also says System of a function whose name comes from such a header's macro.
		d.system = s.System && d.place.File != u.source
	}
	d.units, u.bodies[s] = append(d.units, u), d
}

func (l *linker) addDefinition(u *unit, s *symbol) {
	if !s.HasBody || s.Linkage == inline {
		return
	}
	key := definitionKey{identity: identity{symbol: s.Symbol, place: u.locate(s.Pos)}, scope: u.scope}
	if s.Linkage == static {
		key.unit, key.identity.isStatic = u, true
		if file := key.identity.place.File; file == "" || file == u.source && len(l.programs) == 0 {
			key.identity.unit = u
		}
	} else {
		l.defined[key.identity] = true
	}
	l.addBody(key, u, s)
}

func (l *linker) addInlineCopy(u *unit, s *symbol) {
	if !s.HasBody || s.Linkage != inline {
		return
	}
	// In C, one unit makes a public function of the same text.
	id := identity{symbol: s.Symbol, place: u.locate(s.Pos)}
	if !l.defined[id] {
		id.place = place{}
	}
	l.addBody(definitionKey{identity: id, scope: u.scope}, u, s)
}

func (l *linker) addUses(u *unit, s *symbol) {
	if s.AddressTaken {
		for _, t := range l.resolve(u, s) {
			t.addressTaken = true
		}
	}
	caller := u.bodies[s]
	for _, site := range s.Sites {
		if at := u.locate(site.Pos); site.Indirect != "" {
			caller.indirect = append(caller.indirect, indirectCall{Type: site.Indirect, place: at})
		} else {
			caller.uses = append(caller.uses, use{at, l.resolve(u, u.symbols[site.Callee])})
		}
	}
}

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.File, other.File), p.Line-other.Line, p.Column-other.Column)
}
