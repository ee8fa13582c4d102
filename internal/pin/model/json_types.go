package model

// Types, as JSON.

import (
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// A detail says which records in a type are written with the types of their fields,
// in the dialects that have those. A record may point to itself, and the original
// then recursed until it crashed.
type detail int

const (
	outline detail = iota // none: each field has the unknown type
	inField               // those that the type contains, not those that it points to
	full                  // those that it points to as well
)

type typeKey struct {
	id     uint64
	detail detail
}

// typeText tells a type from those of other shapes.
func (f *Firing) typeText(id uint64) string { return f.cachedTypeText(id, outline) }

// fullTypeText returns a type as the server is to get it.
func (f *Firing) fullTypeText(id uint64) string { return f.cachedTypeText(id, full) }

func (f *Firing) cachedTypeText(id uint64, d detail) string {
	if !f.hasFieldTypes() {
		d = outline
	}
	key := typeKey{id, d}
	if f.typeTexts[key] == "" {
		f.typeTexts[key] = f.wrapType(f.types[id], d)
	}
	return f.typeTexts[key]
}

func (f *Firing) wrapType(t *link.PinType, d detail) string {
	return f.result("", func(o *object) { o.nest("type", func() { o.describeType(t, d) }) }).Value
}

func (f *Firing) typeResult(id uint64) pin.Message {
	return pin.Message{Attribute: "PluginTypeResult", Value: f.fullTypeText(id)}
}

func (f *Firing) hasFieldTypes() bool {
	return f.Dialect >= pin.DerivedTypes && f.Dialect < pin.FieldNames
}

func (f *Firing) shapeOf(t *link.PinType) link.PinType_Shape {
	shape := t.GetShape()
	if shape == link.PinType_VECTOR && f.Dialect < pin.AllStatements ||
		shape >= link.PinType_FUNCTION && shape != link.PinType_POINTER && f.Dialect < pin.DerivedTypes {
		return link.PinType_OTHER
	}
	return shape
}

func isInteger(shape link.PinType_Shape) bool {
	return shape >= link.PinType_U1 && shape <= link.PinType_I64
}

func (o *object) describeType(t *link.PinType, d detail) {
	shape := o.shapeOf(t)
	part := func(key string, id uint64) { o.raw(key, o.cachedTypeText(id, d)) }
	o.number("id", uint64(shape))
	switch shape {
	case link.PinType_F32, link.PinType_F64:
		o.number("width", uint64(t.Width))
	case link.PinType_FUNCTION:
		part("fnreturntype", t.Elem)
		o.nest("fnargsType", func() { each("argType", t.Params, part) })
	case link.PinType_POINTER:
		if d == inField {
			d = outline
		}
		part("elementType", t.Elem)
		o.flag("elemConst", t.ElemConst)
	case link.PinType_RECORD:
		o.str("structtype", t.Name)
		o.nest("structelemName", func() { each("elemName", t.Fields, o.str) })
		if o.hasFieldTypes() { // such a server reads only as many names as there are types
			fields := make([]uint64, len(t.Fields))
			if d != outline && !isNewID(t.Id) {
				fields, d = o.askAbout(link.PinQuery_FIELD_TYPES, number(t.Id)).Ids, inField
			}
			o.nest("structelemType", func() { each("elemType", fields, part) })
		}
	case link.PinType_ARRAY:
		part("elementType", t.Elem)
		o.number("arraysize", t.Length)
	case link.PinType_VECTOR:
		part("elementType", t.Elem)
		o.number("vectorelemnum", t.Length)
	default:
		if isInteger(shape) {
			o.number("width", uint64(t.Width))
			o.flag("signed", shape >= link.PinType_I1)
		}
	}
}
