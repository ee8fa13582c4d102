package pass

import (
	"errors"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Life is a local variable, with the points where its life starts: wherever control enters
// its scope, by a jump or a switch too, and so anew in each turn of a loop around that. The life of
// one in memory mostly ends at an instruction that [ir.Instr.EndsLife].
type Life struct {
	ir.Variable
	Place  *ir.Value   // if it is in memory
	Regs   []*ir.Value // otherwise, the registers that hold it
	Starts []Start

	// Partial says that some starts may be missing. In code that OpenMP has rearranged, and in
	// a clone, only those are given at which the variable cannot be in use.
	Partial bool
}

// A Start is just before an instruction, or else on an edge.
type Start struct {
	Before *ir.Instr
	Edge   *ir.Edge
}

// AtLifeStart returns a builder for code that runs when a life starts. It fails on an edge that cannot be split.
func (e *Editor) AtLifeStart(s Start) (*ir.Builder, error) {
	if s.Edge != nil {
		return e.OnEdge(s.Edge)
	}
	return e.Before(s.Before), nil
}

// Lives asks GCC for the locals that the function declares and uses. The pass must set Asks,
// run at "early", and ask before it edits.
//
// These are not among them: an array of variable length, which starts at an instruction that
// IsVariableArray; a register variable; and what GCC has put into a larger object, as it does a
// variable that a nested function uses, that lives across a co_await, or that is returned in place.
func (c *Context) Lives(fn *ir.Func) ([]Life, error) {
	if c.pass.takesUnit() {
		c = c.In(fn)
	}
	if err := c.mayAsk(); err != nil {
		return nil, err
	}
	got, err := c.call.Ask(&wire.Query{Questions: []*wire.Question{{Kind: wire.Question_LIVES, Function: subject(c.fn)}}})
	if err != nil {
		return nil, err
	}
	if len(got.Lives) != 1 {
		return nil, errors.New("GCC knows where lives start only at early")
	}
	parts, variables := partsOf(fn), fn.Variables()
	var lives []Life
	for _, w := range got.Lives[0].Lives {
		life := Life{Variable: variables[w.Variable-1], Place: parts.values[w.Place], Partial: w.Partial}
		for _, reg := range w.Regs {
			life.Regs = append(life.Regs, parts.values[reg])
		}
		for _, start := range w.Starts {
			life.Starts = append(life.Starts, Start{parts.instrs[start.Stmt], parts.edges[[2]uint32{start.From, start.To}]})
		}
		if slices.Contains(life.Regs, nil) || slices.Contains(life.Starts, Start{}) || life.Place == nil && w.Place != 0 {
			return nil, errors.New("ask for the lives of a function before you edit it")
		}
		lives = append(lives, life)
	}
	return lives, nil
}

// parts are those of a function, by their numbers in the snapshot.
type parts struct {
	values map[uint32]*ir.Value
	instrs map[uint32]*ir.Instr
	edges  map[[2]uint32]*ir.Edge
}

func partsOf(fn *ir.Func) parts {
	p := parts{map[uint32]*ir.Value{}, map[uint32]*ir.Instr{}, map[[2]uint32]*ir.Edge{}}
	for i := range fn.Instrs() {
		p.instrs[uint32(i.ID())] = i
		p.addValues(slices.Concat(i.Results(), i.Args(), slices.Collect(i.Regs())))
	}
	for _, b := range fn.Blocks() {
		for _, edge := range b.Succs() {
			p.edges[[2]uint32{uint32(b.ID()), uint32(edge.To().ID())}] = edge
		}
	}
	delete(p.values, 0)
	delete(p.instrs, 0)
	return p
}

func (p parts) addValues(values []*ir.Value) {
	for _, v := range values {
		p.values[uint32(v.ID())] = v
		p.addValues(v.Args())
	}
}
