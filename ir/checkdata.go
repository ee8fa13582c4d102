package ir

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// This file has the rules for the globals, initialisers and constructors that a pass makes.

const (
	observer       = Trait(wire.Global_OBSERVER)
	symbolTraits   = Weak | Hidden | Protected // for what is Public
	functionTraits = Public | symbolTraits | observer | NoReturn | Throws | WritesMemory | Builtin
	externTraits   = Public | symbolTraits | ReadOnly | ThreadLocal
	variableTraits = externTraits | Defined | Used | Private | Tied
	markableTraits = symbolTraits | NoReturn | Throws | WritesMemory | ReadOnly | ThreadLocal
	impliedTraits  = Addressable | NoThrow // a patch does not state these
	maxAlign       = 1 << 16
)

var (
	sectionSyntax = regexp.MustCompile(`^[A-Za-z_.][A-Za-z0-9_.$]*$`)
	// GCC, the assembler or the linker takes what these hold for code, or for tables of its own.
	specialSection = regexp.MustCompile(`^\.(text|init$|fini$|plt|got|eh_frame|gcc_except_table|debug|zdebug|gnu\.|group|rela?\.|symtab|strtab|shstrtab|dyn|comment$)`)
	zeroSection    = regexp.MustCompile(`^\.[stl]?bss($|\.)|^\.noinit$`)
	threadSection  = regexp.MustCompile(`^\.t(data|bss)($|\.)`)
)

func checkGlobal(g *Global) error {
	traits := g.flags &^ impliedTraits
	switch {
	case !symbolSyntax.MatchString(g.name):
		return fmt.Errorf("%q is not a valid symbol", g.name)
	case traits&symbolTraits != 0 && !g.Is(Public), traits&(Hidden|Protected) == Hidden|Protected:
		return fmt.Errorf("%s must be public to be weak or to have a visibility, and can have only one", g.name)
	case (g.typ.kind == FuncType || !g.Is(Defined)) && (!g.Is(Public) || g.section != "" || g.align != 0 || len(g.init) > 0):
		return fmt.Errorf("%s is external, so it must be public, and can have no section, alignment or initialiser", g.name)
	case g.typ.kind == FuncType:
		return checkFunction(g, traits)
	case traits&^variableTraits != 0, !g.Is(Defined) && traits&^externTraits != 0:
		return fmt.Errorf("the variable %s cannot have such traits", g.name)
	case g.Is(Private) && g.Is(Public), g.Is(Tied) && !g.Is(Private):
		return fmt.Errorf("the variable %s must be private to be tied, and then cannot be public", g.name)
	case g.section != "" && (!sectionSyntax.MatchString(g.section) || specialSection.MatchString(g.section) ||
		g.section[0] == '.' && threadSection.MatchString(g.section) != g.Is(ThreadLocal)):
		return fmt.Errorf("%s cannot be put in the section %q", g.name, g.section)
	case g.align != 0 && (g.align < g.typ.align || g.align > maxAlign || g.align&(g.align-1) != 0):
		return fmt.Errorf("the alignment of %s must be a power of two, from its type's %d to %d", g.name, g.typ.align, maxAlign)
	}
	return checkObjectType(g.typ)
}

func checkFunction(g *Global, traits Trait) error {
	switch {
	case traits&^functionTraits != 0:
		return fmt.Errorf("the function %s must be external, and cannot have such traits", g.name)
	case g.Is(Builtin):
		return nil // each call is checked against GCC's own declaration
	case g.Is(observer) && (!g.typ.callable() || g.typ.IsVariadic() || g.Is(Throws|WritesMemory)):
		return fmt.Errorf("%s cannot be an observer, as it is not a function with fixed parameters, or throws or writes memory", g.name)
	case specialCallee.MatchString(g.name) && (g.name != countZeros || traits != Public):
		return fmt.Errorf("a pass cannot declare %s, which GCC treats specially; see Builder.Builtin", g.name)
	}
	return nil
}

func (v *verifier) checkData() {
	f := v.fn
	for _, g := range f.data.variables {
		if err := f.checkInit(g); err != nil {
			v.failf("%w", err)
		}
		for _, value := range g.init {
			if value != nil && value.kind == CodeAddr && value.number > 1 && len(f.blocks[value.number-1].preds) == 0 {
				v.failf("%s holds %v, which cannot be reached", g.name, value)
			}
		}
	}
	for _, c := range f.data.constructors {
		if err := f.checkConstructor(c); err != nil {
			v.failf("%w", err)
		}
	}
}

func (f *Func) checkInit(g *Global) error {
	walk := initWalk{fn: f, tied: g.Is(Tied), rest: g.init}
	walk.fill(g.typ, 0, maxTypeDepth)
	switch {
	case walk.err != nil:
		return fmt.Errorf("initialising %s: %w", g.name, walk.err)
	case len(walk.rest) > 0:
		return fmt.Errorf("%s, of type %v, has no room for %d values", g.name, g.typ, len(g.init))
	case len(g.init) > 0 && zeroSection.MatchString(g.section):
		return fmt.Errorf("%s cannot be initialised in the section %s", g.name, g.section)
	}
	return nil
}

// An initWalk deals values out to the scalars of a type. The shim must do so in the same way.
type initWalk struct {
	fn   *Func
	tied bool
	rest []*Value
	err  error
}

func (w *initWalk) fill(t *Type, bitWidth, depth int) {
	if len(w.rest) == 0 || w.err != nil {
		return
	}
	next := w.rest[0]
	text, isText := wholeString(next)
	switch {
	case depth == 0 || !t.ordinary() || t.size <= 0 || !t.aggregate() && !t.IsScalar():
		w.err = fmt.Errorf("a part of type %v cannot be given a value", t)
	case t.kind == ArrayType && t.elem.kind == IntType && t.elem.bits == 8 && isText:
		if w.rest = w.rest[1:]; int64(len(text)) > t.length {
			w.err = fmt.Errorf("%v does not fit in %v", next, t)
		}
	case t.kind == ArrayType:
		for n := int64(0); n < t.length && len(w.rest) > 0 && w.err == nil; n++ {
			w.fill(t.elem, 0, depth-1)
		}
	case t.aggregate():
		w.fillFields(t, depth)
	default:
		if w.rest = w.rest[1:]; next != nil {
			w.err = errors.Join(w.fn.checkStatic(next, w.tied), checkInitFits(t, bitWidth, next))
		}
	}
}

func (w *initWalk) fillFields(t *Type, depth int) {
	if len(t.fields) == 0 {
		w.err = fmt.Errorf("%v has no members", t)
	}
	var end int64
	for n, field := range t.fields {
		if len(w.rest) == 0 || w.err != nil || n > 0 && t.kind == UnionType {
			return
		}
		// C++ may put a member into the padding of its base.
		if field.BitOffset < end || field.Name == "" && !field.Type.aggregate() {
			w.err = fmt.Errorf("%v has members that overlap, or padding with a type", t)
		}
		if end = field.BitOffset + int64(field.BitWidth); field.BitWidth == 0 {
			end += 8 * field.Type.size
		}
		w.fill(field.Type, field.BitWidth, depth-1)
	}
}

// wholeString returns the bytes, with their NUL, of a string that v points to the start of.
func wholeString(v *Value) (string, bool) {
	if v == nil || v.kind != Addr || v.args[0].kind != StringConst || v.args[0].typ.elem == nil || v.args[0].typ.elem.bits != 8 {
		return "", false
	}
	return v.args[0].text, true
}

func checkInitFits(t *Type, bitWidth int, v *Value) error {
	switch n, isInt := BigInt(v); {
	case isInt && t.kind != FloatType:
		if held := (&Type{kind: t.kind, flags: t.flags, bits: bitWidth}); !t.holds(n) || bitWidth != 0 && !held.holds(n) {
			return fmt.Errorf("%v does not fit in %v", v, t)
		}
		return nil
	case v.typ.kind == PointerType && bitWidth == 0 && t.kind != FloatType && t.bits == v.typ.bits:
		return nil
	case v.kind == FloatConst:
		return checkAccepts(t, v)
	}
	return fmt.Errorf("%v is %v, where %v is needed", v, v.typ, t)
}

// checkStatic checks a value that the assembler or the linker has to work out.
func (f *Func) checkStatic(v *Value, tied bool) error {
	if v.id != 0 && at(f.values, int(v.id)-1) != v || v.kind == CodeAddr && v.fn != f {
		return fmt.Errorf("%v belongs to another function", v)
	}
	switch v.kind {
	case IntConst, FloatConst:
		return nil
	case CodeAddr:
		if v.number != 0 && !tied {
			return fmt.Errorf("only a tied variable can hold %v", v)
		}
		return nil
	case Addr:
		switch place, g := v.args[0], v.args[0].Base().global; {
		case g != nil && g.Is(Tied) && !tied:
			return fmt.Errorf("only a tied variable can hold %v", v)
		case place.isFixedInGlobal() && place.HasAddress() && !place.isThreadLocal():
			return nil
		}
	}
	return fmt.Errorf("%v is not known at link time", v)
}

func isSmallIndex(v *Value) bool {
	n, constant := Int(v)
	return constant && n >= 0 && n <= maxObjectSize
}

func (f *Func) checkConstructor(c constructor) error {
	g := c.callee.global
	switch {
	case !f.CanAddConstructors():
		return errors.New("it is too late for a constructor or destructor; see Func.CanAddConstructors")
	case c.priority < 0 || c.priority > DefaultPriority:
		return fmt.Errorf("a priority is from 0 to %d, not %d", DefaultPriority, c.priority)
	case g == nil || !g.isPlainFunction() || !g.typ.callable() || g.Is(NoReturn):
		return fmt.Errorf("%v cannot be a constructor or destructor: it must be a function that returns, with scalar parameters", c.callee)
	case len(c.args) != len(g.typ.params) || slices.Contains(c.args, nil):
		return fmt.Errorf("%v takes %d arguments", g, len(g.typ.params))
	}
	for n, arg := range c.args {
		if err := errors.Join(f.checkStatic(arg, false), checkInitFits(g.typ.params[n], 0, arg)); err != nil {
			return fmt.Errorf("calling %v: %w", g, err)
		}
	}
	return nil
}
