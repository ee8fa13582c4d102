package runner

// The first difference between two replies to one request, in words. An order
// that cannot reach any output is no difference.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

func (c *call) difference(a, b *wire.Reply) string {
	return cmp.Or(
		c.patchDifference(a, b),
		c.findingDifference(a.Findings, b.Findings),
		firstDifference("fact", texts(a.Facts), texts(b.Facts)),
		counterDifference(a.Counters, b.Counters),
		firstDifference("runtime symbol", runtimeNeeds(a), runtimeNeeds(b)))
}

func (c *call) patchDifference(a, b *wire.Reply) string {
	one, _ := a.EncodedPatch(c.task.Position.WholeUnit)
	other, _ := b.EncodedPatch(c.task.Position.WholeUnit)
	if slices.Equal(one, other) {
		return ""
	}
	return cmp.Or(firstDifference("the patched code's line", c.patched(one), c.patched(other)),
		"the patches make the same code, but in another order, which GCC's output can depend on")
}

// patched returns the lines of the snapshot's functions after a patch.
func (c *call) patched(patch []byte) (lines []string) {
	unit, err := c.job.Unit.IR(c.task.Tables)
	var funcs []*ir.Func
	if err == nil {
		funcs, err = host.Funcs(unit, c.task.Snapshot.Body, patch)
	}
	if err != nil {
		return []string{"invalid patch: " + err.Error()}
	}
	for _, fn := range funcs {
		for line := range strings.Lines(fn.String()) {
			lines = append(lines, strings.Join(strings.Fields(line), " "))
		}
	}
	return lines
}

func (c *call) findingDifference(a, b []*wire.Finding) string {
	same := func(a, b *wire.Finding) bool {
		return a.Severity == b.Severity && a.Stmt == b.Stmt && a.Function == b.Function && a.Message == b.Message && proto.Equal(a.Details, b.Details)
	}
	if slices.EqualFunc(a, b, same) {
		return ""
	}
	return firstDifference("finding", c.asPrinted(a), c.asPrinted(b))
}

// asPrinted words findings in the order of the source, which keeps that of those in one place.
func (c *call) asPrinted(findings []*wire.Finding) (lines []string) {
	unit, err := c.job.Unit.IR(c.task.Tables)
	var places []ir.Range
	if err == nil {
		places, err = host.LocateAll(unit, c.task.Snapshot.Body, findings)
	}
	if err != nil {
		return []string{"invalid finding: " + err.Error()}
	}
	order := make([]int, len(findings))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int {
		a, b := places[i].Start, places[j].Start
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	for _, i := range order {
		lines = append(lines, findingText(places[i].Start, findings[i]))
	}
	return lines
}

func findingText(at ir.Pos, f anyFinding) string {
	text := fmt.Sprintf("%s: %s: %s", at, strings.ToLower(f.GetSeverity().String()), f.GetMessage())
	if details := f.GetDetails(); details.SizeVT() > 0 {
		text += fmt.Sprintf(" {%v}", details)
	}
	return text
}

func runtimeNeeds(reply *wire.Reply) []string {
	if !reply.NeedsRuntime {
		return nil
	}
	return append(slices.Sorted(slices.Values(reply.RuntimeSymbols)), "the runtime itself")
}

func counterDifference(a, b []*wire.Counter) string {
	sums := map[string][2]int64{}
	for side, counters := range [][]*wire.Counter{a, b} {
		for _, counter := range counters {
			sum := sums[counter.Name]
			sum[side] += counter.Add
			sums[counter.Name] = sum
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		if sum := sums[name]; sum[0] != sum[1] {
			return fmt.Sprintf("the counter %q is %d in one, and %d in the other", name, sum[0], sum[1])
		}
	}
	return ""
}

func gatheredDifference(a, b *wire.GatherReply) string {
	var findings [2][]string
	outputs := map[string][2][]string{}
	for side, reply := range []*wire.GatherReply{a, b} {
		for _, f := range reply.Findings {
			findings[side] = append(findings[side], findingText(host.RangeOf(host.PlaceOf(f)).Start, f))
		}
		for _, output := range reply.Outputs {
			lines := outputs[output.Option]
			lines[side] = strings.Split(string(output.Contents), "\n")
			outputs[output.Option] = lines
		}
	}
	difference := cmp.Or(firstDifference("finding", findings[0], findings[1]), counterDifference(a.Counters, b.Counters))
	for _, option := range slices.Sorted(maps.Keys(outputs)) {
		difference = cmp.Or(difference, firstDifference("in the output "+option+", line", outputs[option][0], outputs[option][1]))
	}
	return difference
}

func texts(all [][]byte) (lines []string) {
	for _, each := range all {
		lines = append(lines, string(each))
	}
	return lines
}

// Of a long item, this much is shown on each side of where the two part.
const shownBytes = 80

func firstDifference(noun string, a, b []string) string {
	i := sharedPrefix(a, b)
	if i == max(len(a), len(b)) {
		return ""
	}
	parting := 0
	if i < min(len(a), len(b)) {
		parting = sharedPrefix([]byte(a[i]), []byte(b[i]))
	}
	show := func(items []string) string {
		if i == len(items) {
			return "missing"
		}
		from, to := max(parting-shownBytes, 0), min(parting+shownBytes, len(items[i]))
		return fmt.Sprintf("%s%q%s", ellipsis(from > 0), items[i][from:to], ellipsis(to < len(items[i])))
	}
	return fmt.Sprintf("%s %d is %s in one, and %s in the other", noun, i+1, show(a), show(b))
}

func sharedPrefix[T comparable](a, b []T) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

func ellipsis(needed bool) string {
	if needed {
		return "..."
	}
	return ""
}
