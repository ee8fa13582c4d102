package main

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

func (m *mutator) valueCount() int { return len(m.fn.Values) + len(m.patch.Values) }

func (m *mutator) valueAt(id uint32) *wire.Value {
	if n := int(id) - 1 - len(m.fn.Values); n >= 0 && n < len(m.patch.Values) {
		if v := m.patch.Values[n]; v.Origin == 0 {
			return v
		}
		id = m.patch.Values[n].Origin
	}
	if id == 0 || int(id) > len(m.fn.Values) {
		return new(wire.Value)
	}
	return m.fn.Values[id-1]
}

func (m *mutator) add(v *wire.Value) uint32 {
	m.patch.Values = append(m.patch.Values, v)
	return uint32(m.valueCount())
}

func (m *mutator) addType(t *wire.Type) uint32 {
	m.patch.Types = append(m.patch.Types, t)
	return m.fn.TypeCount + uint32(len(m.patch.Types))
}

// typ returns a type that the function uses, any of the unit's, or a new one.
func (m *mutator) typ() uint32 {
	switch m.r.IntN(6) {
	case 0:
		return m.upTo(int(m.fn.TypeCount))
	case 1:
		kind := pick(m.r, []wire.Type_Kind{wire.Type_BOOL, wire.Type_INT, wire.Type_INT, wire.Type_FLOAT})
		return m.addType(&wire.Type{Kind: kind, Bits: 8 << m.r.IntN(4), Flags: uint32(m.r.IntN(2))})
	}
	return m.valueAt(m.upTo(m.valueCount())).Type
}

// value returns an existing value, or a new one of up to some depth.
func (m *mutator) value(depth int) uint32 {
	if depth == 0 || m.r.IntN(2) == 0 {
		return m.upTo(m.valueCount())
	}
	part := m.value(depth - 1)
	switch v := (&wire.Value{Type: m.typ(), Args: []uint32{part}}); m.r.IntN(6) {
	case 0:
		v.Kind, v.Int = wire.Value_DEREF, int64(m.r.IntN(40)-8)
		return m.add(v)
	case 1:
		v.Kind, v.Type = wire.Value_ADDR, m.addType(&wire.Type{Kind: wire.Type_POINTER, Elem: m.valueAt(part).Type})
		return m.add(v)
	case 2:
		v.Kind, v.Index = wire.Value_FIELD, m.upTo(3)
		return m.add(v)
	case 3:
		v.Kind, v.Args = wire.Value_INDEX, append(v.Args, m.value(0))
		return m.add(v)
	case 4:
		return m.add(&wire.Value{Kind: wire.Value_LOCAL, Type: v.Type})
	}
	return m.constant(m.typ())
}

func (m *mutator) constant(t uint32) uint32 {
	if m.r.IntN(4) == 0 {
		return m.add(&wire.Value{Kind: wire.Value_FLOAT, Type: t, Text: []byte(pick(m.r, []string{"NaN", "-Inf", "0x1.8p+01", "0x1p+9999"}))})
	}
	return m.add(&wire.Value{Kind: wire.Value_INT, Type: t, Int: pick(m.r, []int64{0, 0, 1, -1, 7, 200, 1 << 40})})
}

// like returns a value that has a fair chance of fitting where another is.
func (m *mutator) like(id uint32) uint32 {
	old := m.valueAt(id)
	switch m.r.IntN(6) {
	case 0:
		return m.value(2)
	case 1:
		return m.constant(old.Type)
	case 2, 3:
		if len(old.Args) > 0 && int(id) <= len(m.fn.Values) {
			args, n := slices.Clone(old.Args), m.r.IntN(len(old.Args))
			args[n] = m.like(args[n])
			return m.add(&wire.Value{Origin: id, Args: args})
		}
	}
	var alike []uint32
	for other := range uint32(m.valueCount()) {
		if m.valueAt(other+1).Type == old.Type {
			alike = append(alike, other+1)
		}
	}
	return pick(m.r, alike)
}
