// Package config reads a run's settings from flags and from gimbal.toml.
package config

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/config/pinconfig"
	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/plan/filter"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

// Settings is all that a user can say about a run.
type Settings struct {
	Passes     []Pass
	Isolate    bool
	Timeout    time.Duration
	Retries    int
	OnFailure  OnFailure
	Faults     []fault.Spec
	Seed       uint64
	Twice      bool
	Trace      string
	Capture    string
	Narrow     narrow.Rule
	Report     string
	Sarif      string
	HTML       string
	Baseline   string
	Severities []finding.Severity
	Fix        bool
	Trees      []string
	Prebuilt   filter.Globs
	Strict     bool
	Quiet      bool
	Security   host.Security
	Log        string // empty for the default, in the cache directory

	// Each of these is 0 for no limit.
	ServerMemory uint64 // in bytes
	MaxFindings  int
}

// Default returns the settings of a run with no flags and no config file.
func Default() Settings {
	return Settings{Timeout: 30 * time.Second, Retries: 2, OnFailure: Error, ServerMemory: defaultServerMemory, MaxFindings: defaultMaxFindings}
}

// WatchesRequests reports whether the run is about its requests, so that no compiler cache may spare it one.
func (s *Settings) WatchesRequests() bool { return len(s.Faults) > 0 || s.Twice || s.Capture != "" }

// ListsFindings reports whether the run ends with a file of all findings.
func (s *Settings) ListsFindings() bool { return s.Sarif != "" || s.HTML != "" }

// An Output is a file that a run writes.
type Output struct {
	Flag, Title string
	Path        string // empty if it is not asked for
}

// Outputs lists the files that flags can ask for.
func (s *Settings) Outputs() []Output {
	return []Output{
		{"--report", "the report", s.Report}, {"--sarif", "the SARIF file", s.Sarif}, {"--html", "the page", s.HTML},
		{"--log", "the log", s.Log}, {"--trace", "the trace", s.Trace}, {"--capture", "the capture", s.Capture},
	}
}

// OnFailure is what happens after a request's last retry has failed.
type OnFailure string

// The choices of --on-failure.
const (
	Error OnFailure = "error"
	Skip  OnFailure = "skip"
)

// A Pass is one --pass.
type Pass struct {
	Source  string // a built-in's name, or a server's path
	At      string // empty for the pass's own position
	Options map[string]string
	Dir     string // where relative paths in Options start; empty for the working directory
	// Local takes the place of Source for a pass that one of gimbal's commands
	// adds. It always runs inside the engine.
	Local *host.Pass
	// PIN, if set, is the configuration of a pin: source and its options. It is for a
	// caller that has loaded it from a compiler's directory.
	PIN *pinconfig.Config
}

// PinServer returns the PATH of a pin:PATH source.
func (p Pass) PinServer() (path string, isPin bool) { return strings.CutPrefix(p.Source, "pin:") }

// IsPath reports whether Source names a file or a directory.
func (p Pass) IsPath() bool {
	if p.Source == "." || p.Source == ".." {
		return true
	}
	return strings.Contains(p.Source, "/") && !strings.Contains(p.Source, "://")
}

// ParsePass reads SOURCE[,key=value]...
func ParsePass(text string) (Pass, error) {
	fields := strings.Split(text, ",")
	pass := Pass{Source: strings.TrimSpace(fields[0]), Options: map[string]string{}}
	if pass.Source == "" {
		return pass, errors.New("it must start with a pass's name or a server's path")
	}
	for _, field := range fields[1:] {
		key, value, found := strings.Cut(field, "=")
		if key = strings.TrimSpace(key); !found || key == "" {
			return pass, fmt.Errorf("%q is not key=value; join the items of a list with +", field)
		}
		if _, twice := pass.Options[key]; twice {
			return pass, fmt.Errorf("the option %q is given twice", key)
		}
		pass.Options[key] = value
	}
	at, given := pass.Options["at"]
	if given && at == "" {
		return pass, errors.New("at= needs a position")
	}
	pass.At = at
	delete(pass.Options, "at")
	return pass, nil
}
