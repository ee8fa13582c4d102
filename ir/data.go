package ir

import (
	"fmt"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file has what a pass adds to a unit besides code: variables, and calls at load time.

// Storage says how [Editor.NewGlobal] defines a variable.
type Storage struct {
	// Traits may have ReadOnly, ThreadLocal and Used, and one of these linkages:
	//
	//	none           one for the unit, shared by all functions that define the name
	//	Private        a new one each time
	//	Tied           the same, and it goes where the function's code goes
	//	Public         the unit exports it; with Hidden or Protected if need be
	//	Public | Weak  one for the whole program, whichever units define it
	Traits  Trait
	Section string // empty for the usual one
	Align   int    // in bytes; 0 for the type's own
}

// staticData is what a pass has added to the unit on behalf of one function.
type staticData struct {
	variables    []*Global
	constructors []constructor
}

type constructor struct {
	callee     *Value
	args       []*Value
	priority   int
	destructor bool
}

// NewGlobal defines a variable with static storage, and returns its place. It starts as
// zero, unless it is given to [Editor.Initialize]. All who define one variable must do so alike.
func (e *Editor) NewGlobal(name string, t *Type, s Storage) *Value {
	if s.Traits&Tied != 0 {
		s.Traits |= Private
	}
	g := newGlobal(name, t, s.Traits|Defined)
	g.section, g.align = s.Section, s.Align
	v := e.intern(g)
	if !slices.Contains(e.fn.data.variables, v.global) {
		e.fn.data.variables = append(e.fn.data.variables, v.global)
	}
	return v
}

// Initialize sets what a variable from [Editor.NewGlobal] starts with: one constant for each scalar
// in it, in order, as in a C initialiser without inner braces. Nil stands for zero, and so does what
// is left out. An integer as wide as a pointer can take an address, and an array of bytes
// takes a [Editor.CString] for its whole contents. Of a union, only the first member counts.
func (e *Editor) Initialize(global *Value, values ...*Value) {
	g := global.global
	if !slices.Contains(e.fn.data.variables, g) {
		must(fmt.Errorf("%v is not a variable that NewGlobal has made for this function", global))
	}
	g.init = slices.Clone(values)
	must(e.fn.checkInit(g))
}

// Mark adds traits to what [Editor.Extern] has declared, and returns it. Do so before its first use.
//
// A function can be NoReturn, Throws or WritesMemory, and a variable ReadOnly or ThreadLocal.
// Either can be Weak, Hidden or Protected.
func (e *Editor) Mark(extern *Value, traits Trait) *Value {
	g := extern.global
	if g == nil || e.globals[g.name] != extern || g.Is(Defined) || traits&^markableTraits != 0 {
		must(fmt.Errorf("%v is not an extern that this editor has declared, or it cannot get such traits", extern))
	}
	if g.flags&traits != traits {
		if g.flags |= traits; g.Is(Throws) {
			g.flags &^= NoThrow
		}
		must(checkGlobal(g))
	}
	return extern
}

// SectionBounds returns pointers to the start and the end of all that a program or a shared library
// has in a section. The linker defines them only if the section's name could be that of a C variable.
func (e *Editor) SectionBounds(section string) (start, end *Value) {
	if !plainName.MatchString(section) {
		must(fmt.Errorf("the linker gives no bounds to a section named %q", section))
	}
	bound := func(prefix string) *Value {
		// GCC takes an access past the end of a variable for one that never happens.
		whole := e.Mark(e.Extern(prefix+section, e.ArrayOf(e.UintType(8), maxObjectSize)), Weak|Hidden)
		return e.AddrOf(e.Element(whole, e.Zero(e.SizeType())))
	}
	return bound("__start_"), bound("__stop_")
}

// CanAddressSelf reports whether [Editor.Self] works. It does not for a function that may
// come to have no code of its own, such as an always_inline one before inlining.
func (f *Func) CanAddressSelf() bool { return f.has(wire.Function_OWN_ADDRESS) }

// Self returns the function's address, as a constant pointer to void. After IPA it must not be called,
// since GCC may have changed how a static function is. In a clone that GCC has made, it is that of the first block.
func (e *Editor) Self() *Value {
	return e.checked(&Value{kind: CodeAddr, typ: e.PointerTo(e.VoidType()), fn: e.fn})
}

// CanAddressBlocks reports whether [Editor.BlockAddr] works. After IPA it always does. Before, it
// does not under -flto, nor for a function that must be inlined or that other units may have too.
func (f *Func) CanAddressBlocks() bool { return f.has(wire.Function_BLOCK_ADDRESSES) }

// BlockAddr returns a pointer to the code of a block, to initialise a Tied variable with. It serves
// to name the block to a debugger or a symbolizer, and nothing may jump to it. If GCC goes on to remove
// the block, it points elsewhere into the function. Before IPA, it keeps GCC from inlining the function.
func (e *Editor) BlockAddr(b *Block) *Value {
	return e.checked(&Value{kind: CodeAddr, typ: e.PointerTo(e.VoidType()), fn: b.fn, number: int32(b.id)})
}

// DefaultPriority is that of a constructor or destructor for which the source gives none.
const DefaultPriority = 65535

// CanAddConstructors reports whether [Editor.Constructor] and [Editor.Destructor] work. They do not
// for the few functions that GCC makes after the end of the unit, such as a sanitizer's own constructor.
func (f *Func) CanAddConstructors() bool { return !f.has(wire.Function_NO_CONSTRUCTORS) }

// Constructor has the unit call a function when it is loaded. A lower priority runs first, and those up to
// 100 are for runtimes, which must be ready for the program's own constructors. The arguments are
// constants, and none is Tied. The call is made once, however many functions of the unit ask for the same.
func (e *Editor) Constructor(priority int, callee *Value, args ...*Value) {
	e.addConstructor(constructor{callee, slices.Clone(args), priority, false})
}

// Destructor is like Constructor, for when the unit is unloaded. A lower priority runs later.
func (e *Editor) Destructor(priority int, callee *Value, args ...*Value) {
	e.addConstructor(constructor{callee, slices.Clone(args), priority, true})
}

func (e *Editor) addConstructor(c constructor) {
	must(e.fn.checkConstructor(c))
	e.fn.data.constructors = append(e.fn.data.constructors, c)
}

// DataOperands returns the values in the initialisers and constructors that the pass has added.
//
// Deprecated: This is for gimbal's own drivers.
func (f *Func) DataOperands() []*Value {
	var values []*Value
	for _, g := range f.data.variables {
		values = append(values, g.init...)
	}
	for _, c := range f.data.constructors {
		values = append(append(values, c.callee), c.args...)
	}
	return values
}
