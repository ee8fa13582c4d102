package pass

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// A Question is for GCC's alias oracle. "No" is certain, and "yes" means only
// "maybe". An answer holds while the registers in it keep their values, so it
// says nothing of a[i] against a[i+1] of another iteration.
type Question struct {
	kind wire.Question_Kind
	a, b int // ids in the snapshot; 0 for what GCC has not seen
}

// MayAlias asks whether two places may overlap.
func MayAlias(a, b *ir.Value) Question {
	return Question{wire.Question_MAY_ALIAS, placeID(a), placeID(b)}
}

// MayWrite asks whether an instruction may change a place.
func MayWrite(i *ir.Instr, place *ir.Value) Question {
	return Question{wire.Question_MAY_WRITE, i.ID(), placeID(place)}
}

// MayRead asks whether an instruction may read a place.
func MayRead(i *ir.Instr, place *ir.Value) Question {
	return Question{wire.Question_MAY_READ, i.ID(), placeID(place)}
}

func placeID(v *ir.Value) int {
	if !v.IsPlace() {
		panic(fmt.Sprintf("%v is not a place in memory, so it aliases nothing", v))
	}
	return v.ID()
}

// Ask puts questions to GCC in one round trip, and returns an answer for each.
// They are about the function as the pass got it, so ask before editing; about
// what the pass made itself, the answer is yes. At "early" GCC has not yet worked
// out what pointers point to, and says yes more often.
func (c *Context) Ask(questions ...Question) ([]bool, error) {
	if err := c.mayAsk(); err != nil {
		return nil, err
	}
	answers := make([]bool, len(questions))
	var query wire.Query
	var asked []int
	for n, q := range questions {
		if answers[n] = true; q.a != 0 && q.b != 0 {
			query.Questions = append(query.Questions, &wire.Question{Kind: q.kind, A: uint32(q.a), B: uint32(q.b), Function: subject(c.fn)})
			asked = append(asked, n)
		}
	}
	if len(asked) == 0 {
		return answers, nil
	}
	got, err := c.call.Ask(&query)
	if err != nil {
		return nil, err
	}
	if len(got.Values) != len(asked) {
		return nil, fmt.Errorf("got %d answers to %d questions", len(got.Values), len(asked))
	}
	for k, n := range asked {
		answers[n] = got.Values[k] != 0
	}
	return answers, nil
}

func (c *Context) mayAsk() error {
	if !c.pass.Asks {
		return fmt.Errorf("pass %s asks GCC, so it must set Asks", c.pass.Name)
	}
	if c.pass.takesUnit() && (c.fn == nil || c.fn.IsNew()) {
		return fmt.Errorf("pass %s must use In to ask about a function that GCC sent", c.pass.Name)
	}
	return nil
}
