package ir

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// graph returns a function of empty blocks. succs[n] lists the successors of block n+1.
func graph(t testing.TB, succs [][]int) *Func {
	t.Helper()
	unit := NewUnit()
	tables, _ := (&wire.Tables{
		Unit:    &wire.Unit{PointerBits: 64, IntBits: 32},
		Types:   []*wire.Type{{Kind: wire.Type_VOID}, {Kind: wire.Type_FUNCTION, Elem: 1}},
		Globals: []*wire.Global{{Name: "f", Type: 2}},
	}).MarshalVT()
	if err := unit.AddTables(tables); err != nil {
		t.Fatal(err)
	}
	w := &wire.Function{Self: 1, TypeCount: 2, GlobalCount: 1}
	for _, targets := range succs {
		b := new(wire.Block)
		for _, to := range targets {
			b.Edges = append(b.Edges, &wire.Edge{To: uint32(to)})
		}
		w.Blocks = append(w.Blocks, b)
	}
	encoded, _ := w.MarshalVT()
	fn, err := unit.Decode(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return fn
}

func eachRandomGraph(t *testing.T, check func(fn *Func, r *rand.Rand) error) {
	for seed := range uint64(1500) {
		r := rand.New(rand.NewPCG(seed, 0))
		succs := make([][]int, 2+r.IntN(14))
		for n := range succs {
			for _, to := range r.Perm(len(succs) - 1)[:min(len(succs)-1, r.IntN(3)+r.IntN(2))] {
				succs[n] = append(succs[n], to+2)
			}
		}
		if err := check(graph(t, succs), r); err != nil {
			t.Fatalf("seed %d, graph %v: %v", seed, succs, err)
		}
	}
}

// reach returns the blocks that a way of at least one allowed edge leads to.
func reach(from *Block, allowed func(*Edge) bool) map[*Block]bool {
	seen := map[*Block]bool{}
	for next := []*Block{from}; len(next) > 0; next = next[1:] {
		for _, e := range next[0].succs {
			if allowed(e) && !seen[e.to] {
				seen[e.to], next = true, append(next, e.to)
			}
		}
	}
	return seen
}

func TestDominatorsMatchTheirDefinition(t *testing.T) {
	eachRandomGraph(t, func(fn *Func, _ *rand.Rand) error {
		for _, a := range fn.Blocks() {
			around := reach(fn.Entry(), func(e *Edge) bool { return e.from != a })
			for _, b := range fn.Blocks() {
				if want := a == b || b != fn.Entry() && !around[b]; fn.Dominators().Dominates(a, b) != want {
					return fmt.Errorf("%v dominates %v should be %v", a, b, want)
				}
			}
		}
		return nil
	})
}

func TestPostDominatorsMatchTheirDefinition(t *testing.T) {
	leaves := func(b, without *Block) bool {
		seen := reach(b, func(e *Edge) bool { return e.to != without })
		seen[b] = true
		for other := range seen {
			if len(other.succs) == 0 {
				return true
			}
		}
		return false
	}
	eachRandomGraph(t, func(fn *Func, _ *rand.Rand) error {
		endless := slices.ContainsFunc(fn.Blocks(), func(b *Block) bool { return !leaves(b, nil) })
		for _, a := range fn.Blocks() {
			if !fn.PostDominators().Contains(a) {
				return fmt.Errorf("%v is missing", a)
			}
			for _, b := range fn.Blocks() {
				if want := a == b || !leaves(b, a); !endless && fn.PostDominators().Dominates(a, b) != want {
					return fmt.Errorf("%v post-dominates %v should be %v", a, b, want)
				}
			}
		}
		return nil
	})
}

func TestLoopsCoverEveryCycle(t *testing.T) {
	eachRandomGraph(t, func(fn *Func, _ *rand.Rand) error {
		fn.prune()
		back := map[*Edge]bool{}
		for _, l := range fn.Loops() {
			inside := func(e *Edge) bool { return l.Contains(e.to) && !back[e] }
			for _, a := range l.Blocks() {
				if len(reach(a, inside)) != len(l.Blocks()) {
					return fmt.Errorf("%v does not reach all of its loop %v", a, l.Blocks())
				}
			}
			dominated := !slices.ContainsFunc(l.Blocks(), func(b *Block) bool { return !fn.Dominators().Dominates(l.Header(), b) })
			if !l.IsIrreducible() && !dominated {
				return fmt.Errorf("the loop %v passes for reducible", l.Blocks())
			}
			for _, e := range l.BackEdges() {
				back[e] = true
			}
		}
		for _, b := range fn.Blocks() {
			if reach(b, func(e *Edge) bool { return !back[e] })[b] {
				return fmt.Errorf("a cycle through %v has no back edge", b)
			}
		}
		return nil
	})
}

func TestBothSearchesFindTheSameLoops(t *testing.T) {
	describe := func(f *loopForest) (text string) {
		for _, l := range f.loops {
			text += fmt.Sprintln(l.Blocks(), l.Depth(), l.Entries(), l.BackEdges(), l.Exits())
		}
		return text
	}
	nested := 0
	eachRandomGraph(t, func(fn *Func, _ *rand.Rand) error {
		general := fn.emptyForest()
		general.findComponents(fn.order())
		general.link(fn.order())
		if got, want := describe(fn.loopForest()), describe(general); got != want {
			return fmt.Errorf("found\n%s, want\n%s", got, want)
		}
		natural := fn.emptyForest().findNatural(fn.order())
		if natural == slices.ContainsFunc(general.loops, (*Loop).IsIrreducible) {
			return fmt.Errorf("the quick search gives %v for\n%s", natural, describe(general))
		}
		for _, l := range general.loops {
			var exits []*Edge
			for _, b := range l.Blocks() {
				exits = append(exits, slices.DeleteFunc(b.Succs(), func(e *Edge) bool { return slices.Contains(l.Blocks(), e.to) })...)
			}
			if !slices.Equal(l.Exits(), exits) {
				return fmt.Errorf("the exits are %v, want %v", l.Exits(), exits)
			}
			if natural && l.Depth() > 1 {
				nested++
			}
		}
		return nil
	})
	if nested < 50 {
		t.Errorf("only %d natural loops were nested", nested)
	}
}

func TestLoopNest(t *testing.T) {
	// b2..b5 is a loop around the loop b3; b6 and b7 can both be entered from b5.
	fn := graph(t, [][]int{{2}, {3}, {3, 4}, {5}, {2, 6, 7}, {7}, {6, 8}, {}})
	var got []string
	for _, l := range fn.Loops() {
		got = append(got, fmt.Sprint(l.Blocks(), l.Depth(), l.IsIrreducible(), l.Exits()))
	}
	want := []string{"[b2 b3 b4 b5] 1 false [b5->b6 b5->b7]", "[b3] 2 false [b3->b4]", "[b7 b6] 1 true [b7->b8]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// A walk through the repaired function must read what a variable would hold.
func TestRepairSSAFollowsTheLastAssignment(t *testing.T) {
	eachRandomGraph(t, func(fn *Func, r *rand.Rand) error {
		e := Edit(fn)
		assign := func(b *Block) *Value { return e.AtEnd(b).Copy(e.Int(e.CIntType(), int64(b.id))) }
		first := assign(fn.Entry())
		var others []*Value
		reads := map[*Block]*Instr{}
		for _, b := range fn.Blocks()[1:] {
			if reads[b] = e.AtEnd(b).Op(Neg, first).Def(); r.IntN(3) == 0 {
				others = append(others, assign(b))
			}
		}
		if err := e.RepairSSA(first, others...); err != nil {
			return err
		}
		for range 10 {
			held := map[*Value]*Value{first: first}
			for b, last, steps := fn.Entry(), first, 0; len(b.succs) > 0 && steps < 40; steps++ {
				edge := b.succs[r.IntN(len(b.succs))]
				b = edge.to
				for _, phi := range b.phis {
					held[phi.Result()] = held[phi.Incoming(edge)]
				}
				if got := held[reads[b].Arg(0)]; got != last {
					return fmt.Errorf("%v reads %v, not %v:\n%v", b, got, last, fn)
				}
				if b.last.op == Copy {
					last = b.last.Result()
					held[last] = last
				}
			}
		}
		return nil
	})
}

func TestRepairSSAChangesNothingWhenItFails(t *testing.T) {
	fn := graph(t, [][]int{{2, 3}, {4}, {4}, {}})
	e := Edit(fn)
	def := e.AtEnd(fn.blocks[1]).Copy(e.Int(e.CIntType(), 1))
	e.AtEnd(fn.blocks[3]).Op(Neg, def)
	before := fn.String()
	if err := e.RepairSSA(def); !errors.Is(err, ErrUndefined) || fn.String() != before {
		t.Errorf("got %v, and\n%v", err, fn)
	}
}
