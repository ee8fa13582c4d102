package passtest

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/sdk/facts"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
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

func (w *watcher) addGathered(r *Result, files []string) (findings []found) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r.Outputs = map[string]string{}
	for _, output := range w.gathered.GetOutputs() {
		r.Outputs[output.Option] = string(output.Contents)
	}
	for _, f := range w.gathered.GetFindings() {
		at := host.RangeOf(host.PlaceOf(f))
		// Wants are read under the name that the test has given.
		if i := slices.IndexFunc(files, func(file string) bool { return canonical(file) == canonical(at.Start.File) }); i >= 0 {
			at.Start.File = files[i]
		}
		at.End.File = at.Start.File
		findings = append(findings, found{at, f.Severity, f.Message, f.Details})
	}
	return findings
}

func canonical(file string) string {
	path, _ := filepath.Abs(file)
	return facts.Resolve(path)
}
