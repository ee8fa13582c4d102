package callgraph

import (
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/json"
	"errors"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A summary is what one unit says of its functions.
type summary []*symbol

// A symbol is a function that a unit defines or names. Its numbers are indexes in the summary.
type symbol struct {
	Name, Symbol string
	Linkage      linkage
	Pos          ir.Pos `json:",omitzero"`
	HasBody      bool   `json:",omitzero"`
	AliasOf      *int   `json:",omitzero"`
	AddressTaken bool   `json:",omitzero"`
	System       bool   `json:",omitzero"`
	Sites        []site `json:",omitzero"`
}

type site struct {
	Callee   int
	Indirect string `json:",omitzero"` // the type of function, if the callee is unknown
	Pos      ir.Pos
}

type linkage string

const (
	static   linkage = "static"
	public   linkage = "public"
	weak     linkage = "weak"
	inline   linkage = "inline" // one function, of which many units may have a copy
	external linkage = "external"
)

func linkageOf(g *ir.Global) linkage {
	switch {
	case !g.Is(ir.Public):
		return static
	case !g.Is(ir.Defined) || g.Is(ir.Weak) && !g.HasAttribute("weak"):
		return inline
	case g.Is(ir.Weak):
		return weak
	}
	return public
}

type summarizer struct {
	symbols summary
	numbers map[*ir.Global]int
}

func summarize(m *ir.Module) summary {
	s := &summarizer{numbers: map[*ir.Global]int{}}
	for _, fn := range m.Funcs() {
		if !fn.IsExcluded() {
			s.addBody(fn)
		}
	}
	for _, alias := range m.Aliases() {
		// A call to an ifunc goes where its resolver says, not to the resolver.
		if target := m.Target(alias); isFunc(alias) && target != alias && !target.Is(ir.IfuncResolver) {
			s.define(alias).AliasOf = new(s.number(target))
		}
	}
	for _, variable := range m.Variables() {
		for _, g := range m.Refs(variable) {
			s.takeAddress(g)
		}
	}
	return s.symbols
}

func isFunc(g *ir.Global) bool { return g != nil && g.Type().Kind() == ir.FuncType }

func (s *summarizer) number(g *ir.Global) int {
	n, known := s.numbers[g]
	if !known {
		n = len(s.symbols)
		s.numbers[g] = n
		name := g.Name()
		if g.Is(ir.Builtin) && name == "__builtin_"+g.Symbol() {
			name = g.Symbol()
		}
		// GCC itself declares builtins, and what it calls in the C++ runtime.
		system := g.Is(ir.System | ir.Builtin | ir.Artificial)
		s.symbols = append(s.symbols, &symbol{Name: name, Symbol: cmp.Or(g.Symbol(), name), Linkage: external, System: system})
	}
	return n
}

func (s *summarizer) symbol(g *ir.Global) *symbol {
	n := s.number(g)
	return s.symbols[n]
}

func (s *summarizer) define(g *ir.Global) *symbol {
	defined := s.symbol(g)
	defined.Linkage, defined.Pos, defined.System = linkageOf(g), g.Pos(), g.Is(ir.System)
	return defined
}

func (s *summarizer) addBody(fn *ir.Func) {
	self := s.define(fn.Global)
	self.HasBody = true
	for i := range fn.Instrs() {
		for _, arg := range i.Args() {
			s.findAddresses(arg)
		}
		at := cmp.Or(i.Pos(), fn.Pos())
		switch callee := i.Callee(); {
		case i.CalleeValue() == nil:
		case callee == nil:
			self.Sites = append(self.Sites, site{Indirect: i.Signature().String(), Pos: at})
		case strings.HasPrefix(cmp.Or(callee.Symbol(), callee.Name()), "__builtin_"): // never a call in the end
		case callee != fn.Global && callee.Symbol() == fn.Symbol() && !fn.Is(ir.Defined): // a header's wrapper for the real one
		default:
			self.Sites = append(self.Sites, site{Callee: s.number(callee), Pos: at})
		}
	}
}

func (s *summarizer) findAddresses(v *ir.Value) {
	if v == nil {
		return
	}
	s.takeAddress(v.Global())
	for _, part := range v.Args() {
		s.findAddresses(part)
	}
}

func (s *summarizer) takeAddress(g *ir.Global) {
	if isFunc(g) {
		s.symbol(g).AddressTaken = true
	}
}

// packed is a compressed summary. Each C++ unit repeats its headers' functions,
// and a large build would soon reach the limit on facts.
type packed []byte

func pack(s summary) (packed, error) {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.DefaultCompression) // fails only on a bad level
	err := errors.Join(json.NewEncoder(w).Encode(s), w.Close())
	return out.Bytes(), err
}

func (p packed) unpack() (s summary, err error) {
	err = json.NewDecoder(flate.NewReader(bytes.NewReader(p))).Decode(&s)
	return s, err
}
