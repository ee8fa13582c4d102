package analysis

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
)

// A Key names a function or a global variable in every unit that can refer to it. It can be
// a map's key, and part of a fact. Two programs may each define one key, as they do main;
// [Func.Resolve] tells those apart.
type Key struct {
	Symbol string // the linker's, so C++ overloads and instances of templates differ
	// Unit is the absolute path of the main source, for what is private to a unit. A header's
	// static function is another in each unit, as it is for the compiler.
	Unit string `json:",omitzero"`
}

// KeyOf returns the key of a global that the unit defines or declares.
func KeyOf(u *ir.Unit, g *ir.Global) Key {
	key := Key{Symbol: cmp.Or(g.Symbol(), g.Name())}
	if g.Is(ir.Public) {
		return key
	}
	if key.Unit = filepath.Clean(u.Source()); !filepath.IsAbs(key.Unit) {
		key.Unit = filepath.Join(u.Dir(), key.Unit)
	}
	if g.Type().Kind() != ir.FuncType && g.Symbol() == "" { // two functions may each have a static of one name
		key.Symbol = fmt.Sprintf("%s.%d.%d", key.Symbol, g.Pos().Line, g.Pos().Column)
	}
	return key
}

// A Func is a function that the build defines, with what the pass has said of it.
type Func[T any] struct {
	Key    Key
	Name   string
	Pos    ir.Pos // as [pass.Origin.Locate] names it
	Origin *pass.Origin
	// Excluded is [ir.Func.IsExcluded]: the user wants no findings in it.
	Excluded bool
	Fact     T

	unit    *unit[T]
	callees []*Func[T]
}

// Callees returns the functions that f calls by name, each once.
func (f *Func[T]) Callees() []*Func[T] { return f.callees[:len(f.callees):len(f.callees)] }

// A definition is a function or an alias, as its unit sends it.
type definition struct {
	Key      Key
	Weak     bool            `json:",omitzero"` // or inline
	AliasOf  Key             `json:",omitzero"`
	Name     string          `json:",omitzero"`
	Pos      ir.Pos          `json:",omitzero"`
	Excluded bool            `json:",omitzero"`
	Calls    []Key           `json:",omitzero"`
	Fact     json.RawMessage `json:",omitzero"`
}

// packed is a unit's definitions, compressed: each C++ unit repeats its headers' functions,
// and a large build would soon reach the limit on facts. T keeps a pass's kinds of fact apart.
type packed[T any] []byte

// Emit keeps a fact about each function of a unit, for [Funcs]. Call it once from RunUnit.
// T is any type that encoding/json can write and read back.
func Emit[T any](c *pass.Context, m *ir.Module, describe func(*ir.Func) T) error {
	var definitions []definition
	define := func(g *ir.Global) definition {
		return definition{Key: KeyOf(m.Unit(), g), Weak: g.Is(ir.Weak) || !g.Is(ir.Defined)}
	}
	for _, fn := range m.Funcs() {
		d := define(fn.Global)
		d.Name, d.Pos, d.Excluded = fn.Name(), fn.Pos(), fn.IsExcluded()
		seen := map[*ir.Global]bool{nil: true}
		for call := range fn.InstrsOf(ir.Call) {
			if g := call.Callee(); !seen[g] {
				seen[g], d.Calls = true, append(d.Calls, KeyOf(m.Unit(), g))
			}
		}
		var err error
		if d.Fact, err = json.Marshal(describe(fn)); err != nil {
			return fmt.Errorf("the fact about %s: %w", fn.Name(), err)
		}
		definitions = append(definitions, d)
	}
	for _, alias := range m.Aliases() {
		// A call to an ifunc goes where its resolver says, not to the resolver.
		if target := m.Target(alias); m.Body(target) != nil && !target.Is(ir.IfuncResolver) {
			d := define(alias)
			d.AliasOf = KeyOf(m.Unit(), target)
			definitions = append(definitions, d)
		}
	}
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.BestSpeed) // fails only on a bad level
	err := errors.Join(json.NewEncoder(w).Encode(definitions), w.Close())
	c.Emit(packed[T](out.Bytes()))
	return err
}

// Funcs returns the functions that [Emit] was given, in an order that does not depend on -j.
// The copies of an inline function or a template in units of the same programs are one.
func Funcs[T any](b *pass.Build) ([]*Func[T], error) {
	l := newLinker[T](b.Programs())
	var funcs []*Func[T]
	var calls [][]Key
	for origin, data := range pass.Facts[packed[T]](b) {
		var definitions []definition
		if err := json.NewDecoder(flate.NewReader(bytes.NewReader(data))).Decode(&definitions); err != nil {
			return nil, fmt.Errorf("the functions of %s: %w", origin.Source(), err)
		}
		u := l.newUnit(origin)
		for _, d := range definitions {
			if d.AliasOf.Symbol != "" {
				u.define(d, u.own[d.AliasOf].Func)
				continue
			}
			f := &Func[T]{Key: d.Key, Name: d.Name, Pos: origin.Locate(d.Pos), Origin: origin, Excluded: d.Excluded, unit: u}
			if u.add(d, f) {
				if err := json.Unmarshal(d.Fact, &f.Fact); err != nil {
					return nil, fmt.Errorf("the fact about %s: %w", d.Name, err)
				}
				funcs, calls = append(funcs, f), append(calls, d.Calls)
			}
		}
	}
	for n, f := range funcs {
		seen := map[*Func[T]]bool{}
		for _, key := range calls[n] {
			for _, callee := range f.Resolve(key) {
				if !seen[callee] {
					seen[callee], f.callees = true, append(f.callees, callee)
				}
			}
		}
	}
	return funcs, nil
}
