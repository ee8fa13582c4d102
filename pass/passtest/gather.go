package passtest

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
	"github.com/gimbal-gcc/gimbal/ir"
)

// gather keeps the pass's outputs from gimbal, which would write them into the package.
func (w *watcher) gather(ctx context.Context, request *wire.GatherRequest, reply *wire.GatherReply) error {
	if err := w.pass.Host().Gather(ctx, request, reply); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.gathered, reply.Outputs = &wire.GatherReply{Findings: reply.Findings, Outputs: reply.Outputs}, nil
	return nil
}

func (w *watcher) addGathered(r *Result, files []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r.Outputs = map[string]string{}
	for _, output := range w.gathered.GetOutputs() {
		r.Outputs[output.Option] = string(output.Contents)
	}
	for _, f := range w.gathered.GetFindings() {
		pos := ir.Pos{File: string(f.File), Line: int(f.Line), Column: int(f.Column)}
		// Wants are read under the name that the test has given.
		if i := slices.IndexFunc(files, func(file string) bool { return canonical(file) == canonical(pos.File) }); i >= 0 {
			pos.File = files[i]
		}
		r.Findings = append(r.Findings, Finding{pos, strings.ToLower(f.Severity.String()), f.Message})
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return comparePos(a.Pos, b.Pos) })
}

func canonical(file string) string {
	path, _ := filepath.Abs(file)
	return facts.Resolve(path)
}
