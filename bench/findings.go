package bench

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gimbal-gcc/gimbal/bench/seeded"
)

// Findings compares what gimbal's passes find of the seeded faults with what GCC's and Clang's analyzers do.
type Findings struct {
	Tools    []string      // of gimbal, gcc, gcc-tuned and clang
	Flags    []string      // of `gimbal run`, with the passes
	Analyzer string        // the GCC for -fanalyzer, if not the one that gimbal runs in
	Clang    string        // the Clang
	Limit    time.Duration // for a rival, on one file
	Faults   []string      // the names or kinds to plant; by default all
	Keep     string        // a directory for the sources and what the tools say, if they are to stay
}

// A finding is what a tool says of one line.
type finding struct {
	Class   seeded.Class `json:"class,omitempty"` // none for a pass of the user's, which may look for any kind
	File    string       `json:"file"`
	Line    int          `json:"line"`
	Message string       `json:"message"`
	Fault   string       `json:"fault,omitempty"` // whose code it is in
}

// An analysis is one tool's work on one variant.
type analysis struct {
	findings      []finding
	cpu, taintCPU time.Duration // in all, and for GCC's second run
	overLimit     []string      // files
}

// An analyzer is a tool under test.
type analyzer struct {
	name    string
	analyze func(ctx context.Context, dir string, sources []string) (analysis, error)
}

func (b Findings) run(ctx context.Context, h *harness, into *Result) error {
	if b.Limit <= 0 {
		return errors.New("--limit must be more than zero")
	}
	faults, err := b.chosenFaults()
	if err != nil {
		return err
	}
	program, err := seeded.Plant(faults)
	if err != nil {
		return err
	}
	analyzers, err := b.analyzers(ctx, h)
	if err != nil {
		return err
	}
	root := h.path("findings")
	if b.Keep != "" {
		if root, err = filepath.Abs(b.Keep); err != nil {
			return err
		}
	}
	for _, v := range seeded.Variants() {
		if err := program.Write(filepath.Join(root, string(v)), v); err != nil {
			return err
		}
	}
	for _, a := range analyzers {
		analyses := map[seeded.Variant]analysis{}
		for _, v := range seeded.Variants() {
			h.progressf("%s, on the %s program", a.name, v)
			if analyses[v], err = a.analyze(ctx, filepath.Join(root, string(v)), program.Sources()); err != nil {
				return fmt.Errorf("%s, on the %s program: %w", a.name, v, err)
			}
		}
		into.Findings = append(into.Findings, score(a.name, program.Faults, program.FaultsAt, analyses))
	}
	return nil
}

func (b Findings) chosenFaults() ([]seeded.Fault, error) {
	faults, err := seeded.Faults()
	if err != nil || len(b.Faults) == 0 {
		return faults, err
	}
	for _, name := range b.Faults {
		if !slices.ContainsFunc(faults, func(f seeded.Fault) bool { return name == f.Name || name == string(f.Kind) }) {
			return nil, fmt.Errorf("--only: %q is neither the name of a fault nor one of the kinds %v", name, seeded.Kinds())
		}
	}
	return slices.DeleteFunc(faults, func(f seeded.Fault) bool {
		return !slices.Contains(b.Faults, f.Name) && !slices.Contains(b.Faults, string(f.Kind))
	}), nil
}

func (b Findings) analyzers(ctx context.Context, h *harness) (all []analyzer, err error) {
	if len(b.Tools) == 0 {
		return nil, errors.New("--tool needs the name of a tool")
	}
	for _, tool := range b.Tools {
		var a analyzer
		switch tool {
		case "gimbal":
			a, err = b.gimbal(ctx, h)
		case "gcc", "gcc-tuned":
			a, err = b.gcc(ctx, h, tool)
		case "clang":
			a, err = b.clang(ctx)
		default:
			err = errors.New("it is none of gimbal, gcc, gcc-tuned and clang")
		}
		if err != nil {
			return nil, fmt.Errorf("--tool %s: %w", tool, err)
		}
		all = append(all, a)
	}
	return all, nil
}
