package bench

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/bench/seeded"
	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// stbHeaders lets a GCC with a sysroot of its own find them.
const stbHeaders = "-idirafter/usr/include"

func (b Findings) gimbal(ctx context.Context, h *harness) (analyzer, error) {
	h.progressf("warming up")
	warmUp := workload.Build{Dir: h.dir, Command: []string{h.CC, "-c", "warm-up.c"}}
	if err := os.WriteFile(h.path("warm-up.c"), []byte("int main(void) { return 0; }\n"), 0o600); err != nil {
		return analyzer{}, err
	}
	_, _, err := h.underGimbal(ctx, warmUp, b.Flags)
	return analyzer{"gimbal", func(ctx context.Context, dir string, sources []string) (analysis, error) {
		build := workload.Build{Dir: dir, Command: slices.Concat([]string{h.CC, stbHeaders, "-c"}, sources)}
		used, _, err := h.underGimbal(ctx, build, slices.Concat(b.Flags, []string{"--sarif", "gimbal.sarif"}))
		if err != nil {
			return analysis{}, err
		}
		text, err := os.ReadFile(filepath.Join(dir, "gimbal.sarif"))
		if err != nil {
			return analysis{}, err
		}
		findings, err := sarifFindings(text)
		return analysis{findings: findings, cpu: used.CPU}, err
	}}, err
}

func sarifFindings(text []byte) (findings []finding, err error) {
	var log struct {
		Runs []struct {
			Results []struct {
				RuleID    string
				Message   struct{ Text string }
				Locations []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	err = json.Unmarshal(text, &log)
	for _, run := range log.Runs {
		for _, r := range run.Results {
			f := finding{Message: r.Message.Text}
			if pass, _, _ := strings.Cut(r.RuleID, "/"); pass == string(seeded.Taint) || pass == string(seeded.Resources) {
				f.Class = seeded.Class(pass)
			}
			if len(r.Locations) > 0 {
				at := r.Locations[0].PhysicalLocation
				f.File, f.Line = path.Base(at.ArtifactLocation.URI), at.Region.StartLine
			}
			findings = append(findings, f)
		}
	}
	return findings, err
}

// compilerVersion returns a compiler's path and its major version.
func compilerVersion(ctx context.Context, name string) (program string, major int, err error) {
	if program, err = locate(name); err != nil {
		return "", 0, err
	}
	version, err := exec.CommandContext(ctx, program, "-dumpversion").Output()
	if err == nil {
		_, err = fmt.Sscanf(string(version), "%d", &major)
	}
	if err != nil {
		err = fmt.Errorf("cannot get the version of %s: %w", name, err)
	}
	return program, major, err
}

func (b Findings) gcc(ctx context.Context, h *harness, tool string) (analyzer, error) {
	gcc, major, err := compilerVersion(ctx, cmp.Or(b.Analyzer, h.CC))
	// Without the second flag, a finding at a macro that frees is placed where that is defined.
	command := []string{gcc, "-fanalyzer", "-ftrack-macro-expansion=0", "-fdiagnostics-plain-output", stbHeaders, "-o", os.DevNull, "-c"}
	name := fmt.Sprintf("GCC %d", major)
	if tool == "gcc-tuned" {
		// By default it uses up its budget of states in most of the libraries, and leaves the rest of the file unread.
		name += ", tuned"
		command = append(command, "-fanalyzer-call-summaries", "--param=analyzer-min-snodes-for-call-summary=0",
			"--param=analyzer-max-enodes-per-program-point=2", "--param=analyzer-bb-explosion-factor=20")
	}
	return analyzer{name, func(ctx context.Context, dir string, sources []string) (analysis, error) {
		a, err := b.eachFile(ctx, dir, sources, tool, command)
		if major >= 14 || err != nil {
			return a, err
		}
		// Before GCC 14 the taint checker has to be asked for, which turns the others off.
		taint, err := b.eachFile(ctx, dir, sources, tool+"-taint", slices.Concat(command, []string{"-fanalyzer-checker=taint"}))
		return analysis{append(a.findings, taint.findings...), a.cpu + taint.cpu, taint.cpu, append(a.overLimit, taint.overLimit...)}, err
	}}, err
}

func (b Findings) clang(ctx context.Context) (analyzer, error) {
	clang, major, err := compilerVersion(ctx, b.Clang)
	// unix.Malloc is among the default checkers.
	command := []string{clang, "--analyze", "--analyzer-output", "text", "-fno-caret-diagnostics",
		"-Xclang", "-analyzer-checker=alpha.security.taint.TaintPropagation,alpha.unix.PthreadLock"}
	return analyzer{fmt.Sprintf("Clang %d", major), func(ctx context.Context, dir string, sources []string) (analysis, error) {
		return b.eachFile(ctx, dir, sources, "clang", command)
	}}, err
}

// eachFile runs a rival's command on each source, and leaves what it says in SOURCE.suffix.
func (b Findings) eachFile(ctx context.Context, dir string, sources []string, suffix string, command []string) (a analysis, err error) {
	overLimit := errors.New("over the limit")
	for _, source := range sources {
		log := filepath.Join(dir, source+"."+suffix)
		limited, cancel := context.WithTimeoutCause(ctx, b.Limit, overLimit)
		used, failed := runCommand(limited, dir, slices.Concat([]string{"sh", "-c", `exec "$@" 2>"$0"`, log}, command, []string{source}), []string{"LC_ALL=C"}, "")
		cancel()
		a.cpu += used.CPU
		if errors.Is(failed, overLimit) {
			a.overLimit = append(a.overLimit, source)
			continue
		}
		said, err := os.ReadFile(log)
		if failed != nil {
			return a, fmt.Errorf("%w%s", failed, said)
		} else if err != nil {
			return a, err
		}
		a.findings = append(a.findings, rivalFindings(string(said))...)
	}
	return a, nil
}

var (
	rivalWarning = regexp.MustCompile(`(?m)^([^:\n]+):(\d+):\d+: warning: (.*)$`)
	// Clang's unix.Malloc also reports leaks, and the taint checkers of both also report sizes and indices: no fault is of those kinds.
	// Neither tool reports a lock that is left held, but Clang may see it taken again.
	rivalResources = regexp.MustCompile(`\[-Wanalyzer-(use-after-free|double-free)\]|` +
		`^Use of memory after it is freed|^Attempt to free released memory|^This lock has already been acquired`)
	rivalTaint = regexp.MustCompile(`^Untrusted data is (used as a format string|passed to a system call)`)
)

// rivalFindings picks the warnings of the seeded kinds from what GCC or Clang has printed.
func rivalFindings(output string) (findings []finding) {
	for _, m := range rivalWarning.FindAllStringSubmatch(output, -1) {
		f := finding{File: path.Base(m[1]), Message: m[3]}
		f.Line, _ = strconv.Atoi(m[2])
		switch {
		case rivalResources.MatchString(f.Message):
			f.Class = seeded.Resources
		case rivalTaint.MatchString(f.Message):
			f.Class = seeded.Taint
		default:
			continue
		}
		findings = append(findings, f)
	}
	return findings
}
