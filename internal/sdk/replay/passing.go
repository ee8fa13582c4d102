package replay

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// answerTo returns a self-contained answer. On the wire, the value for a PASSING
// question is only an index into its message's Passings.
func answerTo(q *wire.Question, answers *wire.Answers, value int64) Answer {
	answer := Answer{Question: questionOf(q), Value: value}
	if q.Kind == wire.Question_PASSING && value > 0 && value <= int64(len(answers.Passings)) {
		answer.Value = 1
		answer.Passing, _ = answers.Passings[value-1].MarshalVT() // it has just been decoded
	}
	return answer
}

func (a Answer) addTo(answers *wire.Answers) error {
	if a.Kind == int32(wire.Question_PASSING) {
		passing := &wire.Passing{}
		if err := passing.UnmarshalVT(a.Passing); err != nil {
			return fmt.Errorf("the snapshot is damaged: %w", err)
		}
		answers.Passings = append(answers.Passings, passing)
		a.Value = int64(len(answers.Passings))
	}
	answers.Values = append(answers.Values, a.Value)
	return nil
}
