package bench

import (
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gimbal-gcc/gimbal/internal/report"
)

// products is all that a build under gimbal makes, and that no fault may change.
type products struct {
	objects  map[string]checksum // by path; programs and libraries too
	outputs  map[string]checksum // the files of whole-build steps
	findings map[string]bool
	counters map[string]int64
}

type checksum [sha256.Size]byte

// takeProducts reads what a build has left. One that was killed has no SARIF file.
func takeProducts(dir string, sums report.Report, sarifPath string) (products, error) {
	p := products{map[string]checksum{}, map[string]checksum{}, map[string]bool{}, map[string]int64{}}
	for i, pass := range sums.Passes {
		name := pass.Name
		if slices.IndexFunc(sums.Passes, func(other report.Pass) bool { return other.Name == name }) < i {
			name = fmt.Sprintf("%s (pass %d)", name, i+1)
		}
		for what, n := range map[string]int{"functions": pass.Functions, "changed functions": pass.Changed, "findings": pass.Findings} {
			p.counters[fmt.Sprintf("the number of %s of %s", what, name)] = int64(n)
		}
		for counter, n := range pass.Counters {
			p.counters[fmt.Sprintf("the counter %q of %s", counter, name)] = n
		}
		if pass.WholeBuild != nil {
			readFiles(p.outputs, dir, pass.WholeBuild.Files...)
		}
	}
	if sums.Account != nil { // a unit's output may be assembly, or lie elsewhere
		for _, unit := range sums.UnitList {
			readFiles(p.objects, dir, unit.Output)
		}
	}
	return p, errors.Join(p.takeFindings(sarifPath), filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && (filepath.Ext(path) == ".o" || isELF(path)) {
			name, _ := filepath.Rel(dir, path)
			readFiles(p.objects, dir, name)
		}
		return err
	}))
}

// isELF recognizes programs and libraries, which alone have the code of an LTO link.
func isELF(path string) bool {
	file, err := elf.Open(path)
	return err == nil && file.Close() == nil
}

func readFiles(into map[string]checksum, dir string, names ...string) {
	for _, name := range names {
		if _, read := into[name]; read {
			continue
		}
		path := name
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, name)
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() { // not a terminal or a pipe
			data, _ := os.ReadFile(path)
			into[name] = sha256.Sum256(data)
		}
	}
}

func (p products) takeFindings(sarifPath string) error {
	type place struct {
		ArtifactLocation struct{ URI string }
		Region           struct{ StartLine, StartColumn int }
	}
	var log struct {
		Runs []struct {
			Results []struct {
				RuleID, Level string
				Message       struct{ Text string }
				Locations     [1]struct{ PhysicalLocation place }
			}
		}
	}
	if err := takeJSON(sarifPath, &log); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, run := range log.Runs {
		for _, r := range run.Results {
			at := r.Locations[0].PhysicalLocation
			p.findings[fmt.Sprintf("the %s %q of %s at %s:%d:%d", r.Level, r.Message.Text, r.RuleID,
				cmp.Or(at.ArtifactLocation.URI, "no file"), at.Region.StartLine, at.Region.StartColumn)] = true
		}
	}
	return nil
}

// differences words how a later build's objects differ from these, and how its other products do.
func (p products) differences(later products) (objects, results []string) {
	file := func(name string, was, is checksum) string {
		return name + map[bool]string{true: " is missing", false: " differs"}[is == checksum{}]
	}
	return differences(p.objects, later.objects, file), slices.Concat(
		differences(p.findings, later.findings, func(finding string, was, _ bool) string {
			if was {
				return finding + " is missing"
			}
			return finding + " is new"
		}),
		differences(p.counters, later.counters, func(name string, was, is int64) string { return fmt.Sprintf("%s is %d, not %d", name, is, was) }),
		differences(p.outputs, later.outputs, file))
}

// differences words each entry that is changed, missing or surplus.
func differences[V comparable](was, is map[string]V, word func(key string, was, is V) string) (texts []string) {
	all := maps.Clone(was)
	maps.Copy(all, is)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if was[key] != is[key] {
			texts = append(texts, word(key, was[key], is[key]))
		}
	}
	return texts
}

// requestsOf is the most requests that a run can have made. A pass may not want every function, or take a unit at a time.
func requestsOf(sums report.Report) (requests int) {
	for _, pass := range sums.Passes {
		requests += pass.Functions
	}
	return requests
}
