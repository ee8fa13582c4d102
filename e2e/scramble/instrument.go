package main

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/ir"
)

// This file has the faithful edits that add data, builtins, asms and other kinds of call.

// word is like after, for an integer or pointer that fits a register.
func (s scrambler) word(i *ir.Instr) (*ir.Builder, []*ir.Instr, *ir.Type, error) {
	if v := scalar(i); v == nil || v.Type().Kind() == ir.FloatType || v.Type().Bits() > 64 {
		return nil, nil, nil, ir.ErrNoPlace
	}
	b, users, err := s.after(i)
	return b, users, s.e.UintType(64), err
}

// keyed sends a result through a key that a new global starts with.
func (s scrambler) keyed(i *ir.Instr) error {
	b, users, u64, err := s.word(i)
	if err != nil {
		return err
	}
	key, pointer := b.Uint(u64, s.r.Uint64()), b.PointerTo(b.VoidType())
	storage := pick(s.r, []ir.Storage{
		{Traits: ir.Private}, {Traits: ir.Private | ir.ReadOnly, Align: 64}, {Traits: ir.Tied | ir.ThreadLocal},
		{Traits: ir.Tied}, {Traits: ir.Tied | ir.Used, Section: "scrambled"},
	})
	table := b.NewGlobal("key", b.StructOf(b.ArrayOf(b.IntType(8), 3), u64, b.ArrayOf(pointer, 3)), storage)
	values := []*ir.Value{b.CString("ab"), key, b.CString("text"), nil, nil}
	if s.fn.CanAddressSelf() {
		values[3] = b.Self()
	}
	if s.fn.CanAddressBlocks() && storage.Traits&ir.Tied != 0 {
		values[4] = b.BlockAddr(s.fn.Entry()) // no later edit can leave that unreachable
	}
	b.Initialize(table, values...)
	v := i.Result()
	s.reroute(users, v, b.Convert(b.Op(ir.Xor, b.Op(ir.Xor, b.Convert(v, u64), key), b.Load(b.Member(table, 1))), v.Type()))
	return nil
}

// throughBuiltin sends a result through a builtin, an atomic operation or an asm.
func (s scrambler) throughBuiltin(i *ir.Instr) error {
	b, users, u64, err := s.word(i)
	if err != nil {
		return err
	}
	v := i.Result()
	same, slot := b.Convert(v, u64), b.NewLocal("slot", u64)
	switch s.r.IntN(5) {
	case 0:
		copied := b.NewLocal("copied", u64)
		b.Store(slot, same)
		b.Builtin("memset", b.AddrOf(copied), b.Int(b.CIntType(), 1), b.Int(u64, 8))
		b.Builtin("memcpy", b.AddrOf(copied), b.AddrOf(slot), b.Int(u64, 8))
		same = b.Load(copied)
	case 1:
		same = b.Builtin("expect", b.Builtin("bswap64", b.Builtin("bswap64", same)), b.Zero(u64))
	case 2:
		b.AtomicStore(slot, b.Zero(u64), ir.Release)
		b.AtomicUpdate(ir.Xor, slot, same, ir.SeqCst)
		same, _ = b.CompareAndSwap(slot, same, b.Zero(u64), ir.AcqRel)
	case 3:
		out := b.NewReg(u64)
		b.Asm("", []ir.AsmOperand{{Constraint: "=r", Value: out}}, []ir.AsmOperand{{Constraint: "0", Value: same}}, "memory")
		same = out
	default:
		b.Store(slot, b.Convert(b.Builtin(pick(s.r, []string{"return_address", "frame_address"}), b.Zero(u64)), u64))
	}
	s.reroute(users, v, b.Convert(same, v.Type()))
	return nil
}

// otherCall calls a function of the C library through a pointer, as one that may throw, or at load time.
func (s scrambler) otherCall(i *ir.Instr) error {
	b := s.e.Before(i)
	signature, text := b.FuncType(b.SizeType(), b.PointerTo(b.IntType(8)), b.SizeType()), b.CString("text")
	strnlen := b.Mark(b.Extern("strnlen", signature), ir.Throws)
	switch n := b.Int(b.SizeType(), s.r.Int64N(3)); {
	case i.MayThrow() && !i.StartsBlock():
		_, err := b.Invoke(i, pick(s.r, []*ir.Value{strnlen, b.AddrOf(strnlen)}), text, n)
		return err
	case s.r.IntN(2) == 0 || !s.fn.CanAddConstructors():
		b.Call(b.AddrOf(strnlen), text, n)
	default:
		pick(s.r, []func(int, *ir.Value, ...*ir.Value){b.Constructor, b.Destructor})(pick(s.r, []int{1, 500, ir.DefaultPriority}), strnlen, text, n)
	}
	return nil
}

// neverStop adds a way to end the program that is never taken.
func (s scrambler) neverStop(i *ir.Instr) error {
	if slices.ContainsFunc(i.Block().Succs(), (*ir.Edge).IsFixed) && i.Block().Terminator() == nil {
		return ir.ErrFixedEdge
	}
	b := s.e.Before(i)
	x, y := unknown(b)
	then := b.If(b.Expect(b.Op(ir.Ne, x, y), false))
	if s.r.IntN(2) == 0 {
		then.Builtin(pick(s.r, []string{"trap", "unreachable"}))
	} else {
		then.Call(b.Mark(b.Extern("quick_exit", b.FuncType(b.VoidType(), b.CIntType())), ir.NoReturn), x)
	}
	return nil
}

// indirect makes a direct call go through a pointer to the same function.
func (s scrambler) indirect(*ir.Instr) error {
	call := pick(s.r, slices.DeleteFunc(slices.Collect(s.fn.InstrsOf(ir.Call)), func(i *ir.Instr) bool {
		g := i.Callee()
		return !i.CanSetCallee() || g == nil || g.Is(ir.NoReturn) || i.NeverReturns() || i.Signature() != g.Type() ||
			!i.CalleeValue().HasAddress() && !g.Named("printf") && !g.Named("puts")
	}))
	if call == nil {
		return ir.ErrUnique
	}
	callee := call.CalleeValue()
	if !callee.HasAddress() {
		callee = s.e.Mark(s.e.Extern(call.Callee().Symbol(), call.Signature()), ir.Throws)
	}
	return s.e.SetCallee(call, s.e.AddrOf(callee))
}

// disrupt makes an edit that changes what the program does, for the mutations to start from.
func (s scrambler) disrupt(i *ir.Instr) error {
	e, b := s.e, s.e.Before(i)
	extern := func(t *ir.Type, traits ir.Trait) *ir.Value {
		if s.fn.CanWriteMemory() {
			traits |= pick(s.r, []ir.Trait{0, ir.WritesMemory})
		}
		// The variants of a destructor have one name, and so draw the same numbers.
		return e.Mark(e.Extern(fmt.Sprint("wild_", s.r.Uint64()^xxhash.Sum64String(s.fn.Symbol())), t), traits|pick(s.r, []ir.Trait{0, 0, ir.Weak, ir.Hidden}))
	}
	switch {
	case i.CanSetCallee() && s.r.IntN(2) == 0:
		traits := pick(s.r, []ir.Trait{0, ir.Throws})
		if i.NeverReturns() {
			traits |= ir.NoReturn
		}
		return e.SetCallee(i, extern(i.Signature(), traits))
	case i.MayThrow() && !i.StartsBlock():
		x, y := unknown(b)
		_, err := b.If(b.Op(ir.Ne, x, y)).Invoke(i, extern(e.FuncType(e.CIntType()), ir.Throws|pick(s.r, []ir.Trait{0, ir.NoReturn})))
		return err
	case s.fn.CanAddressBlocks():
		table := e.NewGlobal("blocks", e.SizeType(), ir.Storage{Traits: ir.Tied | ir.Used})
		e.Initialize(table, e.BlockAddr(i.Block()))
	}
	return nil
}
