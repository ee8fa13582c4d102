package model

// The values and types of a patch.

import (
	"maps"
	"slices"
	"strconv"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// countZeros is what a new call goes to if the pass names no function.
const countZeros = "__builtin_ctzll"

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
	return v.Kind == wire.Value_DEREF || v.Flags&uint32(wire.Value_PLACE) != 0
}

// operand returns a value's number, and declares it if the pass made it.
func (p *patcher) operand(id uint64) uint32 {
	if p.valueNumbers[id] != 0 {
		return p.valueNumbers[id]
	}
	v := p.values[id]
	if !isMade(id) || v.IsVirtual || len(v.Parts) > 0 && v.Code != link.PinValue_MEM_REF {
		refuse("value %d, %s, is not one that this function can use", id, p.valueText(id))
	}
	stated := &wire.Value{Type: p.typ(v.Type)}
	switch v.Code {
	case link.PinValue_SSA:
		stated.Kind = wire.Value_REG
	case link.PinValue_INTEGER:
		stated.Kind, stated.Int = wire.Value_INT, v.Number
		if shape := p.types[v.Type].Shape; v.Number < 0 && (shape == link.PinType_U64 || shape == link.PinType_POINTER) {
			stated.Int, stated.Words = 0, []uint64{uint64(v.Number), 0}
		}
	case link.PinValue_MEM_REF:
		// Stated anew for each use, since its pointer may need a statement there.
		stated.Kind, stated.Args, stated.Int = wire.Value_DEREF, []uint32{p.inRegister(v.Parts[0])}, p.values[v.Parts[1]].Number
		return p.addValue(stated)
	default:
		stated.Kind, stated.Text = wire.Value_FLOAT, []byte(strconv.FormatFloat(float64(v.Number), 'x', -1, 64))
	}
	p.valueNumbers[id] = p.addValue(stated)
	return p.valueNumbers[id]
}

func (p *patcher) inRegister(id uint64) uint32 {
	number := p.operand(id)
	if p.valueAt(number).Kind == wire.Value_REG {
		return number
	}
	register := p.addValue(&wire.Value{Kind: wire.Value_REG, Type: p.valueAt(number).Type})
	p.stated.Stmts = append(p.stated.Stmts, &wire.Stmt{Op: wire.Op_OP_COPY, Results: []uint32{register}, Args: []uint32{number}})
	return register
}

func (p *patcher) callee(s *stmt) uint32 {
	symbol := countZeros
	if s.callee != 0 {
		symbol = string(p.symbols[s.callee])
	}
	if symbol == "" {
		refuse("new code cannot call '%s' here: it may throw or not return, or GCC has done with it", s.Text)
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
	p.patch.Globals = append(p.patch.Globals, &wire.Global{Name: symbol, Type: typ, Flags: uint32(wire.Global_PUBLIC)})
	index := p.snapshot.GlobalCount + uint32(len(p.patch.Globals))
	p.callees[symbol] = p.addValue(&wire.Value{Kind: wire.Value_GLOBAL, Type: typ, Index: index})
	return p.callees[symbol]
}

// renamed brings UpdateSSA's changes into a stated statement.
func (p *patcher) renamed(stated *wire.Stmt, s *stmt) *wire.Stmt {
	names := map[uint32]uint32{}
	for _, old := range slices.Sorted(maps.Keys(s.renamed)) {
		names[p.operand(old)] = p.operand(s.renamed[old])
	}
	for i, result := range stated.Results {
		if p.valueAt(result).Kind != wire.Value_REG {
			stated.Results[i] = p.withNames(result, names)
		}
	}
	for i, arg := range stated.Args {
		stated.Args[i] = p.withNames(arg, names)
	}
	stated.Callee, stated.Chain = p.withNames(stated.Callee, names), p.withNames(stated.Chain, names)
	return stated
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
	t, stated := p.types[id], &wire.Type{}
	switch shape := t.GetShape(); {
	case shape == link.PinType_VOID:
		stated.Kind = wire.Type_VOID
	case shape == link.PinType_BOOL:
		stated.Kind = wire.Type_BOOL
	case isInteger(shape):
		stated.Kind, stated.Bits, stated.Flags = wire.Type_INT, t.Width, uint32(bit(shape < link.PinType_I1))*uint32(wire.Type_UNSIGNED)
	case shape == link.PinType_F32 || shape == link.PinType_F64:
		stated.Kind, stated.Bits = wire.Type_FLOAT, t.Width
	case shape == link.PinType_POINTER:
		// To GIMPLE, all pointers to data are alike.
		stated.Kind = wire.Type_POINTER
		if p.types[t.Elem].Shape == link.PinType_FUNCTION {
			stated.Elem = p.typ(t.Elem)
		} else {
			stated.Elem = p.addType(&wire.Type{Kind: wire.Type_VOID})
		}
	case shape == link.PinType_ARRAY:
		stated.Kind, stated.Elem, stated.Length = wire.Type_ARRAY, p.typ(t.Elem), t.Length
	case shape == link.PinType_FUNCTION:
		stated.Kind, stated.Elem, stated.Flags = wire.Type_FUNCTION, p.typ(t.Elem), uint32(wire.Type_VARIADIC)
		for _, param := range t.Params {
			if p.types[param].Shape == link.PinType_VOID {
				stated.Flags = 0
			} else {
				stated.Params = append(stated.Params, p.typ(param))
			}
		}
	default:
		refuse("no type of GCC's is known to have the shape %s", p.typeText(id))
	}
	p.typeNumbers[id] = p.addType(stated)
	return p.typeNumbers[id]
}
