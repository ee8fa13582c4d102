package ir

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Module is a private copy of all the functions of a unit. It is not safe for
// concurrent use.
type Module struct {
	unit      *Unit
	flags     uint32 // for a function without an origin
	tables    tables // with what a patch has added
	funcs     []*Func
	bodies    map[*Global]*Func
	named     map[*Global]bool // all that a patch may refer to
	variables []*Global
	aliases   map[*Global]*Global
	refs      map[*Global][]*Global
	calls     map[*Global][]*Instr // may hold repeats and former calls; see Calls
}

// DecodeModule reads an encoded gimbal.v1.Module. The unit must have had its tables.
//
// Deprecated: This is for gimbal's own drivers. A pass that sets RunUnit or
// RewriteUnit is given its module.
func (u *Unit) DecodeModule(module []byte) (*Module, error) {
	m := &Module{
		unit: u, bodies: map[*Global]*Func{}, named: map[*Global]bool{},
		aliases: map[*Global]*Global{}, refs: map[*Global][]*Global{}, calls: map[*Global][]*Instr{},
	}
	if err := m.build(module); err != nil {
		return nil, fmt.Errorf("bad snapshot: %w", err)
	}
	return m, nil
}

func (m *Module) build(module []byte) error {
	w, functions, err := wire.SplitModule(module)
	if err != nil {
		return err
	}
	m.flags = w.Flags
	if m.tables, err = m.unit.view().upTo(w.TypeCount, w.GlobalCount); err != nil {
		return err
	}
	for _, function := range functions {
		if _, err := m.addBody(string(function)); err != nil {
			return err
		}
	}
	r := resolver{tables: m.tables}
	global := func(id uint32) *Global {
		g := lookup(&r, "global", r.globals, id)
		m.named[g] = true
		return g
	}
	for _, definition := range w.Definitions {
		g := global(definition.Global)
		if definition.AliasOf != 0 {
			m.aliases[g] = global(definition.AliasOf)
		} else if r.err == nil && g.typ.kind != FuncType {
			m.variables = append(m.variables, g)
		}
		for _, ref := range definition.Refs {
			m.refs[g] = append(m.refs[g], global(ref))
		}
	}
	for _, n := range w.Excluded {
		lookup(&r, "function", m.funcs, n).excluded = true
	}
	return r.err
}

func (m *Module) addBody(function string) (*Func, error) {
	fn, err := m.unit.decodeWith(m.tables, function)
	if err != nil {
		return nil, err
	}
	m.funcs = append(m.funcs, fn)
	fn.module, fn.number = m, uint32(len(m.funcs))
	m.bodies[fn.Global], m.named[fn.Global] = fn, true
	for _, v := range fn.values {
		if v.global != nil {
			m.named[v.global] = true
		}
	}
	for _, b := range fn.blocks {
		for i := b.first; i != nil; i = i.next {
			m.noteCall(i)
		}
	}
	return fn, nil
}

func (m *Module) noteCall(i *Instr) {
	if m != nil && i.Callee() != nil {
		m.calls[i.Callee()] = append(m.calls[i.Callee()], i)
	}
}

// Unit returns the translation unit.
func (m *Module) Unit() *Unit { return m.unit }

// Funcs returns the functions in the order in which GCC met them, and then those
// that the pass has added.
func (m *Module) Funcs() []*Func { return slices.Clone(m.funcs) }

// Body returns the function that g names, or nil if the unit has no body for it.
func (m *Module) Body(g *Global) *Func { return m.bodies[g] }

// Variables returns the variables with static storage that the unit defines.
func (m *Module) Variables() []*Global { return slices.Clone(m.variables) }

// Refs returns the globals whose addresses are in a variable's initial value.
func (m *Module) Refs(variable *Global) []*Global { return slices.Clone(m.refs[variable]) }

// Aliases returns the globals that are other names for something, such as the
// variants of a C++ constructor, and C++ thunks.
func (m *Module) Aliases() []*Global {
	return slices.SortedFunc(maps.Keys(m.aliases), func(a, b *Global) int { return cmp.Compare(a.id, b.id) })
}

// Target returns what an alias or thunk leads to in the end, or else g itself.
func (m *Module) Target(g *Global) *Global {
	for range len(m.aliases) {
		if m.aliases[g] == nil {
			break
		}
		g = m.aliases[g]
	}
	return g
}

// Calls returns the direct calls to a function, from all of the module as it is
// now. With [Instr.Callee] this is the call graph.
func (m *Module) Calls(callee *Global) []*Instr {
	seen := make(map[*Instr]bool, len(m.calls[callee]))
	m.calls[callee] = slices.DeleteFunc(m.calls[callee], func(i *Instr) bool {
		stale := seen[i] || i.block == nil || i.Callee() != callee
		seen[i] = true
		return stale
	})
	return slices.Clone(m.calls[callee])
}

// Number returns the function's place in [Module.Funcs], from 1, or 0 outside a module.
func (f *Func) Number() int { return int(f.number) }

// Origin returns the function that f is a clone of, or nil.
func (f *Func) Origin() *Func { return f.origin }

// AllCallsKnown reports whether only [Module.Calls] can reach the function: it is
// not public, has no alias, and its address is not taken. Outside a module it is false.
func (f *Func) AllCallsKnown() bool { return f.has(wire.Function_ALL_CALLS_KNOWN) }

// IsInterposable reports whether the body says nothing of what a call does: the linker
// or loader may put another in its place, or it is noipa. It is known only in a module.
func (f *Func) IsInterposable() bool { return f.has(wire.Function_INTERPOSABLE) }

// IsExcluded reports whether in=, not-in=, --only or --bisect leaves the function out
// of a unit pass, which then reads it only to understand the others. Findings on it
// are dropped, and the pass must not change it. Under --only and --bisect, which are for
// passes that rewrite, findings stay, and it may come to call a new function.
func (f *Func) IsExcluded() bool { return f.excluded }

// CanClone reports whether [ModuleEditor.CloneFunc] accepts the function: whether a clone
// would keep all that GCC knows of it. docs/signature-passes.md lists what rules that
// out, such as an unknown attribute. Nor can a function be cloned that is excluded, is used
// by one that in= or not-in= leaves out, or is new itself.
func (f *Func) CanClone() bool { return f.has(wire.Function_CLONEABLE) && !f.excluded }
