package model

// The values and types of a patch.

import (
	"maps"
	"slices"
	"strconv"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// countTrailingZeros is the callee of a new call if the pass names no function.
const countTrailingZeros = "__builtin_ctzll"

func (p *patcher) addValue(v *wire.Value) uint32 {
	p.patch.Values = append(p.patch.Values, v)
	return uint32(len(p.snapshot.Values) + len(p.patch.Values))
}

func (p *patcher) addType(t *wire.Type) uint32 {
	p.patch.Types = append(p.patch.Types, t)
	return p.snapshot.TypeCount + uint32(len(p.patch.Types))
}

func (p *patcher) valueAt(number uint32) *wire.Value {
	if old := uint32(len(p.snapshot.Values)); number > old {
		return p.patch.Values[number-old-1]
	}
	return p.snapshot.Values[number-1]
}

func (p *patcher) isPlace(number uint32) bool {
	v := p.valueAt(number)
	if v.Origin != 0 {
		v = p.valueAt(v.Origin)
	}
	return v.Kind == wire.Value_DEREF || v.Flags&uint32(wire.Value_PLACE) != 0
}

// operand returns a value's number, and declares it if the pass made it.
func (p *patcher) operand(id uint64) uint32 {
	if p.valueNumbers[id] != 0 {
		return p.valueNumbers[id]
	}
	v := p.values[id]
	if !isNewID(id) || v.IsVirtual || len(v.Parts) > 0 && v.Code != link.PinValue_MEM_REF {
		refuse("value %d, %s, is not one that this function can use", id, p.valueText(id))
	}
	encoded := &wire.Value{Type: p.typ(v.Type)}
	switch v.Code {
	case link.PinValue_SSA:
		encoded.Kind = wire.Value_REG
	case link.PinValue_INTEGER:
		encoded.Kind, encoded.Int = wire.Value_INT, v.Number
		if shape := p.types[v.Type].Shape; v.Number < 0 && (shape == link.PinType_U64 || shape == link.PinType_POINTER) {
			encoded.Int, encoded.Words = 0, []uint64{uint64(v.Number), 0}
		}
	case link.PinValue_MEM_REF:
		// Encoded again for each use, since its pointer may need a statement there.
		encoded.Kind, encoded.Args, encoded.Int = wire.Value_DEREF, []uint32{p.inRegister(v.Parts[0])}, p.values[v.Parts[1]].Number
		return p.addValue(encoded)
	default:
		encoded.Kind, encoded.Text = wire.Value_FLOAT, []byte(strconv.FormatFloat(float64(v.Number), 'x', -1, 64))
	}
	p.valueNumbers[id] = p.addValue(encoded)
	return p.valueNumbers[id]
}

func (p *patcher) inRegister(id uint64) uint32 {
	number := p.operand(id)
	if p.valueAt(number).Kind == wire.Value_REG {
		return number
	}
	register := p.addValue(&wire.Value{Kind: wire.Value_REG, Type: p.valueAt(number).Type})
	op := wire.Op_OP_COPY
	if p.isPlace(number) {
		op = wire.Op_OP_LOAD
	}
	p.emit(&wire.Stmt{Op: op, Results: []uint32{register}, Args: []uint32{number}})
	return register
}

func (p *patcher) callee(s *stmt) uint32 {
	symbol := countTrailingZeros
	if s.callee != 0 {
		symbol = string(p.symbols[s.callee])
	}
	if symbol == "" {
		refuse("new code cannot call '%s' here: it returns twice or is nested, or GCC has done with it", s.Text)
	}
	if p.callees[symbol] != 0 {
		return p.callees[symbol]
	}
	var typ uint32
	if s.callee != 0 {
		typ = p.typ(p.values[s.callee].Type)
	} else {
		word := p.addType(&wire.Type{Kind: wire.Type_INT, Bits: 64, Flags: uint32(wire.Type_UNSIGNED)})
		typ = p.addType(&wire.Type{Kind: wire.Type_FUNCTION, Elem: p.addType(&wire.Type{Kind: wire.Type_INT, Bits: 32}), Params: []uint32{word}})
	}
	p.patch.Globals = append(p.patch.Globals, &wire.Global{Name: symbol, Type: typ, Flags: uint32(wire.Global_PUBLIC | p.effects[s.callee])})
	index := p.snapshot.GlobalCount + uint32(len(p.patch.Globals))
	p.callees[symbol] = p.addValue(&wire.Value{Kind: wire.Value_GLOBAL, Type: typ, Index: index})
	return p.callees[symbol]
}

// renamed applies UpdateSSA's changes to an encoded statement.
func (p *patcher) renamed(encoded *wire.Stmt, s *stmt) *wire.Stmt {
	names := map[uint32]uint32{}
	for _, old := range slices.Sorted(maps.Keys(s.renamed)) {
		names[p.operand(old)] = p.operand(s.renamed[old])
	}
	for i, result := range encoded.Results {
		if p.valueAt(result).Kind != wire.Value_REG {
			encoded.Results[i] = p.withNames(result, names)
		}
	}
	for i, arg := range encoded.Args {
		encoded.Args[i] = p.withNames(arg, names)
	}
	encoded.Callee, encoded.Chain = p.withNames(encoded.Callee, names), p.withNames(encoded.Chain, names)
	return encoded
}

func (p *patcher) withNames(number uint32, names map[uint32]uint32) uint32 {
	if number == 0 || names[number] != 0 {
		return names[number]
	}
	v := p.valueAt(number)
	args := make([]uint32, len(v.Args))
	for i, arg := range v.Args {
		args[i] = p.withNames(arg, names)
	}
	switch {
	case slices.Equal(args, v.Args):
		return number
	case int(number) <= len(p.snapshot.Values):
		return p.addValue(&wire.Value{Origin: number, Args: args})
	default:
		return p.addValue(&wire.Value{Kind: v.Kind, Type: v.Type, Int: v.Int, Args: args})
	}
}

// typ returns a type's number, and declares it if it has been rebuilt from its shape.
func (p *patcher) typ(id uint64) uint32 {
	if p.typeNumbers[id] != 0 {
		return p.typeNumbers[id]
	}
	t, encoded := p.types[id], &wire.Type{}
	switch shape := t.GetShape(); {
	case shape == link.PinType_VOID:
		encoded.Kind = wire.Type_VOID
	case shape == link.PinType_BOOL:
		encoded.Kind = wire.Type_BOOL
	case isInteger(shape):
		encoded.Kind, encoded.Bits, encoded.Flags = wire.Type_INT, t.Width, uint32(bit(shape < link.PinType_I1))*uint32(wire.Type_UNSIGNED)
	case shape == link.PinType_F32 || shape == link.PinType_F64:
		encoded.Kind, encoded.Bits = wire.Type_FLOAT, t.Width
	case shape == link.PinType_POINTER:
		// To GIMPLE, all pointers to data are alike.
		encoded.Kind = wire.Type_POINTER
		if p.types[t.Elem].Shape == link.PinType_FUNCTION {
			encoded.Elem = p.typ(t.Elem)
		} else {
			encoded.Elem = p.addType(&wire.Type{Kind: wire.Type_VOID})
		}
	case shape == link.PinType_ARRAY:
		encoded.Kind, encoded.Elem, encoded.Length = wire.Type_ARRAY, p.typ(t.Elem), t.Length
	case shape == link.PinType_FUNCTION:
		encoded.Kind, encoded.Elem, encoded.Flags = wire.Type_FUNCTION, p.typ(t.Elem), uint32(wire.Type_VARIADIC)
		for _, param := range t.Params {
			if p.types[param].Shape == link.PinType_VOID {
				encoded.Flags = 0
			} else {
				encoded.Params = append(encoded.Params, p.typ(param))
			}
		}
	default:
		refuse("no type of GCC's is known to have the shape %s", p.typeText(id))
	}
	p.typeNumbers[id] = p.addType(encoded)
	return p.typeNumbers[id]
}
