package app

// Making a capture, and being played one.

import (
	"context"
	"errors"
	"fmt"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/capture"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

// checkCapture refuses a capture that could not be played.
func (o *Options) checkCapture() error {
	if o.Settings.Capture == "" {
		return nil
	}
	for _, pass := range o.Settings.Passes {
		if _, isPin := pass.PinServer(); isPin {
			return errors.New("--capture cannot go with a PIN server: what it reads and edits in GCC is not in snapshots, so it could not be played")
		}
	}
	switch {
	case o.Resident || o.EveryUnit:
		return errors.New("--capture needs 'gimbal run', which has one set of passes and ends with its build")
	case o.Distcc != gcc.DistccLocal:
		return errors.New("--capture cannot go with --distcc, whose compilers talk to other engines")
	case len(o.Settings.Passes) == 0:
		return errors.New("--capture needs a --pass, since compilers send only what the passes want")
	}
	return nil
}

// adoptPlayed takes over the settings of the capture that is to be played. Its passes are
// taken only if they are built in: a file must not choose what program is run.
func (o *Options) adoptPlayed() error {
	if o.Played == nil {
		return nil
	}
	o.Settings.Narrow, o.Settings.MaxFindings = o.Played.Narrow(), int(o.Played.MaxFindings)
	if len(o.Settings.Passes) > 0 {
		return nil
	}
	o.Settings.Passes = o.Played.Passes()
	for _, pass := range o.Settings.Passes {
		if _, err := Builtin(pass.Source); err != nil {
			return fmt.Errorf("the capture was made with %q, which is not a built-in pass: give each of its passes with --pass", pass.Source)
		}
	}
	return nil
}

// newCapture returns nil without --capture. It also fits the passes to a capture that is to be played.
func newCapture(ctx context.Context, options Options, passes *passSet) (*capture.Writer, error) {
	if options.Played != nil {
		return nil, options.Played.Fit(&passes.plan)
	}
	if options.Settings.Capture == "" {
		return nil, nil
	}
	writer, err := capture.Create(ctx, options.Settings.Capture, capture.NewHeader(options.Settings, &passes.plan, passes.digestText()))
	if err != nil {
		return nil, fmt.Errorf("cannot write the capture: %w", err)
	}
	return writer, nil
}

// Progress is what the player of a capture asks an engine between rounds.
type Progress struct {
	Digest string         `json:"digest"`
	Hits   []fault.Record `json:"hits"` // since it last asked, so that the engine need not keep them
}

// Progress needs Options.Census for the hits.
func (e *Engine) Progress() Progress { return Progress{e.Digest(), e.policy.Faults.TakeRecords()} }

// closeCapture comes after the units have stopped.
func (e *Engine) closeCapture(result *Result) error {
	if e.capture == nil {
		return nil
	}
	switch saved, lost, err := e.capture.Close(); {
	case err != nil:
		return fmt.Errorf("cannot write the capture: %w", err)
	case saved == 0 && lost > 0:
		result.Warnings = append(result.Warnings, "the capture is not written, since every unit has failed to compile, or has had a pass fail")
	case saved == 0:
		result.Warnings = append(result.Warnings, "the capture is not written, since no unit was compiled to its end; a build that is up to date must be cleaned first")
	case lost > 0:
		result.Warnings = append(result.Warnings, "the capture leaves out "+report.Plural(lost, "unit")+" that did not compile, or that a pass failed on")
	}
	return nil
}
