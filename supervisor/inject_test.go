package supervisor

import (
	"testing"

	"github.com/asynkron/protoactor-go/actor"
)

// A speller notes each letter of a text, with a fault point before the next.
type speller struct{ noted *string }

func (s speller) Handle(self *Child, _ actor.Context, message any) {
	text, _ := message.(string)
	for i, letter := range text {
		if i > 0 {
			self.FaultPoint()
		}
		*s.noted += string(letter)
	}
}

// There are more of these panics than the budget over time would allow real ones.
func TestInjectedPanicLandsInTheMiddleOfAHandler(t *testing.T) {
	for role := range roles {
		tree, noted, recovered := newTree(t), "", make(chan struct{}, 1)
		child := mustSpawn(t, tree, role, speller{&noted})
		for range role.policy().perPeriod {
			for skip, want := range []string{"aabc", "ababc", "abcabc", "abcabc"} {
				noted = ""
				child.Send(Panic{Skip: skip, Recovered: func() { recovered <- struct{}{} }})
				child.Send("abc")
				if <-recovered; noted != want {
					t.Fatalf("%s, past %d fault points, noted %s", role, skip, noted)
				}
			}
		}
	}
}
