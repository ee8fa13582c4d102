package analysis

// This file takes states through one function.

import "slices"

// A walker makes one checker's summary of one function.
type walker struct {
	*run
	fn      *function
	body    *body
	summary *summary
	known   map[*function]*summary

	symbols  int32
	interned map[shape]*symbol
	locals   map[int32]value
	stamp    int32
	pinned   []value // in use by the step that is being taken
	leaving  bool    // the function's locals are gone

	waiting [][]*state // by block
	visits  int
	loops   map[int]*loop // by head
	met     [][]mark      // of the states at the end of the current block
	onExit  []bool        // by block: it only leads out

	demanded      map[demandKey]*demand
	reported      map[reportKey]bool
	counted       map[countKey]bool
	doubtedFields map[string]bool
	doubted       []value
	released      map[releaseKey]bool
}

func (r *run) newWalker(fn *function, known map[*function]*summary) *walker {
	return &walker{
		run: r, fn: fn, body: fn.Fact, known: known, summary: &summary{counts: map[string]int{}},
		interned: map[shape]*symbol{}, locals: map[int32]value{},
		demanded: map[demandKey]*demand{}, reported: map[reportKey]bool{}, counted: map[countKey]bool{}, released: map[releaseKey]bool{},
		doubtedFields: map[string]bool{},
	}
}

func (w *walker) walk() *summary {
	blocks := w.body.Blocks
	w.waiting, w.onExit, w.loops = make([][]*state, len(blocks)), make([]bool, len(blocks)), map[int]*loop{}
	ending := map[int][]int{} // the heads of the loops that end with a block
	for n, b := range slices.Backward(blocks) {
		w.onExit[n] = b.Exit || !b.calls() && len(b.Edges) == 1 && w.onExit[b.Edges[0].To]
		for _, e := range b.Edges {
			if e.To <= n && w.loops[e.To] == nil {
				w.loops[e.To], ending[n] = &loop{}, append(ending[n], e.To)
			}
		}
	}
	w.waiting[0] = []*state{w.enter()}
	for n := 0; n < len(blocks); n++ {
		w.block(n)
		w.visits++
		back := -1
		for _, head := range ending[n] {
			if len(w.loops[head].again) > 0 {
				back = max(back, head)
			}
		}
		if l := w.loops[back]; l != nil {
			w.waiting[back], l.again, n = append(w.waiting[back], l.again...), nil, back-1
			l.turns, l.settled = l.turns+1, len(l.widened)
		}
	}
	w.finish()
	return w.summary
}

func (b *block) calls() bool {
	return slices.ContainsFunc(b.Instrs, func(i instr) bool { return i.Op == opCall })
}

func (w *walker) enter() *state {
	st := &state{}
	if w.Enter != nil {
		step := &Step{Name: w.fn.Name, w: w, st: st, instr: &instr{}}
		step.Model, _ = w.callee(w.fn, nil, w.fn.Name, []*function{w.fn})
		for n, p := range w.body.Params {
			step.args = append(step.args, Value{v: w.intern(shape{kind: parameter, n: int64(n)}), name: p.Name})
		}
		w.Enter(step)
	}
	return st
}

func (w *walker) block(n int) {
	b, states := &w.body.Blocks[n], w.waiting[n]
	w.waiting[n] = nil
	for k := range b.Instrs {
		i := &b.Instrs[k]
		if i.Op != opCall {
			for _, st := range states {
				w.step(st, i)
			}
			continue
		}
		var after []*state
		for _, st := range states {
			if k == len(b.Instrs)-1 {
				w.leave(st, n, true)
			}
			for _, next := range w.call(st, i) {
				after = w.add(after, next, w.agreeIfMany(len(after)))
			}
		}
		states = after
	}
	w.met = nil
	for _, st := range states {
		if b.Test != 0 && w.Marks == Addresses {
			w.met = append(w.met, slices.Clone(st.marks))
		}
	}
	for _, st := range states {
		if b.End != (position{}) && (!b.Exit || !b.Join || st.last == position{} || b.calls()) {
			st.last = b.End
		}
		if b.Exit {
			w.exit(st, b)
		}
		w.leave(st, n, false)
	}
}

// agreeIfMany keeps a few states apart whatever their marks, for the test that may follow.
func (w *walker) agreeIfMany(count int) func(a, b *state) bool {
	if count < maxOutcomes {
		return never
	}
	return w.agree
}

// leave sends a state along a block's ordinary edges, which uses it up, or a copy along those of exceptions.
func (w *walker) leave(from *state, n int, thrown bool) {
	b := &w.body.Blocks[n]
	var on value
	if !thrown && len(b.Edges) > 1 {
		if on = w.operands(from, b.On)[0]; w.Marks != Data {
			from.testedAfterCall(on.sym)
			w.noteTested(on.sym)
			from.counted = from.counted || from.isCount(on.sym)
		}
	}
	for k, e := range b.Edges {
		if e.Thrown != thrown || len(b.Edges) > 1 && !from.numbers(on).overlaps(e.When) {
			continue
		}
		st := from
		if thrown || k < len(b.Edges)-1 {
			st = from.clone()
		}
		if len(b.Edges) > 1 && !st.assume(on, e.When) {
			continue
		}
		if b.Test != 0 && w.Marks == Addresses {
			st.tested(test{max(b.Test, -b.Test), e.When.is(0) == (b.Test < 0)}, w.met)
		}
		w.cross(st, e)
		l := w.loops[e.To]
		switch {
		case e.To <= n:
			w.goBack(l, st)
		case l != nil:
			w.waiting[e.To] = w.add(w.waiting[e.To], w.enterLoop(l, st, e), w.agree)
		case w.body.Blocks[e.To].Join && !w.onExit[e.To]:
			w.waiting[e.To] = w.add(w.waiting[e.To], st, w.agree)
		default:
			w.waiting[e.To] = w.add(w.waiting[e.To], st, never)
		}
	}
}

func (w *walker) cross(st *state, e edge) {
	values := make([]value, len(e.Phis))
	for n, m := range e.Phis {
		values[n] = w.operand(st, m.Src)
		if next := st.simplify(values[n]); m.Counter && next.sym == nil { // or a long loop would never end
			if values[n] = w.fresh(); next.off == 1 {
				st.assume(values[n], numbers{{1, most}})
			}
		}
	}
	to := &w.body.Blocks[e.To]
	if to.Join {
		st.regs = slices.DeleteFunc(st.regs, func(r binding) bool { return !hasRegister(to.Live, r.reg) })
	}
	for n, m := range e.Phis {
		w.bind(st, m.Dst, values[n])
	}
	if to.Join {
		w.prune(st)
	}
}

func (w *walker) operand(st *state, o operand) value {
	var v value
	switch o.Kind {
	case isConstant:
	case isRegister:
		if n, found := st.findRegister(o.N); found {
			v = st.regs[n].value
		} else {
			v = w.fresh()
		}
	case isParam:
		v = w.intern(shape{kind: parameter, n: int64(o.N)})
	case isLocal:
		if v = w.locals[o.N]; v.sym == nil {
			v.sym = w.newSymbol(shape{kind: local})
			w.locals[o.N] = v
		}
	case isGlobal:
		v = w.intern(shape{kind: global, decl: w.unique(&w.body.Globals[o.N])})
	case isString:
		v = w.literal(o.Text)
	default:
		v = w.fresh()
	}
	return v.within(o.Offset, o.Part)
}

// operands evaluates them, and drops the registers that are not needed again.
func (w *walker) operands(st *state, list ...operand) []value {
	w.pinned = make([]value, len(list))
	for n, o := range list {
		w.pinned[n] = w.operand(st, o)
	}
	for _, o := range list {
		if !o.Last {
			continue
		}
		if n, found := st.findRegister(o.N); found {
			st.regs = slices.Delete(st.regs, n, n+1)
		}
	}
	return w.pinned
}

func (w *walker) step(st *state, i *instr) {
	args := w.operands(st, i.Args...)
	switch i.Op {
	case opCompute:
		w.bind(st, i.Dst, w.compute(st, i.Math, i.Unsigned, args[0], args[1]))
	case opIndex:
		v := w.index(st, args[0], args[1], i.Size)
		if w.Marks == Addresses && v.sym != nil {
			st.assume(v, nonZero())
		}
		w.bind(st, i.Dst, v)
	case opUnknown, opAsm:
		v := w.fresh()
		v.sym.atomic = i.Op == opAsm
		w.bind(st, i.Dst, v)
	case opErrno:
		v := w.number(nil)
		st.assume(v, numbers{{1, maxErrno}})
		w.bind(st, i.Dst, v)
	case opLoad:
		w.use(st, i, "", args[0])
		w.bind(st, i.Dst, w.load(st, args[0], i.Size, i.Content))
	case opStore:
		w.use(st, i, "", args[0])
		if w.Marks == Data && i.Content == holdsByte && args[0].part[1]-args[0].part[0] != 1 {
			w.fill(st, args[0], w.origins(st, args[1]), args[1].same(value{}))
		}
		w.store(st, cell{args[0], i.Size, i.Content, args[1]})
	case opCopy:
		w.use(st, i, "", args...)
		if w.Marks == Data {
			w.fill(st, args[0], w.origins(st, args[1]), true)
		}
	case opBlur:
		w.blur(st, args[0], true)
	case opEnd:
		if s := args[0].sym; s.kind == local {
			st.cells = slices.DeleteFunc(st.cells, func(c cell) bool { return c.at.sym.object == s })
			st.marks = slices.DeleteFunc(st.marks, func(m mark) bool { return m.at.sym == s && w.Marks != Data })
			if st.made && w.Marks == Objects { // on a loop's next turn, it does not hold what it did
				w.blur(st, args[0], true)
			}
		}
	}
	w.pinned = nil
}

func (w *walker) use(st *state, i *instr, callee string, values ...value) {
	for _, v := range values {
		if w.Use != nil && v.sym != nil && (v.sym.object.entry || len(st.marks) > 0 || w.Marks == Data) {
			w.Use(&Step{Name: callee, w: w, st: st, instr: i}, Value{v: v})
		}
	}
}
