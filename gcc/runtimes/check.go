package runtimes

import (
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
	"github.com/gimbal-gcc/gimbal/ir"
)

// Check compares what a patch has declared in funcs with what the runtime defines.
// expected are the names that the pass says are the runtime's.
func (r *Runtime) Check(expected []string, funcs []*ir.Func) error {
	for _, name := range expected {
		switch d := r.definitions[name]; {
		case d == nil:
			weak := slices.DeleteFunc(slices.Sorted(maps.Keys(r.definitions)), func(name string) bool { return r.definitions[name].private() })
			return fmt.Errorf("its runtime does not define %s%s", name, suggest.Hint(name, weak))
		case d.private():
			return fmt.Errorf("%s is static in its runtime, so a unit cannot use it: make it weak", name)
		}
	}
	c := checker{r, map[*ir.Value]bool{}}
	for _, fn := range funcs {
		if err := c.values(fn.DataOperands()); err != nil {
			return err
		}
		for _, block := range fn.Blocks() {
			for _, i := range append(block.Phis(), block.Instrs()...) {
				if err := c.instr(i); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

type checker struct {
	*Runtime
	seen map[*ir.Value]bool
}

func (c checker) instr(i *ir.Instr) error {
	if err := c.values(slices.Concat(i.Results(), i.Args(), []*ir.Value{i.CalleeValue()})); err != nil {
		return err
	}
	for _, result := range i.Results() {
		if d := c.definitionOf(result.Base()); result.IsPlace() && d != nil && d.readOnly() {
			return fmt.Errorf("it stores to %s, which is const in its runtime", d.Name)
		}
	}
	return nil
}

func (c checker) values(values []*ir.Value) error {
	for _, v := range values {
		if v == nil || v.Kind() != ir.GlobalRef && len(v.Args()) == 0 || c.seen[v] {
			continue
		}
		c.seen[v] = true
		if d := c.definitionOf(v); d != nil {
			if err := d.fits(v.Global()); err != nil {
				return fmt.Errorf("it declares %s as %v, but in its runtime %w", d.Name, v.Global().Type(), err)
			}
		}
		if err := c.values(v.Args()); err != nil {
			return err
		}
	}
	return nil
}

// definitionOf returns what the runtime has for a global that a pass has declared, or nil.
// Those have no place in the source.
func (r *Runtime) definitionOf(v *ir.Value) *definition {
	if v == nil || v.Kind() != ir.GlobalRef || v.Global().Pos().Line != 0 {
		return nil
	}
	if d := r.definitions[v.Global().Symbol()]; d != nil && !d.private() {
		return d
	}
	return nil
}

func (d *definition) readOnly() bool {
	for t := d.typ; t != nil; t = inside(t) {
		if qualified, ok := t.(*dwarf.QualType); ok && qualified.Qual == "const" {
			return true
		}
	}
	return d.section&elf.SHF_WRITE == 0
}

func (d *definition) fits(g *ir.Global) error {
	declared, isFunction := g.Type(), d.isCode()
	switch {
	case isFunction && declared.Kind() != ir.FuncType:
		return errors.New("it is a function")
	case !isFunction && declared.Kind() == ir.FuncType:
		return errors.New("it is a variable")
	case d.threadLocal() && !g.Is(ir.ThreadLocal):
		return errors.New("it is thread-local: mark it so")
	case !d.threadLocal() && g.Is(ir.ThreadLocal):
		return errors.New("it is not thread-local")
	case d.typ == nil:
		return nil
	case isFunction:
		return functionFits(declared, d.typ.(*dwarf.FuncType))
	}
	// A pass may use only the start of an array or a struct, and see a struct as an array of words.
	asWords := declared.Kind() == ir.ArrayType
	for declared.Kind() == ir.ArrayType {
		declared = declared.Elem()
	}
	free := shapeOf(bare(d.typ)) == aggregate && (asWords || declaredShape(declared) == aggregate)
	if first := firstShapes(d.typ); !free && !slices.Contains(first, declaredShape(declared)) {
		return fmt.Errorf("it holds %v", first[0])
	}
	if size, _ := g.Type().Size(); uint64(size) > d.Size {
		return fmt.Errorf("it has %d bytes, not %d", d.Size, size)
	}
	return nil
}

func functionFits(declared *ir.Type, defined *dwarf.FuncType) error {
	params, variadic := defined.ParamType, false
	if n := len(params); n > 0 {
		if _, variadic = params[n-1].(*dwarf.DotDotDotType); variadic {
			params = params[:n-1]
		}
	}
	switch {
	case variadic && !declared.IsVariadic():
		return errors.New("it is variadic")
	case !variadic && declared.IsVariadic():
		return errors.New("it is not variadic")
	case len(params) != len(declared.Params()):
		return fmt.Errorf("the number of its parameters is %d", len(params))
	}
	for n, param := range declared.Params() {
		if shapeOf(params[n]) != declaredShape(param) {
			return fmt.Errorf("parameter %d is %v", n+1, shapeOf(params[n]))
		}
	}
	result := shapeOf(defined.ReturnType)
	ignored := declared.Elem().Kind() == ir.VoidType && (result.kind == ir.IntType || result.kind == ir.PointerType)
	if !ignored && result != declaredShape(declared.Elem()) {
		return fmt.Errorf("it returns %v", result)
	}
	return nil
}

// A shape is what decides how a value is passed. Signedness and the type behind a pointer do not.
type shape struct {
	kind  ir.TypeKind
	bytes int64 // of a number
}

var aggregate = shape{kind: ir.StructType}

func (s shape) String() string {
	switch s.kind {
	case ir.VoidType:
		return "nothing"
	case ir.PointerType:
		return "a pointer"
	case ir.IntType:
		return fmt.Sprintf("an integer of %d bits", 8*s.bytes)
	case ir.FloatType:
		return fmt.Sprintf("a float of %d bits", 8*s.bytes)
	}
	return "no scalar"
}

func declaredShape(t *ir.Type) shape {
	size, _ := t.Size()
	switch t.Kind() {
	case ir.VoidType, ir.PointerType:
		return shape{kind: t.Kind()}
	case ir.BoolType, ir.IntType:
		return shape{ir.IntType, size}
	case ir.FloatType:
		return shape{ir.FloatType, size}
	}
	return aggregate
}

func shapeOf(t dwarf.Type) shape {
	switch t.(type) {
	case *dwarf.QualType, *dwarf.TypedefType:
		return shapeOf(inside(t))
	case *dwarf.VoidType:
		return shape{kind: ir.VoidType}
	case *dwarf.PtrType:
		return shape{kind: ir.PointerType}
	case *dwarf.BoolType, *dwarf.CharType, *dwarf.UcharType, *dwarf.IntType, *dwarf.UintType, *dwarf.EnumType:
		return shape{ir.IntType, t.Size()}
	case *dwarf.FloatType:
		return shape{ir.FloatType, t.Size()}
	}
	return aggregate
}

// firstShapes returns what lies at the start of a type: one thing, or for a union several.
func firstShapes(t dwarf.Type) []shape {
	var shapes []shape
	if record, ok := bare(t).(*dwarf.StructType); ok {
		for _, field := range record.Field {
			if field.ByteOffset == 0 && field.BitSize == 0 {
				shapes = append(shapes, firstShapes(field.Type)...)
			}
		}
	}
	return append(shapes, shapeOf(bare(t)))
}

// inside returns what a qualifier, a typedef or an array is of, or nil.
func inside(t dwarf.Type) dwarf.Type {
	switch t := t.(type) {
	case *dwarf.QualType:
		return t.Type
	case *dwarf.TypedefType:
		return t.Type
	case *dwarf.ArrayType:
		return t.Type
	}
	return nil
}

// bare returns a type without its qualifiers, typedefs and array bounds.
func bare(t dwarf.Type) dwarf.Type {
	for inside(t) != nil {
		t = inside(t)
	}
	return t
}
