package analysis

// This file lowers places: their addresses, their names, and copies of structs.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

const (
	maxCopied    = 32      // the fields of a struct that a copy of it keeps
	maxDescribed = 8       // the steps in the name of a value
	maxSpelt     = 6       // the steps in a test that tell it from others
	maxShortText = 8       // the bytes of a string that is kept although it is no format
	openEnded    = 1 << 30 // the size of an array whose length is not known
)

func isPointer(t *ir.Type) bool { return t != nil && t.Kind() == ir.PointerType }

func isAggregate(t *ir.Type) bool {
	return t.Kind() == ir.StructType || t.Kind() == ir.UnionType || t.Kind() == ir.ArrayType
}

func sizeOf(t *ir.Type) int64 {
	if size, known := t.Size(); known && size > 0 {
		return size
	} else if t.Kind() == ir.ArrayType {
		return openEnded
	}
	return 1
}

func (o operand) plus(n int64) operand {
	o.Offset += n
	return o
}

// field returns the address of a part that lies some bytes past o.
func (o operand) field(offset, size int64) operand {
	o.Offset += offset
	o.Part = part{o.Offset, o.Offset + size}
	return o
}

func (l *lowerer) local() operand {
	l.count++
	return operand{Kind: isLocal, N: l.count}
}

func (l *lowerer) address(place *ir.Value) operand {
	switch place.Kind() {
	case ir.Local:
		if _, known := l.operands[place]; !known {
			l.operands[place] = l.local()
		}
		return l.operands[place]
	case ir.GlobalRef:
		return l.global(place.Global())
	case ir.StringConst:
		if text, _ := ir.String(place); len(text) <= maxShortText || strings.Contains(text, "%") {
			return operand{Kind: isString, Text: text}
		}
		return operand{Kind: isString}
	case ir.Deref:
		return l.value(place.Arg(0)).plus(place.Offset())
	case ir.Member:
		if f := place.Field(); f.BitOffset >= 0 {
			return l.address(place.Arg(0)).field(f.BitOffset/8, sizeOf(place.Type()))
		}
	case ir.Element:
		array, size := l.address(place.Arg(0)), sizeOf(place.Type())
		if n, ok := integer(place.Arg(1)); !ok {
			return l.define(instr{Op: opIndex, Args: []operand{array, l.value(place.Arg(1))}, Size: size})
		} else if isAggregate(place.Type()) {
			return array.field(n*size, size)
		} else {
			return array.plus(n * size)
		}
	}
	return operand{}
}

func (l *lowerer) content(t *ir.Type) content {
	if !isPointer(t) {
		if t.Kind() == ir.IntType && t.Bits() == 8 {
			return holdsByte
		}
		return holdsNumber
	}
	node := t.Elem()
	link, known := l.links[node]
	if !known {
		link = pointsTo(node, node)
		l.links[node] = link
	}
	if link {
		return holdsLink
	}
	return holdsPointer
}

// pointsTo reports whether a struct, or one within it, has a pointer to a node.
func pointsTo(t, node *ir.Type) bool {
	return slices.ContainsFunc(t.Fields(), func(f ir.Field) bool {
		if !isPointer(f.Type) {
			return pointsTo(f.Type, node)
		}
		// Under -flto a field points to a copy of the type that has only the name.
		to := f.Type.Elem()
		return to.Kind() == ir.StructType && (to.Accepts(node) || to.Name() != "" && to.Name() == node.Name())
	})
}

func (l *lowerer) access(op opcode, t *ir.Type, args ...operand) operand {
	i := instr{Op: op, Args: args, Size: sizeOf(t), Content: l.content(t)}
	if op == opLoad {
		return l.define(i)
	}
	l.emit(i)
	return operand{}
}

// refine says what is special about the place of the last load or store.
func (l *lowerer) refine(place *ir.Value) {
	if isAggregate(place.Type()) || !place.IsPlace() {
		return
	}
	i := &l.block.Instrs[len(l.block.Instrs)-1]
	if f := place.Field(); f.BitWidth != 0 {
		i.Size, i.Content = -1-f.BitOffset%8, holdsNumber
	}
	if place.IsVolatile() && i.Content < holdsPointer {
		i.Content = holdsVolatile
	}
}

// assign stores a value of any type.
func (l *lowerer) assign(to operand, t *ir.Type, v *ir.Value) {
	switch {
	case !isAggregate(t):
		l.access(opStore, t, to, l.value(v))
	case v.IsPlace():
		// GCC makes a memcpy of a struct into an assignment of bytes.
		if p := v.Arg(0); v.Kind() == ir.Deref && isPointer(p.Type()) && p.Type().Elem().Kind() == ir.StructType && sizeOf(p.Type().Elem()) == sizeOf(t) {
			t = p.Type().Elem()
		}
		l.copyStruct(to, l.address(v), t)
	default: // {}, which is all zeros
		l.copyStruct(to, constant(0), t)
	}
}

func (l *lowerer) copyStruct(to, from operand, t *ir.Type) {
	l.emit(instr{Op: opBlur, Args: []operand{to}})
	left := maxCopied
	var visit func(offset int64, t *ir.Type)
	visit = func(offset int64, t *ir.Type) {
		dst, src := to.field(offset, sizeOf(t)), from.field(offset, sizeOf(t))
		switch {
		case left == 0:
		case t.Kind() == ir.StructType:
			for _, f := range t.Fields() {
				if f.BitOffset >= 0 && f.BitWidth == 0 {
					visit(offset+f.BitOffset/8, f.Type)
				}
			}
		case t.Kind() == ir.ArrayType && isPointer(t.Elem()) && t.Len() <= maxCopied/4:
			for n := range t.Len() {
				visit(offset+n*sizeOf(t.Elem()), t.Elem())
			}
		case isAggregate(t):
			left--
			l.emit(instr{Op: opCopy, Args: []operand{dst, src}})
		case from.Kind == isConstant:
			left--
			l.access(opStore, t, dst, constant(0))
		case t.Kind() != ir.FloatType:
			left--
			l.access(opStore, t, dst, l.access(opLoad, t, src))
		}
	}
	visit(0, t)
}

// copiesStruct lowers a memcpy of one whole struct as an assignment, and reports whether the call is one.
func (l *lowerer) copiesStruct(name string, call *ir.Instr) bool {
	size, known := integer(call.Arg(2))
	if name = plainName(name); !known || name != "memcpy" && name != "memmove" {
		return false
	}
	for _, v := range call.Args()[:2] {
		if t := v.Type(); isPointer(t) && t.Elem().Kind() == ir.StructType && sizeOf(t.Elem()) == size {
			l.operands[call.Result()] = l.value(call.Arg(0))
			l.copyStruct(l.value(call.Arg(0)), l.value(call.Arg(1)), t.Elem())
			return true
		}
	}
	return false
}

// describe returns a value much as the source writes it, or "". The name of an address is that of its place.
func describe(v *ir.Value, depth int) string {
	if depth == 0 {
		return ""
	}
	around := func(before string, inner *ir.Value, after string) string {
		if text := describe(inner, depth-1); text != "" {
			return before + text + after
		}
		return ""
	}
	switch v.Kind() {
	case ir.Reg, ir.Local:
		// GCC's own temporaries have a dot in their names.
		if name := v.Name(); name != "" && !strings.ContainsAny(name, ".<") {
			return name
		}
		if def := v.Def(); def != nil && slices.Contains([]ir.Op{ir.Load, ir.Copy, ir.Convert, ir.PtrAdd}, def.Op()) {
			return around("", def.Arg(0), "")
		} else if def != nil && def.Callee() != nil {
			return def.Callee().Name() + "()"
		}
	case ir.GlobalRef:
		return v.Global().Name()
	case ir.Addr:
		return around("", v.Arg(0), "")
	case ir.Deref:
		return around("*", v.Arg(0), "")
	case ir.Element:
		return around("", v.Arg(0), "[]")
	case ir.Member:
		name := v.Field().Name
		if v.Arg(0).Kind() == ir.Deref {
			return cmp.Or(strings.TrimSuffix(around("", v.Arg(0).Arg(0), "->"+name), "->"), name)
		}
		return cmp.Or(strings.TrimSuffix(around("", v.Arg(0), "."+name), "."), name)
	}
	return ""
}
