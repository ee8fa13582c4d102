package bench

// Finding the fewest faults that repeat a harm.

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/wildcard"
)

// A repeat says how to get a row's harm again.
type repeat struct {
	Command string   `json:"command,omitempty"` // for a shell; empty if the harm did not repeat, or needs no fault
	Faults  []string `json:"faults,omitempty"`
	// Minimal says that the harm is gone if any one of them is left out.
	Minimal       bool   `json:"minimal"`
	WithoutFaults bool   `json:"without_faults"` // the harm came without any, too
	Rounds        int    `json:"rounds"`         // that shrinking took
	Note          string `json:"note"`
}

func (r *repeat) String() string {
	if r == nil {
		return ""
	}
	return strings.TrimSuffix(r.Note+"\n  "+r.Command, "\n  ")
}

// A harm may depend on timing, so what shrinking has found is tried this many more times.
const confirmations = 2

// shrinkingTime is for all rows together.
const shrinkingTime = time.Hour

func (c *campaign) shrinkAll(ctx context.Context) {
	ctx, cancel := context.WithTimeoutCause(ctx, shrinkingTime, errors.New("it has taken an hour"))
	defer cancel()
	for i := range c.result.Rows {
		if row := &c.result.Rows[i]; row.harmed() {
			row.Repeat = &repeat{}
			s := shrinker{c, row, row.Repeat}
			if err := s.shrink(ctx); err != nil {
				if s.repeat.Command == "" {
					s.found(row.faults)
					s.repeat.Note = "This runs the same round again:"
				}
				s.repeat.Note = fmt.Sprintf("Shrinking has stopped: %v. %s", err, s.repeat.Note)
			}
		}
	}
}

type shrinker struct {
	*campaign
	row    *chaosRow
	repeat *repeat
}

func (s *shrinker) shrink(ctx context.Context) error {
	harms := func(faults []string) (bool, error) {
		harmed, err := s.harms(ctx, faults, 1)
		if harmed {
			s.found(faults)
		}
		return harmed, err
	}
	if blameless, err := s.needsNoFault(ctx, 1, "it happens without any, too"); blameless || err != nil {
		return err
	}
	all, inHarmedUnits := aimedFaults(s.row.last)
	if len(all) == 0 { // an engine that has died cannot say what hit it, but the seed repeats that
		all = s.row.faults
	}
	for _, faults := range slices.CompactFunc([][]string{inHarmedUnits, all}, slices.Equal) {
		if len(faults) == 0 {
			continue
		}
		if harmed, err := harms(faults); err != nil {
			return err
		} else if harmed {
			if _, err := minimize(faults, harms); err != nil {
				return err
			}
			return s.confirm(ctx)
		}
	}
	cause := "timing"
	if s.Capture != "" && s.row.Builds > 1 {
		cause = "timing, or on the engine's earlier rounds"
		blameless, err := s.needsNoFault(ctx, 2, "it is enough to play the capture twice to one engine, so a pass keeps state between requests")
		if blameless || err != nil {
			return err
		}
	}
	s.repeat.Note = fmt.Sprintf("The harm did not repeat under the same %s, at --seed %d. It depends on %s.", report.Plural(len(all), "fault"), s.row.seed, cause)
	return nil
}

// needsNoFault tries so many rounds without faults, and gives the reason if they do the harm.
func (s *shrinker) needsNoFault(ctx context.Context, rounds int, reason string) (_ bool, err error) {
	if s.repeat.WithoutFaults, err = s.harms(ctx, nil, rounds); s.repeat.WithoutFaults {
		s.repeat.Note = "No fault is needed for that: " + reason + "."
	}
	return s.repeat.WithoutFaults, err
}

// aimedFaults returns a fault for each hit of a round, in an order that does not depend on timing.
func aimedFaults(t trial) (all, inHarmedUnits []string) {
	for _, hit := range t.hits {
		all = append(all, hit.Aimed)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	for _, text := range all {
		spec, _ := fault.Parse(text)
		if slices.ContainsFunc(t.units, func(path string) bool { return strings.TrimPrefix(spec.Aim.Unit, "./") == wildcard.Quote(path) }) {
			inHarmedUnits = append(inHarmedUnits, text)
		}
	}
	return all, inHarmedUnits
}

func (s *shrinker) under(faults []string) conditions {
	return conditions{seed: s.row.seed, timeout: s.Timeout, faults: faults}
}

// harms reports whether the faults do a harm like the row's, to a new engine.
func (s *shrinker) harms(ctx context.Context, faults []string, rounds int) (bool, error) {
	s.harness.progressf("%s: trying %s", s.row.Fault, report.Plural(len(faults), "fault"))
	var found harm
	last, err := s.subject.rounds(ctx, s.under(faults), func(t trial) bool {
		found.add(t.harm)
		s.repeat.Rounds++
		rounds--
		return rounds > 0
	})
	found.add(last.harm)
	return err == nil && found.isLike(s.row.harm), err
}

// found notes the fewest faults so far that do the harm.
func (s *shrinker) found(faults []string) {
	words := slices.Concat([]string{s.harness.Gimbal, "bench", "chaos", "--once"}, s.Flags, s.under(faults).flags())
	if s.row.Hangs > 0 {
		words = append(words, "--limit", s.Limit.String())
	}
	s.repeat.Faults, s.repeat.Command = faults, shellCommand(append(words, s.subject.arguments()...))
	s.repeat.Note = fmt.Sprintf("This repeats it with %s, and fewer may do:", report.Plural(len(faults), "fault"))
}

func (s *shrinker) confirm(ctx context.Context) error {
	again := 0
	for range confirmations {
		if harmed, err := s.harms(ctx, s.repeat.Faults, 1); err != nil {
			return err
		} else if harmed {
			again++
		}
	}
	count := report.Plural(len(s.repeat.Faults), "fault")
	switch s.repeat.Minimal = again == confirmations; {
	case !s.repeat.Minimal:
		s.repeat.Note = fmt.Sprintf("This did it with %s, but then only in %d of %d more tries, so it also depends on timing:", count, again, confirmations)
	case len(s.row.last.hits) == 0:
		s.repeat.Note = "The engine has left no list of its faults, so they cannot be aimed. This repeats it:"
	default:
		s.repeat.Note = fmt.Sprintf("This repeats it with %s of the round's %d:", count, len(s.row.last.hits))
	}
	return nil
}

// minimize is Zeller's delta debugging. All the items together must do harm, and none must do none.
// It returns some that do harm, and that do none once any one of them is left out.
func minimize[T any](items []T, harms func([]T) (bool, error)) ([]T, error) {
	for parts := 2; len(items) > 1; {
		parts = min(parts, len(items))
		reduced := false
		// Each part comes first, and then all but each part. With two parts, those are the same.
		for i := 0; i < 2*parts && !reduced && (parts > 2 || i < parts); i++ {
			from, to := i%parts*len(items)/parts, (i%parts+1)*len(items)/parts
			some, next := items[from:to], 2
			if i >= parts {
				some, next = slices.Concat(items[:from], items[to:]), parts-1
			}
			var err error
			if reduced, err = harms(some); err != nil {
				return items, err
			} else if reduced {
				items, parts = some, next
			}
		}
		if !reduced && parts == len(items) {
			break
		} else if !reduced {
			parts *= 2
		}
	}
	return items, nil
}

// shellCommand quotes only the words that need it.
func shellCommand(words []string) string {
	plain := regexp.MustCompile(`^[\w@%+=:,./-]+$`)
	quoted := slices.Clone(words)
	for i, word := range words {
		if !plain.MatchString(word) {
			quoted[i] = toolchain.Quote(word)
		}
	}
	return strings.Join(quoted, " ")
}
