// Package burstloads has a pass that announces a loop's sequential reads.
package burstloads

import (
	_ "embed"
	"maps"
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/pass/instrument"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

//go:embed runtime/hook.c
var hookSource string

var hook = instrument.NewHook("__gimbal_burst_load", "void NAME(const void *address, size_t size)")

// Pass is burst-loads.
var Pass = &pass.Pass{
	Name: "burst-loads",
	Doc: `announce a counted loop's sequential reads before it starts

Reads through a pointer parameter become one request to a hook, by default a
prefetch. It has the lowest address and the size of exactly what the loop will
read. A loop that reads nothing makes no request.

A prefetch pays only for data that is in no cache. So without all=true or hook=,
the pass takes only the one loop of a public function, or the outer loops of a
hot one, and makes no request for less than 256 bytes.`,
	Options: []pass.Option{hook.Option, loopkit.All, loopkit.Explain},
	Runtime: hookSource,
	Rewrite: hook.Guard(func(e *pass.Editor, fn *ir.Func) error {
		// All are planned first: a request before an inner loop is a call in the outer one.
		for _, l := range plan(e, fn) {
			for _, r := range l.requests {
				if err := l.announce(e, r); err != nil {
					return err
				}
			}
		}
		return nil
	}),
}

// announce puts a request on the way into the loop.
func (l *loop) announce(e *pass.Editor, r request) error {
	test, err := e.SplitEdge(l.entry)
	if err != nil {
		return err
	}
	join, err := e.SplitEdge(test.Succ(ir.Next))
	if err != nil {
		return err
	}
	l.entry = join.Succ(ir.Next)
	b := e.AtEnd(test)
	trips, _ := b.Trips(l.count)
	repeats := trips // how often the reads run after their first time
	if least := l.leastTrips(r); least > 0 {
		taken := e.NewBlock()
		if _, err := e.Jump(taken, ir.To(join)); err != nil {
			return err
		}
		if _, err := e.Branch(test, ir.Ge, trips, e.Uint(trips.Type(), least), ir.To(taken), ir.To(join)); err != nil {
			return err
		}
		b = e.AtEnd(taken)
	}
	if r.afterTest {
		repeats = b.Sub(trips, e.Uint(trips.Type(), 1))
	}
	travel := b.Mul(b.Convert(repeats, e.SizeType()), l.word(b, r.step()))
	lowest, err := l.compute(b, r.first)
	if err != nil {
		return err
	}
	if r.first.stride < 0 {
		lowest = b.Sub(lowest, travel)
	}
	hook.Observe(e, b, b.Convert(lowest, e.PointerTo(e.VoidType())), b.Add(travel, l.word(b, r.size)))
	e.Count("requests", 1)
	return nil
}

func (l *loop) word(b *ir.Builder, n int64) *ir.Value {
	return b.Uint(b.SizeType(), uint64(n)<<(64-l.wordBits)>>(64-l.wordBits))
}

// compute returns a sum's value in the first iteration, as an unsigned word.
func (l *loop) compute(b *ir.Builder, s sum) (*ir.Value, error) {
	total, copies := l.word(b, s.constant), map[*ir.Value]*ir.Value{}
	for _, n := range slices.Sorted(maps.Keys(s.terms)) {
		term, err := l.recompute(b, l.terms[n], copies)
		if err != nil {
			return nil, err
		}
		total = b.Add(b.Mul(b.Convert(term, b.SizeType()), l.word(b, s.terms[n])), total)
	}
	return total, nil
}

// recompute repeats before the loop what its first iteration does to compute an invariant.
func (l *loop) recompute(b *ir.Builder, v *ir.Value, copies map[*ir.Value]*ir.Value) (*ir.Value, error) {
	if !l.defines(v) {
		return v, nil
	}
	if copies[v] != nil {
		return copies[v], nil
	}
	args := slices.Clone(v.Def().Args())
	for n, arg := range args {
		var err error
		if args[n], err = l.recompute(b, arg, copies); err != nil {
			return nil, err
		}
	}
	again, err := b.Duplicate(v.Def())
	if err != nil {
		return nil, err
	}
	for n, arg := range args {
		b.SetArg(again, n, arg)
	}
	copies[v] = again.Result()
	return again.Result(), nil
}
