package capture

import (
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
	"google.golang.org/protobuf/proto"

	"github.com/gimbal-gcc/gimbal/internal/engine/work"
	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A Recording is one unit's conversation so far. Of a unit that is being played it
// keeps only the results, for the player to compare. A nil *Recording keeps nothing.
type Recording struct {
	to      *Writer // nil for a unit that is being played
	source  *work.Unit
	unit    Unit
	results []*link.Result
}

// Begin starts the recording of a unit that has said hello. The Writer may be nil.
func Begin(to *Writer, unit *work.Unit) *Recording {
	switch {
	case unit.Hello.Replay != nil:
		return &Recording{}
	case to == nil:
		return nil
	}
	to.begun.Add(1)
	return &Recording{to: to, source: unit}
}

func (r *Recording) saves() bool { return r != nil && r.to != nil }

// Frame notes a frame that follows Hello.
func (r *Recording) Frame(frame *link.ToEngine) {
	if _, answers := frame.Message.(*link.ToEngine_Answers); r.saves() && !answers {
		// It is copied, since the engine marks in a snapshot what the user excludes.
		r.unit.Frames = append(r.unit.Frames, &Frame{Message: proto.CloneOf(frame), Outcomes: uint32(len(r.unit.Outcomes))})
	}
}

// Answers notes the compiler's answers to a query about a snapshot.
func (r *Recording) Answers(seq uint32, query *wire.Query, answers []byte) {
	if r.saves() {
		asked, _ := query.MarshalVT()
		r.unit.Exchanges = append(r.unit.Exchanges, &Exchange{Query: &link.Query{Seq: seq, Query: asked}, Answers: answers})
	}
}

// Outcome notes an outcome that has gone to the compiler.
func (r *Recording) Outcome(outcome *link.Outcome) {
	if r.saves() {
		r.unit.Outcomes = append(r.unit.Outcomes, outcome)
	}
}

// Enter notes the counters and facts of a finished task.
func (r *Recording) Enter(task *work.Task) {
	if r == nil {
		return
	}
	for i, made := range task.Results {
		if len(made.Counters)+len(made.Facts) == 0 {
			continue
		}
		step := task.Position.Steps[int(task.Snapshot.FirstStep)+i]
		result := &link.Result{Seq: task.Snapshot.Seq, Step: uint32(step.Index), Counters: map[string]int64{}, Facts: sumOf(made.Facts)}
		for _, counter := range made.Counters {
			result.Counters[counter.Name] += counter.Add
		}
		r.results = append(r.results, result)
	}
}

func sumOf(facts [][]byte) uint64 {
	if len(facts) == 0 {
		return 0
	}
	sum := xxhash.New()
	for _, fact := range facts {
		_, _ = sum.Write(binary.AppendUvarint(nil, uint64(len(fact))))
		_, _ = sum.Write(fact)
	}
	return sum.Sum64()
}

// Close takes the unit's verdict, and reports whether the recording is for a capture.
// For a player it adds the results to the verdict.
func (r *Recording) Close(verdict *link.Verdict) (save bool) {
	if r.saves() {
		r.unit.Verdict = &link.Verdict{Diagnostics: verdict.Diagnostics, Results: r.results}
		return true
	}
	if r != nil {
		verdict.Results = r.results
	}
	return false
}

// Save writes a closed recording, and so may wait for the disk. The Writer keeps any error for its Close.
func (r *Recording) Save(runtimes []*link.Runtime) {
	hello := proto.CloneOf(r.source.Hello)
	hello.Pid, hello.Parent, hello.Digest = 0, 0, "" // they would mean something else to the engine that it is played to
	r.unit.Path, r.unit.Hello = []byte(r.source.Path()), hello
	r.to.add(&r.unit, runtimes)
}
