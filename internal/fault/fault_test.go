package fault

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"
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
		"slowstart":             `did you mean "slow-start"?`,
		"crash,rat=1":           `did you mean "rate"?`,
		"crash,delay=1s":        `crash has no option "delay"`,
		"crash,rate=5%":         "a chance from 0 to 1",
		"crash,rate=NaN":        "a chance from 0 to 1",
		"delay,delay=5":         "a time such as 50ms",
		"crash,attempt=0":       "a whole number from 1",
		"crash,function=":       "needs a glob",
		"crash,unit=[a":         "syntax error in pattern",
		"crash,jitter=1ms":      `has no option "jitter"`,
		"slow-link,bandwidth=0": "bytes a second",
		"slow-link,socket=gcc":  `unknown socket "gcc"`,
		"torn-frame,delay=1ms":  "needs cut=false",
		"panic":                 "needs actor=NAME",
		"panic,actor=handler":   `did you mean "handlers"?`,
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

func TestOptionsSurviveTheirText(t *testing.T) {
	for text, want := range map[string]string{
		"crash, function = parse ,attempt=1":  "crash,function=parse,attempt=1",
		`crash,function=f<a\, b>,rate=0.02`:   `crash,function=f<a\, b>,rate=0.02`,
		"delay,jitter=5ms,rate=1":             "delay,jitter=5ms,rate=1",
		"slow-link,bandwidth=2KiB/s":          "slow-link,bandwidth=2048",
		"torn-frame,cut=false,delay=1ms":      "torn-frame,cut=false,delay=1ms",
		"torn-frame,cut=true,socket=compiler": "torn-frame,socket=compiler,cut=true",
	} {
		spec, err := Parse(text)
		if again, _ := Parse(spec.String()); err != nil || spec.String() != want || again != spec {
			t.Errorf("%s: got %s and %v, want %s", text, spec, err, want)
		}
	}
}

func TestJitterSpreadsADelayEvenly(t *testing.T) {
	in := NewInjector([]Spec{{Kind: Delay, Rate: 1, Delay: 10 * time.Millisecond, Jitter: 2 * time.Millisecond}}, 1, false)
	counts := map[int64]int{}
	for i := range 4000 {
		counts[in.Roll(Attempt{Number: i}).Pause().Milliseconds()]++
	}
	for ms := int64(8); ms < 12; ms++ {
		if len(counts) != 4 || counts[ms] < 900 {
			t.Fatalf("delays by their milliseconds: %v", counts)
		}
	}
}

func TestAnAimedFaultWinsAndKeepsItsDraw(t *testing.T) {
	attempt := Attempt{Unit: "a.c", Names: []string{"f"}, Pass: "p", Number: 1}
	random := []Spec{{Kind: Crash, Rate: 1}, {Kind: Panic, Actor: "unit", Rate: 1}}
	for seed := range uint64(20) {
		hit := NewInjector(random, seed, false).Roll(attempt)
		again := NewInjector(append(random, hit.Alone()), seed, false).Roll(attempt)
		if !again.Aimed() || again.Share != hit.Share {
			t.Errorf("%v at %v, and then %v at %v", hit.Spec, hit.Share, again.Spec, again.Share)
		}
	}
}
