package ir

// Reading the bytes of a unit's tables, in the way of parse.go.

import (
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// readTables appends to the resolver's tables, and returns the mapped files.
func (r *resolver) readTables(encoded string) (mapped []*wire.MappedFile) {
	// Entries refer to later ones, so all exist before any is filled in.
	var typeCount, globalCount int
	in := wire.Reader{Message: encoded}
	for in.Next() {
		switch in.Field {
		case 1:
			r.info = new(wire.Unit)
			r.note(r.info.UnmarshalVT([]byte(in.Text())))
		case 2:
			typeCount++
		case 3:
			globalCount++
		case 4:
			r.files = append(r.files, in.Text())
		case 5:
			mapped = append(mapped, new(wire.MappedFile))
			r.note(mapped[len(mapped)-1].UnmarshalVT([]byte(in.Text())))
		}
	}
	if r.note(in.Err()); r.err != nil {
		return nil
	}
	types, globals := make([]Type, typeCount), make([]Global, globalCount)
	for n := range types {
		r.types = append(r.types, &types[n])
		types[n].id = uint32(len(r.types))
	}
	for n := range globals {
		r.globals = append(r.globals, &globals[n])
		globals[n].id = uint32(len(r.globals))
	}
	in = wire.Reader{Message: encoded}
	for in.Next() {
		switch in.Field {
		case 2:
			r.readType(&types[0], in.Text())
			types = types[1:]
		case 3:
			r.readGlobal(&globals[0], in.Text())
			globals = globals[1:]
		}
	}
	r.note(in.Err())
	return mapped
}

// readType takes a Type that has only its id.
func (r *resolver) readType(t *Type, message string) {
	var kind, elem uint32
	var fields int
	params := make([]uint32, 0, 16)
	in := wire.Reader{Message: message}
	for in.Next() {
		switch in.Field {
		case 1:
			kind = in.Uint32()
		case 2:
			t.flags = wire.Type_Flag(in.Uint32())
		case 3:
			t.name = in.Text()
		case 4:
			t.size = int64(in.Uint64())
		case 5:
			t.align = int(in.Uint32())
		case 6:
			t.bits = int(in.Uint32())
		case 7:
			elem = in.Uint32()
		case 8:
			t.length = int64(in.Uint64())
		case 9:
			fields++
		case 10:
			params = in.AppendList(params)
		case 11:
			t.family = in.Uint32()
		case 12:
			t.contracts = append(t.contracts, r.readContract(in.Text()))
		case 13:
			t.allocSize = in.AppendList(t.allocSize)
		case 14:
			t.convention = in.Text()
		case 15:
			t.declared = append(t.declared, r.readAttribute(in.Text()))
		}
	}
	r.note(in.Err())
	if kind <= uint32(VectorType) {
		t.kind = TypeKind(kind)
	}
	if t.bits > maxBits {
		r.failf("a type has %d bits", t.bits)
	}
	switch t.kind {
	case PointerType, ArrayType, FuncType, ComplexType, VectorType:
		t.elem = r.typ(elem)
	}
	t.fields, t.params = make([]Field, 0, fields), make([]*Type, len(params))
	in = wire.Reader{Message: message}
	for len(t.fields) < fields && in.Next() {
		if in.Field == 9 {
			t.fields = append(t.fields, r.readField(in.Text()))
		}
	}
	r.note(in.Err())
	for n, id := range params {
		t.params[n] = r.typ(id)
	}
}

func (r *resolver) readContract(message string) Contract {
	var w wire.Contract
	r.note(w.UnmarshalVT([]byte(message)))
	return Contract{w.Nonnull, w.Reads, w.Writes, int(w.CountParam) - 1, int64(w.MinCount)}
}

func (r *resolver) readField(message string) (f Field) {
	var typ uint32
	in := wire.Reader{Message: message}
	for in.Next() {
		switch in.Field {
		case 1:
			f.Name = in.Text()
		case 2:
			typ = in.Uint32()
		case 3:
			f.BitOffset = in.Sint64()
		case 4:
			f.BitWidth = int(in.Uint32())
		case 5:
			f.Annotations = append(f.Annotations, in.Text())
		case 6:
			f.Declared = append(f.Declared, r.readAttribute(in.Text()))
		}
	}
	r.note(in.Err())
	f.Type = r.typ(typ)
	return f
}

func (r *resolver) readGlobal(g *Global, message string) {
	var typ uint32
	in := wire.Reader{Message: message}
	for in.Next() {
		switch in.Field {
		case 1:
			g.name = in.Text()
		case 2:
			g.symbol = in.Text()
		case 3:
			typ = in.Uint32()
		case 4:
			g.flags = Trait(in.Uint32())
		case 5:
			g.pos = r.readPos(in.Text()).pos()
		case 6:
			g.attributes = append(g.attributes, in.Text())
		case 7:
			g.annotations = append(g.annotations, in.Text())
		case 8:
			g.declared = append(g.declared, r.readAttribute(in.Text()))
		case 9:
			g.section = in.Text()
		}
	}
	r.note(in.Err())
	g.typ = r.typ(typ)
}
