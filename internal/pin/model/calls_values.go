package model

import (
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// valueCalls describe and make operands.
func valueCalls() map[string]handler {
	return map[string]handler{
		"ConfirmValue":  with((*Firing).confirmValue),
		"CreateConstOp": with((*Firing).createConst),
		"BuildMemRef":   with((*Firing).buildMemRef),
		"CreateSSAOp":   with(func(f *Firing, p wrappedType) pin.Message { return f.valueResult(f.newName(f.rebuild(p)).Id) }),
		"CopySSAOp":     with(func(f *Firing, p anID) pin.Message { return f.valueResult(f.copyName(f.name(p.ID)).Id) }),
	}
}

// A wrappedType is a type as the server sends it.
type wrappedType struct {
	Type *struct {
		ID, ElemConst             number
		ArraySize, VectorElemNum  number
		ElementType, FnReturnType wrappedType
		FnArgsType                sequence[wrappedType]
		StructType                string
		StructElemName            sequence[string]
	}
}

// rebuild returns a type of that shape. Integers and floats are the standard
// ones; for any other shape, the type that it came from is preferred.
func (f *Firing) rebuild(wrapped wrappedType) uint64 {
	from := wrapped.Type
	if from == nil || from.ID > number(link.PinType_VECTOR) {
		refuse("a type is missing, or has an unknown id")
	}
	t := &link.PinType{Shape: link.PinType_Shape(from.ID), ElemConst: from.ElemConst != 0, Length: uint64(from.ArraySize | from.VectorElemNum)}
	switch t.Shape {
	case link.PinType_F32, link.PinType_F64:
		t.Width = 32 << (t.Shape - link.PinType_F32)
	case link.PinType_FUNCTION:
		t.Elem = f.rebuild(from.FnReturnType)
		for _, param := range from.FnArgsType {
			t.Params = append(t.Params, f.rebuild(param))
		}
	case link.PinType_POINTER, link.PinType_ARRAY, link.PinType_VECTOR:
		t.Elem, t.IsAggregate = f.rebuild(from.ElementType), t.Shape == link.PinType_ARRAY
	case link.PinType_RECORD:
		t.Name = []byte(from.StructType)
		for _, field := range from.StructElemName {
			t.Fields = append(t.Fields, []byte(field))
		}
	default:
		if isInteger(t.Shape) {
			t.Width = []uint32{1, 8, 16, 32, 64}[(t.Shape-link.PinType_U1)%5]
		}
	}
	text := f.wrapType(t, outline)
	if f.shapes[text] == 0 {
		f.shapes[text] = f.findOrAddType(t, text)
	}
	return f.shapes[text]
}

func (f *Firing) findOrAddType(t *link.PinType, text string) uint64 {
	if t.Shape >= link.PinType_FUNCTION || t.Width == 1 {
		for _, id := range slices.Sorted(maps.Keys(f.types)) {
			if f.types[id].Shape == t.Shape && f.typeText(id) == text {
				return id
			}
		}
	}
	t.Id = f.newID()
	f.types[t.Id] = t
	return t.Id
}

func (f *Firing) newValue(v *link.PinValue) *link.PinValue {
	v.Id = f.newID()
	f.values[v.Id] = v
	return v
}

// newName makes an SSA name, with the version that GCC would give it.
func (f *Firing) newName(typ uint64) *link.PinValue {
	var version int64
	if fn := f.current(); fn != nil && len(fn.FreeVersions) > 0 {
		if version = int64(fn.FreeVersions[0]); len(fn.FreeVersions) > 1 {
			fn.FreeVersions = fn.FreeVersions[1:]
		} else {
			fn.FreeVersions[0]++
		}
	}
	return f.newValue(&link.PinValue{Code: link.PinValue_SSA, Type: typ, Number: version})
}

// copyName makes another name of the same variable as old, which may be the variable itself.
func (f *Firing) copyName(old *link.PinValue) *link.PinValue {
	v := f.newName(old.Type)
	v.ReadOnly, v.Link, v.OfParameter, v.IsVirtual = old.ReadOnly, old.Link, old.OfParameter, old.IsVirtual
	if old.Code == link.PinValue_DECL {
		v.Link = old.Id
	}
	return v
}

func (f *Firing) confirmValue(p aValue) pin.Message {
	if f.value(p.ValID).Code == link.PinValue_FIELD {
		f.askAbout(link.PinQuery_DESCRIBE, p.ValID) // it may have been laid out since
	}
	return f.valueResult(uint64(p.ValID))
}

// A constant has one id, as it has one tree in GCC.
type constant struct {
	shape string
	value int64
}

func (f *Firing) createConst(p struct {
	wrappedType
	Value number
}) pin.Message {
	t, n := f.types[f.rebuild(p.wrappedType)], int64(p.Value)
	switch unused := 64 - t.Width; {
	case t.Shape == link.PinType_F32 || t.Shape == link.PinType_F64:
		return f.valueResult(f.newValue(&link.PinValue{Code: link.PinValue_OTHER, Type: t.Id, Number: n}).Id)
	case t.Shape == link.PinType_BOOL:
		n &= 1
	case t.Shape == link.PinType_POINTER:
	case !isInteger(t.Shape):
		refuse("a constant must be an integer, a pointer or a float")
	case t.Shape >= link.PinType_I1:
		n = n << unused >> unused
	default:
		n = int64(uint64(n) << unused >> unused)
	}
	key := constant{f.typeText(t.Id), n}
	if f.constants[key] == 0 {
		f.constants[key] = f.findConstant(key, t.Id)
	}
	return f.valueResult(f.constants[key])
}

func (f *Firing) findConstant(key constant, typ uint64) uint64 {
	var same []uint64
	for id, v := range f.values {
		if v.Code == link.PinValue_INTEGER && v.Number == key.value && f.typeText(v.Type) == key.shape {
			same = append(same, id)
		}
	}
	if len(same) > 0 {
		return slices.Min(same)
	}
	return f.newValue(&link.PinValue{Code: link.PinValue_INTEGER, Type: typ, Number: key.value}).Id
}

func (f *Firing) buildMemRef(p struct {
	BaseID, OffsetID number
	Type             wrappedType
}) pin.Message {
	base, offset := f.value(p.BaseID), f.value(p.OffsetID)
	if offset.Code != link.PinValue_INTEGER {
		refuse("the offset must be a constant")
	}
	ref := &link.PinValue{Code: link.PinValue_MEM_REF, Type: f.rebuild(p.Type), Parts: []uint64{base.Id, offset.Id}}
	return f.valueResult(f.newValue(ref).Id)
}

// isMemory reports whether a value is known to name memory.
func isMemory(v *link.PinValue) bool {
	switch v.Code {
	case link.PinValue_MEM_REF, link.PinValue_ARRAY_REF, link.PinValue_COMPONENT, link.PinValue_DECL, link.PinValue_STRING:
		return !v.IsRegister
	default:
		return v.Code == link.PinValue_OTHER && len(v.Parts) > 0
	}
}

// isScalar reports whether a value's type is one that an SSA name can have.
func (f *Firing) isScalar(v *link.PinValue) bool {
	t := f.types[v.Type]
	return t != nil && !t.IsAggregate && t.Shape != link.PinType_VOID && t.Shape != link.PinType_FUNCTION
}
