package ir_test

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
)

// The IR has a decoder of its own, so this holds it against the generated one.
func TestDecoderAgreesWithTheGeneratedOne(t *testing.T) {
	for _, file := range []string{"testdata/model.c", "testdata/objects.cpp", "testdata/handlers.cpp"} {
		unit, saved := saved(t, testenv.GCC(t), "identity-unit", file)
		var tables wire.Tables
		var module wire.Module
		if tables.UnmarshalVT(bytes.Join(saved.Tables, nil)) != nil || module.UnmarshalVT(saved.Function) != nil {
			t.Fatal("the generated decoder fails")
		}
		c := comparison{t, &tables}
		// The shim and Go write fields in different orders.
		again := ir.NewUnit()
		if err := again.AddTables(must(tables.MarshalVT())); err != nil {
			t.Fatal(err)
		}
		for _, m := range []*ir.Module{must(unit.DecodeModule(saved.Function)), must(again.DecodeModule(must(module.MarshalVT())))} {
			c.same("functions", len(m.Funcs()), len(module.Functions))
			for n, fn := range m.Funcs() {
				c.function(fn, module.Functions[n])
			}
		}
		// An edit leaves more behind in reused memory than decoding does.
		var pool sync.Pool
		for _, w := range module.Functions {
			encoded := must(w.MarshalVT())
			if err := unit.DecodeFor(&pool, encoded, func(fn *ir.Func) error {
				c.function(fn, w)
				c.same("text", fn, must(unit.Decode(encoded)))
				e := ir.Edit(fn)
				for _, edge := range fn.Entry().Succs() {
					_, _ = e.SplitEdge(edge)
				}
				return fn.Verify()
			}); err != nil {
				t.Fatal(err)
			}
			var kept *ir.Instr
			if unit.DecodeFor(&pool, encoded, func(fn *ir.Func) error {
				kept = slices.Collect(fn.Instrs())[0]
				return ir.ErrNoPlace
			}) == nil || kept.ID() == 0 {
				t.Fatal("an error has lost the instruction that it may name")
			}
		}
	}
}

func TestMalformedFunctionsAreRefused(t *testing.T) {
	unit, saved := saved(t, testenv.GCC(t), "identity", "testdata/example.c")
	must(unit.Decode(saved.Function))
	for what, tail := range map[string]string{
		"field 0":               "\x00\x01",
		"a block as a fixed32":  "\x35\x18\x01\x18\x01",
		"a number as a text":    "\x12\x00",
		"half a word":           "\x2a\x08\x08\x02\x10\x01\x32\x02ab",
		"a length past the end": "\x32\x7f",
		"a list that is cut":    "\x1a\x01\x81\x10\x00",
	} {
		if _, err := unit.Decode(append(slices.Clip(saved.Function), tail...)); !errors.Is(err, wire.ErrMalformed) {
			t.Errorf("%s: %v", what, err)
		}
	}
}

type comparison struct {
	*testing.T
	tables *wire.Tables
}

// same takes what the IR has, then what the message has, and so on.
func (c comparison) same(what any, pairs ...any) {
	c.Helper()
	for n := 0; n < len(pairs); n += 2 {
		if got, want := fmt.Sprint(pairs[n]), fmt.Sprint(pairs[n+1]); got != want {
			c.Fatalf("%v: item %d is %s, want %s", what, n/2, got, want)
		}
	}
}

func ids[T interface{ ID() int }](list ...T) (numbers []int) {
	for _, item := range list {
		if !reflect.ValueOf(item).IsNil() {
			numbers = append(numbers, item.ID())
		}
	}
	return numbers
}

func optional(id uint32) []uint32 { return []uint32{id}[:min(id, 1)] }

func (c comparison) pos(p *wire.Pos) ir.Pos {
	if p.GetFile() == 0 {
		return ir.Pos{}
	}
	return ir.Pos{File: string(c.tables.Files[p.File-1]), Line: int(p.Line), Column: int(p.Column)}
}

func (c comparison) function(fn *ir.Func, w *wire.Function) {
	g := c.tables.Globals[w.Self-1]
	c.same(fn.Name(), fn.Name(), g.Name, fn.Symbol(), string(g.Symbol), fn.Pos(), c.pos(g.Pos), fn.Type().ID(), g.Type,
		ids(fn.Params()...), w.Params, len(fn.Variables()), len(w.Variables), len(fn.FoldedCalls()), len(w.FoldedCalls))
	for n, v := range fn.Variables() {
		w := w.Variables[n]
		c.same(v.Name, v.Name, w.Name, v.Type.ID(), w.Type, v.Pos, c.pos(w.Pos), v.IsParam, w.Param, v.Attributes, w.Attributes)
		c.typ(v.Type)
	}
	var stmts []*wire.Stmt
	for _, b := range w.Blocks {
		stmts = append(stmts, b.Stmts...)
	}
	for _, b := range fn.Blocks() {
		edges := w.Blocks[b.ID()-1].Edges
		c.same(b, len(b.Succs()), len(edges), len(b.Phis())+len(b.Instrs()), len(w.Blocks[b.ID()-1].Stmts))
		for n, e := range b.Succs() {
			c.same(e, e.To().ID(), edges[n].To, int(e.Kind()), int(edges[n].Kind))
		}
	}
	for i := range fn.Instrs() {
		s := stmts[i.ID()-1]
		c.same(i, int(i.Op()), int(s.Op), int(i.Compare()), int(s.Compare), ids(i.Results()...), s.Results, len(i.Args()), len(s.Args),
			ids(i.CalleeValue()), optional(s.Callee), ids(i.Signature()), optional(s.Signature), i.Name(), string(s.Name), len(i.Cases()), len(s.Cases)/2,
			i.Pos(), c.pos(&wire.Pos{File: s.File, Line: s.Line, Column: s.Column}), i.Range().End.Column, s.EndColumn,
			i.Writes(), s.Flags&uint32(wire.Stmt_WRITES) != 0)
		if i.Op() != ir.Phi { // whose arguments are put in order
			c.same(i, ids(i.Args()...), s.Args)
		}
		for _, v := range append(i.Args(), i.Results()...) {
			c.value(v, w)
		}
	}
}

func (c comparison) value(v *ir.Value, function *wire.Function) {
	w := function.Values[v.ID()-1]
	c.same(v, int(v.Kind()), int(w.Kind), v.Name(), w.Name, ids(v.Args()...), w.Args, v.IsPlace(), w.Flags&uint32(wire.Value_PLACE) != 0)
	if n, small := ir.Int(v); small {
		c.same(v, n, w.Int)
	}
	c.typ(v.Type())
	for _, part := range v.Args() {
		c.value(part, function)
	}
}

func (c comparison) typ(t *ir.Type) {
	w := c.tables.Types[t.ID()-1]
	size, _ := t.Size()
	c.same(t, int(t.Kind()), int(w.Kind), t.Name(), w.Name, size, w.Size, t.Align(), w.Align, t.Bits(), w.Bits, t.Len(), w.Length,
		ids(t.Elem()), optional(w.Elem), ids(t.Params()...), w.Params, len(t.Fields()), len(w.Fields))
	for n, f := range t.Fields() {
		w := w.Fields[n]
		c.same(f.Name, f.Name, w.Name, f.Type.ID(), w.Type, f.BitOffset, w.BitOffset, f.BitWidth, w.BitWidth)
	}
}
