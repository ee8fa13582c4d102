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
	Hidden        = Trait(wire.Global_HIDDEN)         // by its visibility, from other shared libraries
	Protected     = Trait(wire.Global_PROTECTED)      // by its visibility, from being interposed
	Used          = Trait(wire.Global_USED)           // emitted even if nothing refers to it

	// Tied is for a variable that belongs to the code of the function that a pass made it for. The linker
	// drops the two together: as a duplicate of an inline function, or under --gc-sections. So only
	// that code, and variables that are Tied too, may refer to it. If GCC spreads the code over several
	// functions by inlining, the variable is an ordinary private one.
	Tied = Trait(wire.Global_TIED)
)

// The traits that only a pass's own declarations have. See [Editor.NewGlobal] and [Editor.Mark].
const (
	Private      = Trait(wire.Global_PRIVATE)       // a new variable each time; its name only starts its symbol
	Throws       = Trait(wire.Global_THROWS)        // see [Builder.Invoke]
	WritesMemory = Trait(wire.Global_WRITES_MEMORY) // that the program sees; see [Func.CanWriteMemory]
)

// An Attribute is a use of one of the attributes that a pass lists in its Attributes.
type Attribute struct {
	Name string
	// Args has a string as it is, an integer in decimal, and a function or variable by its name.
	// Any other argument is empty.
	Args []string
}

// Attributes are those of one declaration or type, in the source's order.
type Attributes []Attribute

// Find returns the arguments of the first use of an attribute, and whether there is one.
func (list Attributes) Find(name string) (args []string, found bool) {
	if n := slices.IndexFunc(list, func(a Attribute) bool { return a.Name == name }); n >= 0 {
		return slices.Clone(list[n].Args), true
	}
	return nil, false
}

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
	declared    Attributes
	section     string
	added       bool // a function that a unit pass has made

	// Of a variable that a pass defines.
	align int
	init  []*Value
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

// Declared returns those of g's attributes that passes have declared, with their arguments.
func (g *Global) Declared() Attributes { return slices.Clone(g.declared) }

// Section returns the section that g is put in by name, or "".
func (g *Global) Section() string { return g.section }

func (g *Global) String() string { return g.name }
