package lintcalls

import (
	"math/big"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
)

// A unit has what is worked out once for a whole module.
type unit struct {
	module  *ir.Module
	symbols map[any]*symbol // by object
	flows   map[*ir.Func]*flow
	regions map[*ir.Block]*branchRegion
	code    map[*ir.Block][]*ir.Instr
	sizes   map[*ir.Func]int // in instructions
	cases   map[*ir.Instr][]ir.Case

	finished []*flow // each after those that it calls, except in a recursion
	outcomes map[activation]outcome
	spare    int // see [unit.allowance]

	// Sets of variables, each a local's *ir.Value or an *ir.Global.
	written map[any]bool
	preset  map[any]bool // stored to, with something other than a parameter
	escaped map[any]bool // its address is given to a function whose body is unknown
}

func newUnit(m *ir.Module) *unit {
	u := &unit{
		module: m, symbols: map[any]*symbol{}, flows: map[*ir.Func]*flow{},
		regions: map[*ir.Block]*branchRegion{}, written: map[any]bool{}, preset: map[any]bool{}, escaped: map[any]bool{},
		code: map[*ir.Block][]*ir.Instr{}, sizes: map[*ir.Func]int{}, cases: map[*ir.Instr][]ir.Case{}, outcomes: map[activation]outcome{}, spare: spareSteps,
	}
	for _, fn := range m.Funcs() {
		for i := range fn.Instrs() {
			u.noteVariables(i)
			u.sizes[fn]++
			u.spare++
		}
	}
	return u
}

func variable(place *ir.Value) any {
	base := ir.Decompose(place).Base
	if base.Global() != nil {
		return base.Global()
	}
	return base
}

func (u *unit) noteVariables(i *ir.Instr) {
	for _, a := range i.Accesses() {
		if a.Writes && i.Op() != ir.Clobber {
			u.written[variable(a.Place)] = true
			if i.Op() == ir.Store && !i.Arg(0).IsParam() {
				u.preset[variable(a.Place)] = true
			}
		}
	}
	if i.Op() != ir.Call || u.body(i.Callee()) != nil {
		return
	}
	for _, arg := range i.Args() {
		if arg.Kind() == ir.Addr {
			u.escaped[variable(arg.Arg(0))] = true
		}
	}
}

// mayHoldConstant reports whether an object's contents may follow from the source alone.
func (u *unit) mayHoldConstant(object *symbol) bool {
	switch {
	case !object.isObject():
		return false
	case object.global != nil:
		return u.neverChanges(object.global)
	}
	v := object.local
	return v.Kind() == ir.StringConst || !u.escaped[v] && (u.preset[v] || !v.IsParam())
}

func (u *unit) neverChanges(g *ir.Global) bool {
	return g.Is(ir.ReadOnly) || !g.Is(ir.Public|ir.AddressTaken) && !u.written[g]
}

// onlyTarget returns the function that a variable points to for good, or nil.
func (u *unit) onlyTarget(g *ir.Global) *ir.Global {
	if g.Type().Kind() != ir.PointerType || g.Type().IsVolatile() || g.Is(ir.Weak) || !u.neverChanges(g) {
		return nil
	}
	if refs := u.module.Refs(g); len(refs) == 1 && refs[0].Type().Kind() == ir.FuncType {
		return refs[0]
	}
	return nil
}

// body returns the code that a call is sure to run, or nil.
func (u *unit) body(g *ir.Global) *ir.Func {
	if fn := u.module.Body(g); fn != nil && !fn.IsInterposable() && !fn.Is(ir.Naked) {
		return fn
	}
	return nil
}

// instrsOf is [ir.Block.Instrs] without a copy each time.
func (u *unit) instrsOf(b *ir.Block) []*ir.Instr {
	if u.code[b] == nil {
		u.code[b] = b.Instrs()
	}
	return u.code[b]
}

// edgeFor returns the way that a switch takes for a number.
func (u *unit) edgeFor(sw *ir.Instr, n int64) *ir.Edge {
	if u.cases[sw] == nil {
		u.cases[sw] = sw.Cases()
	}
	x := big.NewInt(n)
	if sw.Arg(0).Type().IsUnsigned() {
		x.SetUint64(uint64(n))
	}
	at, found := slices.BinarySearchFunc(u.cases[sw], x, func(c ir.Case, x *big.Int) int {
		low, high := c.Bounds()
		return int(truth(low.Cmp(x) > 0) - truth(high.Cmp(x) < 0))
	})
	if found {
		return u.cases[sw][at].Edge
	}
	return sw.Default()
}

func (u *unit) intern(key any, meaning symbol) *symbol {
	if u.symbols[key] == nil {
		u.symbols[key] = &meaning
	}
	return u.symbols[key]
}

// surelyReturns reports whether control goes on after an instruction, short of a fault.
func (u *unit) surelyReturns(i *ir.Instr) bool {
	if i.Op() != ir.Call && i.Op() != ir.Asm {
		return true
	}
	_, known := findRoutine(i.Callee(), i)
	return known || !i.HasSideEffects() && !i.MayThrow()
}

// A branchRegion is the code between a branch and the block where its arms join.
type branchRegion struct {
	blocks []*ir.Block
	join   *ir.Block // nil unless control is sure to get there
}

func (u *unit) regionAfter(branch *ir.Block) *branchRegion {
	if d := u.regions[branch]; d != nil {
		return d
	}
	const maxBlocks = 256
	d := &branchRegion{join: branch.Func().PostDominators().Parent(branch)}
	u.regions[branch] = d
	seen := map[*ir.Block]bool{d.join: true}
	for work := []*ir.Block{branch}; len(work) > 0 && d.join != nil; work = work[1:] {
		for _, edge := range work[0].Succs() {
			b := edge.To()
			if seen[b] {
				continue
			}
			seen[b], d.blocks, work = true, append(d.blocks, b), append(work, b)
			if len(d.blocks) > maxBlocks || slices.ContainsFunc(b.Instrs(), func(i *ir.Instr) bool { return !u.surelyReturns(i) }) {
				d.join = nil
			}
		}
	}
	return d
}
