package licm

import (
	"slices"

	"github.com/gimbal-gcc/gimbal/ir"
	"github.com/gimbal-gcc/gimbal/pass"
	"github.com/gimbal-gcc/gimbal/passes/internal/loopkit"
)

// A loop could give as many questions as its loads times its writes. It gets so
// many, and so many more for each of its instructions.
const (
	questionsPerLoop  = 512
	questionsPerInstr = 2
)

type writerAndLoad struct{ writer, load *ir.Instr }

// An oracle holds the pairs of which GCC said that the writer leaves the load's place alone.
//
// GCC's answer holds only while the registers in the question keep their values. That
// covers the whole loop here, because the load's address is loop-invariant.
type oracle map[writerAndLoad]bool

func (o oracle) mayWrite(writer, load *ir.Instr) bool { return !o[writerAndLoad{writer, load}] }

// askAboutLoads asks, in one batch, about each load whose address may prove invariant.
func askAboutLoads(e *pass.Editor, levels [][]*ir.Block) (oracle, error) {
	var pairs []writerAndLoad
	var questions []pass.Question
	asked := map[*ir.Instr]bool{} // a loop's writers include those of the loops inside it
	outerFirst := slices.Concat(levels...)
	slices.Reverse(outerFirst)
	for _, header := range outerFirst {
		l := header.Loop()
		instrs := loopkit.Instrs(l.Blocks()...)
		limit := len(pairs) + questionsPerLoop + questionsPerInstr*len(instrs)
		writers := slices.DeleteFunc(slices.Clone(instrs), func(i *ir.Instr) bool { return !i.Writes() })
		for _, load := range invariantLoads(l, instrs) {
			if asked[load] || len(pairs)+len(writers) > limit {
				continue
			}
			asked[load] = true
			for _, w := range writers {
				pairs, questions = append(pairs, writerAndLoad{w, load}), append(questions, pass.MayWrite(w, load.Arg(0)))
			}
		}
	}
	answers, err := e.Ask(questions...)
	o := oracle{}
	for n, mayWrite := range answers {
		o[pairs[n]] = !mayWrite
	}
	return o, err
}

// invariantLoads returns the loads that would be invariant if the loop wrote nothing.
func invariantLoads(l *ir.Loop, instrs []*ir.Instr) []*ir.Instr {
	var loads []*ir.Instr
	invariant := map[*ir.Value]bool{}
	varies := func(reg *ir.Value) bool { return !invariant[reg] && !l.IsInvariant(reg) }
	for _, i := range instrs {
		if !isCandidate(i) || slices.ContainsFunc(slices.Collect(i.Regs()), varies) {
			continue
		}
		if invariant[i.Result()] = true; i.Op() == ir.Load {
			loads = append(loads, i)
		}
	}
	return loads
}
