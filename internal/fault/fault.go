// Package fault names the faults that can be injected, decides which attempts
// they hit, and counts them. Package attempt inflicts them.
package fault

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

// A Kind is a way to go wrong.
type Kind string

// The kinds. docs/faults.md describes them.
const (
	Crash      Kind = "crash"
	Hang       Kind = "hang"
	SlowStart  Kind = "slow-start"
	Delay      Kind = "delay"
	Drop       Kind = "drop"
	Duplicate  Kind = "duplicate"
	Garbage    Kind = "garbage"
	BadPatch   Kind = "bad-patch"
	Disconnect Kind = "disconnect"
	PortTaken  Kind = "port-taken"
	Panic      Kind = "panic"
)

func kinds() []Kind {
	return []Kind{Crash, Hang, SlowStart, Delay, Drop, Duplicate, Garbage, BadPatch, Disconnect, PortTaken, Panic}
}

func actors() []string { return []string{"ports", "server", "watchdog", "handlers", "log", "unit"} }

const (
	defaultRate  = 0.02
	defaultDelay = 50 * time.Millisecond
)

// A Spec is one --fault.
type Spec struct {
	Kind  Kind
	Rate  float64       // the chance that it hits an attempt
	Delay time.Duration // of Delay and SlowStart
	Actor string        // of Panic
}

// Name tells the fault from the others in statistics.
func (s Spec) Name() string {
	if s.Kind == Panic {
		return string(s.Kind) + ":" + s.Actor
	}
	return string(s.Kind)
}

// String is the text that Parse reads.
func (s Spec) String() string {
	text := fmt.Sprintf("%s,rate=%g", s.Kind, s.Rate)
	switch s.Kind {
	case Delay, SlowStart:
		return text + ",delay=" + s.Delay.String()
	case Panic:
		return text + ",actor=" + s.Actor
	default:
		return text
	}
}

// All returns every fault with its defaults, and Panic once for each actor.
func All() []Spec {
	var all []Spec
	for _, kind := range kinds() {
		spec := Spec{Kind: kind, Rate: defaultRate, Delay: defaultDelay}
		if kind != Panic {
			all = append(all, spec)
			continue
		}
		for _, spec.Actor = range actors() {
			all = append(all, spec)
		}
	}
	return all
}

// Parse reads KIND[,key=value]...
func Parse(text string) (Spec, error) {
	fields := strings.Split(text, ",")
	spec := Spec{Kind: Kind(strings.TrimSpace(fields[0])), Rate: defaultRate, Delay: defaultDelay}
	if !slices.Contains(kinds(), spec.Kind) {
		var names []string
		for _, kind := range kinds() {
			names = append(names, string(kind))
		}
		return spec, fmt.Errorf("unknown fault %q%s", spec.Kind, suggest.Hint(string(spec.Kind), names))
	}
	for _, field := range fields[1:] {
		key, value, _ := strings.Cut(field, "=")
		if err := spec.set(strings.TrimSpace(key), strings.TrimSpace(value)); err != nil {
			return spec, err
		}
	}
	if spec.Kind == Panic && spec.Actor == "" {
		return spec, errors.New("panic needs actor=NAME, one of " + strings.Join(actors(), ", "))
	}
	return spec, nil
}

func (s *Spec) set(key, value string) (err error) {
	keys := []string{"rate"}
	if s.Kind == Delay || s.Kind == SlowStart {
		keys = append(keys, "delay")
	}
	if s.Kind == Panic {
		keys = append(keys, "actor")
	}
	switch {
	case !slices.Contains(keys, key):
		return fmt.Errorf("the fault %s has no option %q%s", s.Kind, key, suggest.Hint(key, keys))
	case key == "rate":
		s.Rate, err = strconv.ParseFloat(value, 64)
		if inRange := s.Rate >= 0 && s.Rate <= 1; err != nil || !inRange {
			return fmt.Errorf("rate is a chance from 0 to 1, not %q", value)
		}
	case key == "delay":
		if s.Delay, err = time.ParseDuration(value); err != nil || s.Delay < 0 {
			return fmt.Errorf("delay is a time such as 50ms, not %q", value)
		}
	case !slices.Contains(actors(), value):
		return fmt.Errorf("unknown actor %q%s", value, suggest.Hint(value, actors()))
	default:
		s.Actor = value
	}
	return nil
}
