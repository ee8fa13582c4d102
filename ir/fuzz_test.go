package ir_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/ir"
)

// messages are what our decoders read: a unit's tables, a module, and a patch for it.
type messages [3][]byte

// soundMessages come from GCC, and from an edit that touches every function.
func soundMessages(t testing.TB, file string) messages {
	unit, snapshot := saved(t, testenv.GCC(t), "identity-unit", file)
	m, err := unit.DecodeModule(snapshot.Function)
	if err != nil {
		t.Fatal(err)
	}
	e := ir.EditModule(m)
	for _, fn := range m.Funcs() {
		b := e.Edit(fn).AtStart(fn.Entry())
		n := b.Call(b.Extern("puts", b.FuncType(b.CIntType(), b.PointerTo(b.IntType(8)))), b.CString("text"))
		b.Store(b.Element(b.Static("slots", b.ArrayOf(n.Type(), 4)), n), b.Add(n, n))
		for _, edge := range fn.Entry().Succs() {
			_, _ = b.SplitEdge(edge)
		}
		params := []ir.Param{{Name: "extra", Type: b.FloatType(32)}}
		for _, p := range fn.Params() {
			params = append(params, ir.Param{Keep: p})
		}
		if clone, refused := e.CloneFunc(fn, "fuzz", nil, params...); refused == nil && len(m.Calls(fn.Global)) > 0 {
			call := m.Calls(fn.Global)[0]
			err = errors.Join(err, e.Redirect(call, clone, call.Result(), append([]*ir.Value{b.Float(params[0].Type, 1)}, call.Args()...)...))
		}
	}
	e.StructOf(e.Edit(m.Funcs()[0]).BoolType())
	sound := messages{bytes.Join(snapshot.Tables, nil), snapshot.Function, e.Patch()}
	if err := errors.Join(err, sound.read()); err != nil {
		t.Fatal(err)
	}
	return sound
}

// read decodes and verifies as the engine does, and analyses as a pass would. None of it may panic.
func (in messages) read() error {
	unit := ir.NewUnit()
	if err := unit.AddTables(in[0]); err != nil {
		return err
	}
	m, err := unit.DecodeModule(in[1])
	if err != nil {
		return err
	}
	if err := m.Apply(in[2]); err != nil {
		return err
	}
	for _, fn := range m.Funcs() {
		_, _, _ = fn.String(), fn.Loops(), fn.PostDominators()
	}
	return nil
}

func TestDamagedMessagesNeverPanic(t *testing.T) {
	for _, file := range []string{"testdata/model.c", "testdata/objects.cpp"} {
		sound, refused := soundMessages(t, file), 0
		const rounds = 1500
		for seed := range uint64(rounds) {
			r, damaged := rand.New(rand.NewPCG(seed, 0)), sound
			part := &damaged[seed%3]
			*part = slices.Clone(*part)
			// Small steps tend to keep the encoding valid, and so reach the checks behind it.
			for range 1 + r.IntN(2) {
				(*part)[r.IntN(len(*part))] += byte(r.IntN(7) - 3)
			}
			if damaged.read() != nil {
				refused++
			}
		}
		if refused < rounds/4 || refused == rounds {
			t.Errorf("%s: %d of %d were refused", file, refused, rounds)
		}
	}
}

func FuzzMessages(f *testing.F) {
	for _, file := range []string{"testdata/model.c", "testdata/handlers.cpp"} {
		sound := soundMessages(f, file)
		f.Add(sound[0], sound[1], sound[2])
	}
	f.Fuzz(func(t *testing.T, tables, module, patch []byte) {
		if (messages{tables, module, patch}).read() == nil && new(wire.ModulePatch).UnmarshalVT(patch) != nil {
			t.Error("an undecodable patch was accepted")
		}
	})
}
