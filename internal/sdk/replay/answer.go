package replay

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// answerTo returns a self-contained answer. On the wire, the value for some kinds of
// question is only an index into another list of its message.
func answerTo(q *wire.Question, answers *wire.Answers, value int64) Answer {
	answer := Answer{Question: questionOf(q), Value: value}
	within := func(length int) bool { return value > 0 && value <= int64(length) }
	// What is encoded here has just been decoded, so that cannot fail.
	switch {
	case q.Kind == wire.Question_PASSING && within(len(answers.Passings)):
		answer.Value = 1
		answer.Passing, _ = answers.Passings[value-1].MarshalVT()
	case q.Kind == wire.Question_MANGLED_NAME && within(len(answers.Names)):
		answer.Value, answer.Name = 1, answers.Names[value-1]
	case q.Kind == wire.Question_LIVES && within(len(answers.Lives)):
		answer.Value = 1
		answer.Lives, _ = answers.Lives[value-1].MarshalVT()
	}
	return answer
}

func (a Answer) addTo(answers *wire.Answers) (err error) {
	switch wire.Question_Kind(a.Kind) {
	case wire.Question_PASSING:
		answers.Passings = append(answers.Passings, new(wire.Passing))
		a.Value = int64(len(answers.Passings))
		err = answers.Passings[a.Value-1].UnmarshalVT(a.Passing)
	case wire.Question_MANGLED_NAME:
		answers.Names = append(answers.Names, a.Name)
		a.Value = int64(len(answers.Names))
	case wire.Question_LIVES:
		if a.Value != 0 {
			answers.Lives = append(answers.Lives, new(wire.Lives))
			a.Value = int64(len(answers.Lives))
			err = answers.Lives[a.Value-1].UnmarshalVT(a.Lives)
		}
	}
	if err != nil {
		return fmt.Errorf("the snapshot is damaged: %w", err)
	}
	answers.Values = append(answers.Values, a.Value)
	return nil
}
