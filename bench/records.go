package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

// Records measures what it costs to account for every unit: in a clean build,
// in one with nothing to do, and with --strict.
type Records struct {
	Work                 // for the clean builds
	Flags       []string // of `gimbal run`
	Parts       []string // of [RecordsParts]; if empty, all that apply
	Rounds      int
	Units       []int // sizes of tree, for the no-op
	OneLine     bool  // the trees' units are of one line
	StrictUnits int
}

const (
	cleanPart  = "clean"
	noOpPart   = "no-op"
	strictPart = "strict"
)

// RecordsParts lists what [Records] can measure.
func RecordsParts() []string { return []string{cleanPart, noOpPart, strictPart} }

type recordsResult struct {
	Flags  []string      `json:"flags"`
	Clean  []cleanResult `json:"clean,omitempty"`
	NoOp   *noOpResult   `json:"no_op,omitempty"`
	Strict *buildResult  `json:"strict,omitempty"`
}

func (r Records) run(ctx context.Context, h *harness, into *Result) (err error) {
	if err := r.check(); err != nil {
		return err
	}
	if err := h.useOwnCache(); err != nil {
		return err
	}
	result := &recordsResult{Flags: r.Flags}
	into.Records = result
	if r.measures(cleanPart) {
		result.Clean, err = r.cleanBuilds(ctx, h)
	}
	if err == nil && r.measures(noOpPart) {
		result.NoOp, err = r.noOps(ctx, h)
	}
	if err == nil && r.measures(strictPart) {
		result.Strict, err = r.strictBuilds(ctx, h)
	}
	return err
}

func (r Records) check() error {
	for _, part := range r.Parts {
		if !slices.Contains(RecordsParts(), part) {
			return fmt.Errorf("unknown part %q%s", part, suggest.Hint(part, RecordsParts()))
		}
		if part != cleanPart && len(r.Command) > 0 {
			return fmt.Errorf("only the part %s can run your own command", cleanPart)
		}
	}
	if len(r.Units) == 0 || min(r.Rounds, r.Jobs, r.StrictUnits, slices.Min(r.Units)) < 1 {
		return errors.New("--rounds, --jobs, --units and --strict-units must be at least 1")
	}
	return nil
}

func (r Records) measures(part string) bool {
	if len(r.Command) > 0 {
		return part == cleanPart
	}
	return len(r.Parts) == 0 || slices.Contains(r.Parts, part)
}

// rounds is the benchmark whose warm-up and rounds these measurements use.
func (r Records) rounds() Build { return Build{Work: r.Work, Rounds: r.Rounds} }

func (r Records) with(flag ...string) []string { return slices.Concat(r.Flags, flag) }

func (r Records) strictBuilds(ctx context.Context, h *harness) (*buildResult, error) {
	build, err := workload.OneLiners(workload.Options{Dir: h.path(strictPart), CC: h.CC, Jobs: r.Jobs}, r.StrictUnits)
	if err != nil {
		return nil, err
	}
	variants := []variant{withEmptyStore(h, gimbalVariant(h, r.Flags)), withEmptyStore(h, gimbalVariant(h, r.with("--strict")))}
	if err := r.rounds().warmUp(ctx, h, nil, variants); err != nil {
		return nil, err
	}
	result, err := r.rounds().runRounds(ctx, h, build, variants)
	return &result, err
}

func (r *recordsResult) sections() (sections []section) {
	for _, clean := range r.Clean {
		s := clean.section()
		s.Title = "Records in a clean build of " + clean.Workload
		sections = append(sections, s)
	}
	if r.Clean != nil {
		sections = append(sections, addedSection(r.Clean))
	}
	if r.NoOp != nil {
		sections = append(sections, r.NoOp.section(r.Flags))
	}
	if r.Strict != nil {
		s := r.Strict.section()
		s.Title = "One-line files with --strict"
		sections = append(sections, s)
	}
	return sections
}

func (h *harness) cachePath(entry cache.Entry) string {
	return filepath.Join(h.path("cache"), string(entry))
}

// useOwnCache keeps the benchmark's records apart from the user's, which they
// would evict. What takes long to build stays shared.
func (h *harness) useOwnCache() error {
	if err := os.Mkdir(h.cachePath(cache.Root), 0o755); err != nil {
		return err
	}
	for _, entry := range []cache.Entry{cache.Shims, cache.Passes} {
		shared, err := entry.Path()
		if err != nil || os.MkdirAll(shared, 0o755) != nil {
			continue // then it is built anew
		}
		if err := os.Symlink(shared, h.cachePath(entry)); err != nil {
			return err
		}
	}
	h.env = []string{"GIMBAL_CACHE=" + h.cachePath(cache.Root)}
	return nil
}

// withEmptyStore keeps a run from finding the records of the one before.
func withEmptyStore(h *harness, v variant) variant {
	return variant{v.name, func(ctx context.Context, build workload.Build) (usage, int, error) {
		if err := os.RemoveAll(h.cachePath(cache.Records)); err != nil {
			return usage{}, 0, err
		}
		return v.run(ctx, build)
	}}
}
