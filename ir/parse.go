package ir

// Reading a function's bytes. This is most of what a pass costs, so it goes straight from the
// encoding to the IR. The numbers in this file are those of the fields in ir.proto.

import (
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

func readOutline(function string) (o outline, _ error) {
	in := wire.Reader{Message: function}
	for in.Next() {
		switch in.Field {
		case 1:
			o.self = in.Uint32()
		case 2:
			o.flags = wire.Function_Flag(in.Uint32())
		case 4:
			o.variables++
		case 5:
			o.values++
		case 6:
			o.blocks++
			block := wire.Reader{Message: in.Text()}
			for block.Next() {
				switch block.Field {
				case 1:
					o.stmts++
				case 2:
					o.edges++
				}
			}
		case 7:
			o.typeCount = in.Uint32()
		case 8:
			o.globalCount = in.Uint32()
		}
	}
	return o, in.Err()
}

// A parser reads the fields of one function into slabs that its outline has sized.
type parser struct {
	*decoder
	snapshot *snapshot
	params   []uint32

	values    []Value // these are yet to be filled
	edges     []sourceEdge
	noDetails *stmtDetails
	results   []uint32 // these are for one message at a time
	args      []uint32
}

func (p *parser) readFunction() {
	in := wire.Reader{Message: p.snapshot.encoded}
	for in.Next() {
		switch in.Field {
		case 3:
			p.params = in.AppendList(p.params)
		case 4:
			p.fn.variables = append(p.fn.variables, p.readVariable(in.Text()))
		case 5:
			p.readValue(in.Text())
		case 6:
			p.readBlock(in.Text())
		case 16:
			p.readFoldedCall(in.Text())
		}
	}
	p.note(in.Err())
}

func (p *parser) readVariable(message string) (v Variable) {
	var typ uint32
	in := wire.Reader{Message: message}
	for in.Next() {
		switch in.Field {
		case 1:
			v.Name = in.Text()
		case 2:
			typ = in.Uint32()
		case 3:
			v.Pos = p.readPos(in.Text()).pos()
		case 4:
			v.IsParam = in.Uint64() != 0
		case 5:
			v.Annotations = append(v.Annotations, in.Text())
		case 6:
			v.Attributes = append(v.Attributes, in.Text())
		case 7:
			v.Declared = append(v.Declared, p.readAttribute(in.Text()))
		}
	}
	p.note(in.Err())
	v.Type = p.typ(typ)
	return v
}

func (p *parser) readValue(message string) {
	w := sourceValue{args: p.args[:0]}
	in := wire.Reader{Message: message}
	for in.Next() {
		switch in.Field {
		case 1:
			w.kind = wire.Value_Kind(in.Uint32())
		case 2:
			w.typ = in.Uint32()
		case 3:
			w.flags = wire.Value_Flag(in.Uint32())
		case 4:
			w.args = in.AppendList(w.args)
			p.args = w.args
		case 5:
			w.small = in.Sint64()
		case 6:
			w.words = in.AppendWords(w.words)
		case 7:
			w.name = in.Text()
		case 8:
			w.text = in.Text()
		case 9:
			w.index = in.Uint32()
		}
	}
	p.note(in.Err())
	v := &p.values[0]
	p.fillValue(v, &w)
	p.values, p.decoder.values = p.values[1:], append(p.decoder.values, v)
	v.id, v.flags = uint32(len(p.decoder.values)), w.flags
	p.fn.registers.any = p.fn.registers.any || v.IsRegisterVariable()
}

func (p *parser) readBlock(message string) {
	s := p.snapshot
	in := wire.Reader{Message: message}
	first, edges, loopHints := len(s.stmts), 0, false
	for in.Next() {
		switch in.Field {
		case 1:
			s.stmts = s.stmts[:len(s.stmts)+1]
			stmt := &s.stmts[len(s.stmts)-1]
			stmt.id, stmt.block = uint32(len(s.stmts)), uint32(len(s.blocks)+1)
			p.readStmt(stmt, in.Text())
		case 2:
			p.edges[edges] = p.readEdge(in.Text())
			edges++
		case 3:
			loopHints = in.Uint64() != 0
		}
	}
	p.note(in.Err())
	s.blocks, p.edges = append(s.blocks, sourceBlock{s.stmts[first:], p.edges[:edges], loopHints}), p.edges[edges:]
}

func (p *parser) readEdge(message string) (e sourceEdge) {
	in := wire.Reader{Message: message}
	for in.Next() {
		switch in.Field {
		case 1:
			e.kind = wire.Edge_Kind(in.Uint32())
		case 2:
			e.to = in.Uint32()
		}
	}
	p.note(in.Err())
	return e
}

func (p *parser) readStmt(s *sourceStmt, message string) {
	in := wire.Reader{Message: message}
	s.stmtDetails, p.results, p.args = p.noDetails, p.results[:0], p.args[:0]
	for in.Next() {
		switch in.Field {
		case 1:
			s.op = opOf(wire.Op(in.Uint32()))
		case 2:
			p.results = in.AppendList(p.results)
		case 3:
			p.args = in.AppendList(p.args)
		case 4:
			s.flags = wire.Stmt_Flag(in.Uint32())
		case 5:
			s.file = in.Uint32()
		case 6:
			s.line = in.Uint32()
		case 7:
			s.column = in.Uint32()
		case 9:
			s.compare = opOf(wire.Op(in.Uint32()))
		default:
			if s.stmtDetails == p.noDetails {
				s.stmtDetails = &p.stmtDetails.take(1)[0]
			}
			s.read(&in)
		}
	}
	p.note(in.Err())
	s.results, s.args = p.ids.clone(p.results), p.ids.clone(p.args)
}

func (d *stmtDetails) read(in *wire.Reader) {
	switch in.Field {
	case 8:
		d.blocks = in.AppendList(d.blocks)
	case 10:
		d.callee = in.Uint32()
	case 11:
		d.chain = in.Uint32()
	case 12:
		d.signature = in.Uint32()
	case 13:
		d.name = in.Text()
	case 14:
		d.cases = in.AppendList(d.cases)
	case 22:
		d.linesBefore = in.Uint32()
	case 23:
		d.startOffset = int32(in.Sint64())
	case 24:
		d.linesAfter = in.Uint32()
	case 25:
		d.endColumn = in.Uint32()
	}
}

func (p *parser) readFoldedCall(message string) {
	var callee uint32
	in := wire.Reader{Message: message}
	call := &Instr{id: uint32(cap(p.snapshot.stmts) + len(p.fn.folded) + 1), op: Call}
	for in.Next() {
		switch in.Field {
		case 1:
			callee = in.Uint32()
		case 2:
			call.pos = p.readPos(in.Text())
		}
	}
	p.note(in.Err())
	global := lookup(&p.resolver, "global", p.globals, callee)
	call.callee = &Value{kind: GlobalRef, global: global, typ: global.typ}
	p.fn.folded = append(p.fn.folded, call)
}

func (r *resolver) readPos(message string) position {
	var file, line, column uint32
	in := wire.Reader{Message: message}
	for in.Next() {
		switch in.Field {
		case 1:
			file = in.Uint32()
		case 2:
			line = in.Uint32()
		case 3:
			column = in.Uint32()
		}
	}
	r.note(in.Err())
	return r.at(file, line, column)
}

func (r *resolver) readAttribute(message string) (a Attribute) {
	in := wire.Reader{Message: message}
	for in.Next() {
		switch in.Field {
		case 1:
			a.Name = in.Text()
		case 2:
			a.Args = append(a.Args, in.Text())
		}
	}
	r.note(in.Err())
	return a
}
