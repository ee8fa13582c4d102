package model

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/transport/pin"
)

// An object is a result being written. PIN's JSON has no arrays, spells numbers
// as strings, and has a value in full wherever it is used, unless brief is set.
type object struct {
	*Firing
	text  []byte
	path  []uint64 // the values being written, outermost first
	brief bool     // a value that the server has cached is written as its id alone
}

// result returns a message that holds one object.
func (f *Firing) result(attribute string, fill func(*object)) pin.Message {
	o := &object{Firing: f}
	o.nest("", func() { fill(o) })
	return pin.Message{Attribute: attribute, Value: string(o.text)}
}

func (o *object) key(key string) {
	if len(o.text) > pin.MaxMessage-64 { // the rest is for the attribute and the closing braces
		refuse("the result is over the PIN server's limit of %d MiB for a message", pin.MaxMessage>>20)
	}
	if len(o.text) == 0 {
		return
	}
	if o.text[len(o.text)-1] != '{' {
		o.text = append(o.text, ',')
	}
	o.text = append(append(append(o.text, '"'), key...), '"', ':')
}

func (o *object) nest(key string, fill func()) {
	o.key(key)
	o.text = append(o.text, '{')
	fill()
	o.text = append(o.text, '}')
}

func (o *object) raw(key, text string) {
	o.key(key)
	o.text = append(o.text, text...)
}

func (o *object) signed(key string, n int64) {
	o.key(key)
	o.text = append(strconv.AppendInt(append(o.text, '"'), n, 10), '"')
}

func (o *object) number(key string, n uint64) { o.signed(key, int64(n)) }

func (o *object) flag(key string, set bool) { o.number(key, bit(set)) }

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

// str turns what is not UTF-8 into U+FFFD, since gRPC would refuse the message.
func (o *object) str(key string, text []byte) {
	quoted, _ := json.Marshal(string(text))
	o.raw(key, string(quoted))
}

// each writes the members of a sequence.
func each[T any](prefix string, list []T, write func(key string, member T)) {
	for i, member := range list {
		write(prefix+strconv.Itoa(i), member)
	}
}

func (o *object) valueList(key, prefix string, ids []uint64) {
	o.nest(key, func() { each(prefix, ids, o.operand) })
}

func (o *object) operand(key string, id uint64) { o.nest(key, func() { o.describe(id) }) }

// describe writes the keys of a value. Where it contains itself, the null value is written.
func (o *object) describe(id uint64) {
	if o.brief && o.cached[id] {
		o.number("id", id)
		return
	}
	v := o.values[id]
	if v == nil || slices.Contains(o.path, id) {
		v = &link.PinValue{Code: link.PinValue_OTHER}
	}
	o.path = append(o.path, id)
	o.describeValue(v)
	o.path = o.path[:len(o.path)-1]
}

// firstUnknownCode returns the dialect's code for all other values, which follows those that it knows.
func (f *Firing) firstUnknownCode() link.PinValue_Code {
	switch {
	case f.Dialect < pin.AllStatements:
		return link.PinValue_SSA + 1
	case f.Dialect < pin.CallGraph:
		return link.PinValue_COMPONENT + 1
	}
	return link.PinValue_OTHER
}

func (o *object) describeValue(v *link.PinValue) {
	o.number("id", v.Id)
	o.raw("retType", o.fullTypeText(v.Type))
	if other := o.firstUnknownCode(); v.Code >= other {
		o.number("defCode", uint64(other))
		return
	}
	o.number("defCode", uint64(v.Code))
	if v.Code != link.PinValue_INTEGER {
		o.flag("readOnly", v.ReadOnly)
	}
	parts := func(keys ...string) {
		for i, part := range v.Parts {
			o.operand(keys[i], part)
		}
	}
	switch v.Code {
	case link.PinValue_MEM_REF, link.PinValue_ARRAY_REF:
		parts("base", "offset")
	case link.PinValue_INTEGER:
		o.signed("value", v.Number)
	case link.PinValue_SSA:
		o.signed("version", v.Number)
		o.number("nameVarId", v.Link)
		o.flag("ssaParmDecl", v.OfParameter)
		o.number("definingId", v.Definition)
	case link.PinValue_LIST:
		o.flag("hasPurpose", len(v.Parts) > 1)
		o.valueList("operands", "", v.Parts)
	case link.PinValue_STRING:
		o.str("str", v.Text)
	case link.PinValue_DECL, link.PinValue_FIELD, link.PinValue_TYPE_DECL:
		o.flag("addressable", v.Addressable)
		o.flag("used", v.Used)
		o.signed("uid", v.Number)
		o.number("chain", v.Link)
		parts("name", "initial", "fieldOffset", "fieldBitOffset")
	case link.PinValue_ADDRESS:
		parts("operand")
	case link.PinValue_CONSTRUCTOR:
		var indexes, elements []uint64
		for pair := range slices.Chunk(v.Parts, 2) {
			indexes, elements = append(indexes, pair[0]), append(elements, pair[1])
		}
		o.signed("len", int64(len(elements)))
		o.valueList("idx", "", indexes)
		o.valueList("val", "", elements)
	case link.PinValue_VECTOR:
		o.signed("len", int64(len(v.Parts)))
		o.valueList("elements", "", v.Parts)
	case link.PinValue_SCOPE:
		o.number("supercontext", v.Link)
		parts("vars", "subblocks", "chain", "abstract_origin")
	case link.PinValue_COMPONENT:
		parts("component", "field")
	}
}
