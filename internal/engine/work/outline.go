package work

import (
	"sync"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// An Outline is what it takes to check the numbers in a question about a function.
type Outline struct {
	Stmts  int
	Types  uint32
	places []bool
}

// IsPlace reports whether there is a value of that number, and it names memory.
func (o Outline) IsPlace(value uint32) bool {
	return value-1 < uint32(len(o.places)) && o.places[value-1]
}

// outlines are kept, since a unit pass may ask about each of its functions in turn.
type outlines struct {
	once       sync.Once
	byFunction map[uint32]Outline
	err        error
}

// Outlines has one for each function of the snapshot, by a question's number for it.
func (t *Task) Outlines() (map[uint32]Outline, error) {
	o := &t.outlines
	o.once.Do(func() {
		module, first := &wire.Module{Functions: []*wire.Function{{}}}, 0
		decode := module.Functions[0].UnmarshalVT
		if t.Position.WholeUnit {
			module.Functions, decode, first = nil, module.UnmarshalVT, 1
		}
		o.err, o.byFunction = decode(t.Snapshot.Body), map[uint32]Outline{}
		for n, function := range module.Functions {
			outline := Outline{Types: max(module.TypeCount, function.TypeCount)}
			for _, block := range function.Blocks {
				outline.Stmts += len(block.Stmts)
			}
			for _, value := range function.Values {
				outline.places = append(outline.places, value.Flags&uint32(wire.Value_PLACE) != 0)
			}
			o.byFunction[uint32(first+n)] = outline
		}
	})
	return o.byFunction, o.err
}
