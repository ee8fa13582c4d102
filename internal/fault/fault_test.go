package fault

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestEveryFaultParsesFromItsText(t *testing.T) {
	if got := len(All()); got != 10+2*2+6 {
		t.Errorf("got %d faults", got)
	}
	for _, spec := range All() {
		if got, err := Parse(spec.String()); got != spec || err != nil {
			t.Errorf("%s: got %v, %v", spec, got, err)
		}
	}
}

func TestBadFaultsAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"slowstart":           `did you mean "slow-start"?`,
		"crash,rat=1":         `did you mean "rate"?`,
		"crash,delay=1s":      `crash has no option "delay"`,
		"crash,rate=5%":       "a chance from 0 to 1",
		"crash,rate=NaN":      "a chance from 0 to 1",
		"delay,delay=5":       "a time such as 50ms",
		"panic":               "needs actor=NAME",
		"panic,actor=handler": `did you mean "handlers"?`,
	} {
		if _, err := Parse(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestRateIsTheChanceOfEachAttempt(t *testing.T) {
	const functions, rate = 20_000, 0.1
	in := NewInjector([]Spec{{Kind: Crash, Rate: rate}}, 1, false)
	var first, both float64
	for i := range functions {
		if attempt := (Attempt{Unit: "a.c", Function: fmt.Sprint("f", i)}); in.Roll(attempt) != nil {
			first++
			if attempt.Number++; in.Roll(attempt) != nil {
				both++
			}
		}
	}
	if math.Abs(first/functions-rate) > 0.01 || math.Abs(both/first-rate) > 0.03 {
		t.Errorf("of %d functions, %v were hit, and %v of those again", functions, first, both)
	}
}
