package player

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// A Difference is the first reply of a unit that is not the captured one.
type Difference struct {
	Function string // empty for the unit as a whole
	What     string
}

func (d *Difference) Error() string {
	if d.Function == "" {
		return d.What
	}
	return fmt.Sprintf("in '%s', %s", d.Function, d.What)
}

func (p *Player) differs(seq uint32, format string, args ...any) error {
	d := &Difference{What: fmt.Sprintf(format, args...)}
	for _, frame := range p.unit.Frames {
		if snapshot := frame.Message.GetSnapshot(); snapshot.GetSeq() == seq && seq != 0 {
			d.Function = snapshot.Name
		}
	}
	return d
}

// compare starts with the findings, since a pass that has failed says why there.
func (p *Player) compare() error {
	if got, want, same := firstDifference(findings(p.verdict), findings(p.unit.Verdict)); !same {
		return p.differs(seqOf(got.GetSeq(), want.GetSeq()), "there is %s where the capture has %s", finding(got), finding(want))
	}
	if got, want, same := firstDifference(p.outcomes, p.unit.Outcomes); !same {
		if got != nil && want != nil && bytes.Equal(got.Patch, want.Patch) && got.Step == want.Step && got.Seq == want.Seq {
			return p.differs(got.Seq, "the patch comes with another runtime than in the capture")
		}
		return p.differs(seqOf(got.GetSeq(), want.GetSeq()), "there is %s where the capture has %s", patch(got), patch(want))
	}
	if got, want, same := firstDifference(p.verdict.Results, p.unit.Verdict.Results); !same {
		return p.compareResults(got, want)
	}
	for _, exchange := range p.unit.Exchanges {
		if q := keyOf(exchange.Query); !p.asked[q] {
			return p.differs(q.seq, "a pass no longer asks GCC a question that it asked in the capture")
		}
	}
	return nil
}

// compareResults takes two that differ. Only a step that has counted or emitted
// something has a result, so they need not be of the same snapshot.
func (p *Player) compareResults(got, want *link.Result) error {
	switch order := slices.Compare([]uint32{got.GetSeq(), got.GetStep()}, []uint32{want.GetSeq(), want.GetStep()}); {
	case got == nil || want == nil:
	case order < 0:
		want = nil
	case order > 0:
		got = nil
	}
	seq := seqOf(got.GetSeq(), want.GetSeq())
	names := slices.AppendSeq(slices.Collect(maps.Keys(got.GetCounters())), maps.Keys(want.GetCounters()))
	for _, name := range slices.Sorted(slices.Values(names)) {
		if is, was := got.GetCounters()[name], want.GetCounters()[name]; is != was {
			return p.differs(seq, "the counter %q is %d where the capture has %d", name, is, was)
		}
	}
	if got.GetFacts() != want.GetFacts() {
		return p.differs(seq, "the facts have the checksum %016x where the capture has %016x", got.GetFacts(), want.GetFacts())
	}
	return p.differs(seq, "a counter of 0 is only in the capture, or only here")
}

// firstDifference returns nil for a list that has ended.
func firstDifference[M proto.Message](got, want []M) (a, b M, same bool) {
	for i := range max(len(got), len(want)) {
		var a, b M
		if i < len(got) {
			a = got[i]
		}
		if i < len(want) {
			b = want[i]
		}
		if !proto.Equal(a, b) {
			return a, b, false
		}
	}
	return a, b, true
}

// seqOf picks the earlier of two snapshots, of which one may be 0 for none.
func seqOf(a, b uint32) uint32 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// findings leaves out the engine's own notices on a unit, which depend on what has started the compiler.
func findings(verdict *link.Verdict) []*link.Diagnostic {
	return slices.DeleteFunc(slices.Clone(verdict.Diagnostics), func(d *link.Diagnostic) bool {
		return d.Severity == link.Diagnostic_NOTICE && d.Seq == 0
	})
}

func finding(d *link.Diagnostic) string {
	if d == nil {
		return "no finding"
	}
	return fmt.Sprintf("the finding %q at statement %d", d.Text, d.Stmt)
}

func patch(o *link.Outcome) string {
	if len(o.GetPatch()) == 0 {
		return "no patch"
	}
	return fmt.Sprintf("a patch of %d bytes (checksum %08x)", len(o.Patch), uint32(xxhash.Sum64(o.Patch)))
}
