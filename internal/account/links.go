package account

// The records of this run's links.

import (
	"fmt"
	"os"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/account/object"
	"github.com/gimbal-gcc/gimbal/internal/account/record"
)

func newLink(trace *record.Trace, partitions []*Compile) *linkRun {
	link := &record.Link{Kind: trace.Kind}
	switch made := len(partitions); {
	case made < int(trace.LtoObjects):
		link.Lto = record.LTO_UNHOOKED
	case made > 0:
		link.Lto = record.LTO_HOOKED
	}
	if trace.Blind {
		link.Unseen = append(link.Unseen, &record.Unseen{Name: trace.Output.Name, Cause: record.Unseen_LINKED})
	}
	r := &record.Record{Output: trace.Output.Name.Path, Sum: trace.Output.Sum, Of: &record.Record_Link{Link: link}}
	l := &linkRun{trace: trace, entry: &entry{id: xxhash.Sum64String(trace.Id), record: r, made: true}, partitions: partitions}
	for _, file := range trace.Inputs {
		l.inputs = append(l.inputs, &sighting{file: file, link: l})
	}
	return l
}

// recordLink completes and stores a link's record, once its inputs are identified.
func (s *settlement) recordLink(l *linkRun) {
	link := l.entry.record.GetLink()
	for _, input := range l.inputs {
		switch {
		case input.entry != nil:
			link.Parts = append(link.Parts, &record.Part{Id: input.entry.id, Name: input.file.Name})
		case input.unseen != nil && !s.isForeign(input):
			link.Unseen = append(link.Unseen, input.unseen)
		}
	}
	for i, c := range l.partitions {
		c.output = l.entry.record.Output
		c.store(xxhash.Sum64String(fmt.Sprint(l.trace.Id, i)), nil)
		link.Parts = append(link.Parts, &record.Part{Id: s.entryOf(c).id, Name: l.trace.Output.Name})
	}
	if l.entry.file != nil || link.Kind != record.Kind_PROGRAM { // a later link may have taken it
		s.put(l.entry.id, l.entry.record, nil)
	}
}

// isForeign reports whether an input without a record is a shared library from elsewhere. No code of that goes into the link.
func (s *settlement) isForeign(input *sighting) bool {
	kind := object.ShapeOf(input.file).GetKind()
	return (kind == record.Kind_SHARED || kind == record.Kind_PROGRAM) && !s.isCovered(input.file.Name.Path)
}

func (l *linkRun) isProbe() bool {
	return isProbePlace(l.entry.record.Output) || isConftest(l.entry.record.Output) || l.entry.record.Output == os.DevNull
}
