package ir

import (
	"iter"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Func is a private copy of one function. Its embedded Global has its name,
// type and traits. It is not safe for concurrent use.
type Func struct {
	*Global
	unit      *Unit
	params    []*Value
	variables []Variable
	blocks    []*Block // all that there ever were, reachable or not
	regCount  int32

	snapshot snapshot
	tables   tables
	values   []*Value

	instrs []Instr // as decoded, by id
	folded []*Instr

	// In a module.
	module    *Module
	number    uint32
	origin    *Func
	newResult bool // its type is not that of the snapshot's returns
	excluded  bool

	hasEditor   bool
	usesIndexed bool
	analyses    analyses
	registers   registerState
	data        staticData
}

// analyses caches what follows from the edges. Any change to them clears it.
type analyses struct {
	order        []*Block
	dom, postDom *DomTree
	loops        *loopForest
	extents      map[*Value]Extent // of use only if the function has no editor
}

// A Variable is a parameter or automatic variable that the source declares,
// whether it lives in registers or in memory.
type Variable struct {
	Name        string
	Type        *Type
	Pos         Pos
	IsParam     bool
	Attributes  []string // their names, such as "unused"
	Annotations []string
	Declared    Attributes // those that passes have declared, with their arguments
}

// Unit returns the translation unit that the function is compiled in.
func (f *Func) Unit() *Unit { return f.unit }

// Params returns the parameters: registers, or locals for those that live in memory.
func (f *Func) Params() []*Value { return slices.Clone(f.params) }

// Variables returns the declared parameters and, before inlining, the declared locals.
func (f *Func) Variables() []Variable { return slices.Clone(f.variables) }

// SignedWraps reports whether signed overflow wraps (-fwrapv) rather than being undefined.
func (f *Func) SignedWraps() bool { return f.has(wire.Function_WRAPV) }

// SignedTraps reports whether signed overflow traps (-ftrapv).
func (f *Func) SignedTraps() bool { return f.has(wire.Function_TRAPV) }

// CanPassFloats reports whether the function can have a float as a parameter or result, or
// call one that does. In kernel code, built with -mgeneral-regs-only or -mno-sse, it cannot.
func (f *Func) CanPassFloats() bool { return !f.has(wire.Function_NO_FLOAT_REGISTERS) }

// Optimized reports whether the function is compiled at more than -O0.
func (f *Func) Optimized() bool { return f.has(wire.Function_OPTIMIZED) }

// OptimizedForSize reports whether the function is compiled with -Os, or is declared cold.
func (f *Func) OptimizedForSize() bool { return f.has(wire.Function_FOR_SIZE) }

// OptimizesTailCalls reports whether GCC may turn a call before a return into a jump, as it does
// from -O2 on. New code after such a call prevents that, and the program may run out of stack.
func (f *Func) OptimizesTailCalls() bool { return f.has(wire.Function_TAIL_CALLS) }

// Sanitized reports whether the function is compiled with any -fsanitize=. A read
// that the source does not make may then be reported, even if it cannot fault.
func (f *Func) Sanitized() bool { return f.has(wire.Function_SANITIZED) }

// MustFold reports whether the unit may compile only if GCC works out a constant through this
// function's memory, loops or calls: an asm's "i" operand, say, or the condition before a call
// to a function with the attribute error. A new call may prevent that, as may much new code.
func (f *Func) MustFold() bool { return f.has(wire.Function_MUST_FOLD) }

// AfterIPA reports whether GCC has already acted on what it knew of other
// functions, so that callers may rely on what this one did not read or write.
func (f *Func) AfterIPA() bool { return f.has(wire.Function_AFTER_IPA) }

func (f *Func) has(flag wire.Function_Flag) bool {
	return f.snapshot.flags&flag != 0
}

// Entry returns the block where the function starts. No edge leads to it.
func (f *Func) Entry() *Block { return f.blocks[0] }

// Blocks returns the blocks that can be reached, in reverse postorder: loops
// aside, a block comes after all its predecessors.
func (f *Func) Blocks() []*Block { return slices.Clone(f.order()) }

func (f *Func) order() []*Block {
	if f.analyses.order != nil {
		return f.analyses.order
	}
	seen := make([]bool, len(f.blocks)+1)
	order := make([]*Block, 0, len(f.blocks))
	var visit func(b *Block)
	visit = func(b *Block) {
		seen[b.id] = true
		// Backwards, so that the first successor comes out first.
		for _, e := range slices.Backward(b.succs) {
			if !seen[e.to.id] {
				visit(e.to)
			}
		}
		order = append(order, b)
	}
	visit(f.Entry())
	slices.Reverse(order)
	f.analyses.order = order
	return order
}

// Instrs ranges over all instructions, phis included, in the order of Blocks.
// It is safe to edit meanwhile: new and deleted instructions are not visited.
func (f *Func) Instrs() iter.Seq[*Instr] {
	return f.instrsWhere(nil)
}

// InstrsOf is like Instrs, but only for the given ops.
func (f *Func) InstrsOf(ops ...Op) iter.Seq[*Instr] {
	return f.instrsWhere(func(i *Instr) bool { return slices.Contains(ops, i.op) })
}

// CallsTo is like Instrs, but only for direct calls to functions of these names or symbols.
func (f *Func) CallsTo(names ...string) iter.Seq[*Instr] {
	return f.instrsWhere(func(i *Instr) bool {
		return i.Callee() != nil && slices.ContainsFunc(names, i.Callee().Named)
	})
}

// FoldedCalls returns the calls that the source makes, but that GCC replaced or dropped before
// any pass ran, as it turns strcpy(d, "a") into a store. They stand in no block and have no
// arguments: use their Callee and Pos, and give them to Warnf.
//
// One that the C parser folded, such as strlen("abc"), has no Pos, and is there only if the
// function has no other call to that callee. docs/passes.md lists what is not seen at all.
func (f *Func) FoldedCalls() []*Instr { return slices.Clone(f.folded) }

// instrsWhere takes nil for all.
func (f *Func) instrsWhere(wanted func(*Instr) bool) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		var list []*Instr
		if wanted == nil {
			list = make([]*Instr, 0, len(f.instrs))
		}
		for _, b := range f.order() {
			for _, phi := range b.phis {
				if wanted == nil || wanted(phi) {
					list = append(list, phi)
				}
			}
			for i := b.first; i != nil; i = i.next {
				if wanted == nil || wanted(i) {
					list = append(list, i)
				}
			}
		}
		for _, i := range list {
			if i.block != nil && !yield(i) {
				return
			}
		}
	}
}

// Uses returns the instructions that read a register, each once. It is nil for
// other kinds of value.
func (v *Value) Uses() []*Instr {
	if v.kind != Reg {
		return nil
	}
	v.fn.indexUses()
	// Edits only append to the list, so repeats and former users are removed here.
	seen := make(map[*Instr]bool, len(v.users))
	v.users = slices.DeleteFunc(v.users, func(i *Instr) bool {
		stale := seen[i] || i.block == nil || !i.reads(v)
		seen[i] = true
		return stale
	})
	return slices.Clone(v.users)
}

func (f *Func) indexUses() {
	if f.usesIndexed {
		return
	}
	f.usesIndexed = true
	for _, b := range f.blocks {
		for _, i := range b.all() {
			f.noteUses(i)
		}
	}
}

func (i *Instr) reads(reg *Value) bool {
	for r := range i.Regs() {
		if r == reg {
			return true
		}
	}
	return false
}

func (f *Func) noteUses(i *Instr) {
	if f.usesIndexed {
		for reg := range i.Regs() {
			reg.users = append(reg.users, i)
		}
	}
}

func (f *Func) noteUse(i *Instr, v *Value) {
	if f.usesIndexed {
		for reg := range v.Regs() {
			reg.users = append(reg.users, i)
		}
	}
}
