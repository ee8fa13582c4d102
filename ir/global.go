package ir

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Trait is a property of a [Global]. Traits combine with |.
type Trait uint32

// The traits.
const (
	Public        = Trait(wire.Global_PUBLIC)  // visible to the linker
	Defined       = Trait(wire.Global_DEFINED) // in this unit
	Weak          = Trait(wire.Global_WEAK)
	ReadOnly      = Trait(wire.Global_READ_ONLY)
	ThreadLocal   = Trait(wire.Global_THREAD_LOCAL)
	Addressable   = Trait(wire.Global_ADDRESSABLE) // a pass may take its address
	Inline        = Trait(wire.Global_INLINE)      // declared inline
	Builtin       = Trait(wire.Global_BUILTIN)
	NoReturn      = Trait(wire.Global_NO_RETURN)
	NoThrow       = Trait(wire.Global_NO_THROW)
	ReturnsTwice  = Trait(wire.Global_RETURNS_TWICE)
	Pure          = Trait(wire.Global_PURE)
	Const         = Trait(wire.Global_CONST)
	Naked         = Trait(wire.Global_NAKED)          // has no prologue, and cannot be changed
	IfuncResolver = Trait(wire.Global_IFUNC_RESOLVER) // runs before calls into libraries work
	Artificial    = Trait(wire.Global_ARTIFICIAL)     // made by the compiler
	System        = Trait(wire.Global_SYSTEM)         // declared in a system header
	AddressTaken  = Trait(wire.Global_ADDRESS_TAKEN)  // somewhere in this unit
)

// A Global is a function, or a variable with static storage. It is immutable.
type Global struct {
	id          uint32 // in the unit's tables; 0 if a pass declared it
	flags       Trait
	name        string
	symbol      string
	typ         *Type
	pos         Pos
	attributes  []string
	annotations []string
	added       bool // a function that a unit pass has made
}

// Name returns the name in the source, with C++ scopes: "std::vector::size".
func (g *Global) Name() string { return g.name }

// Symbol returns the name that the linker sees, or "" if it has none yet.
func (g *Global) Symbol() string { return g.symbol }

// Named reports whether name is g's source name or its symbol.
func (g *Global) Named(name string) bool { return name != "" && (name == g.name || name == g.symbol) }

// Type returns g's type.
func (g *Global) Type() *Type { return g.typ }

// Pos returns where g is declared.
func (g *Global) Pos() Pos { return g.pos }

// Is reports whether g has any of the traits.
func (g *Global) Is(traits Trait) bool { return g.flags&traits != 0 }

// IsNew reports whether g is a function that this pass has added to its module.
func (g *Global) IsNew() bool { return g.added }

// HasAttribute reports whether g is declared with an attribute, such as "noinline".
func (g *Global) HasAttribute(name string) bool { return slices.Contains(g.attributes, name) }

// Annotations returns the texts of g's __attribute__((gimbal("text"))).
func (g *Global) Annotations() []string { return slices.Clone(g.annotations) }

func (g *Global) String() string { return g.name }
