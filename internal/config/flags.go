package config

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gimbal-gcc/gimbal/internal/fault"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

// Flags reads a run's settings from a command's flags and from the config file.
type Flags struct {
	settings Settings
	set      *pflag.FlagSet // each of these is a key of the file too
	file     string
	base     string // the directory of relative paths, while the file is read
}

// Bind adds the flags of a run to a command's.
func Bind(command *pflag.FlagSet) *Flags {
	f := &Flags{settings: Default(), set: pflag.NewFlagSet("", pflag.ContinueOnError)}
	s := &f.settings
	f.set.SortFlags = false
	f.set.Var(list(f.addPass), "pass", "run a pass: `SOURCE[,key=value]...` is a built-in name, a Go package's ./dir, a server's path, grpc://HOST:PORT or pin:PATH; repeatable")
	f.set.BoolVar(&s.Isolate, "isolate", false, "run built-in passes in a supervised server process")
	f.set.DurationVar(&s.Timeout, "timeout", s.Timeout, "time limit of each request")
	f.set.IntVar(&s.Retries, "retries", s.Retries, "further attempts at a failed request")
	f.set.StringVar((*string)(&s.OnFailure), "on-failure", string(s.OnFailure), "after the last retry, fail the unit or warn and go on: `error|skip`")
	f.bindLimits()
	f.set.Var(list(f.addFault), "fault", "inject a fault: `KIND[,key=value]...`; repeatable; implies --isolate")
	f.set.Uint64Var(&s.Seed, "seed", 0, "repeat the faults of an earlier run (default random)")
	f.set.BoolVar(&s.Twice, "twice", false, "run each request a second time, and fail its unit if the replies differ")
	f.set.Var(f.path(&s.Trace), "trace", "write the run's spans and events to `FILE`, as Chrome trace JSON for Perfetto")
	f.set.Var(f.path(&s.Capture), "capture", "save what the compilers say to `FILE`, for 'gimbal bench' to play without GCC")
	f.set.Var(f.path(&s.Report), "report", "write the run's totals to `FILE`, as JSON")
	f.set.Var(f.path(&s.Sarif), "sarif", "write the findings to `FILE`, as SARIF")
	f.set.Var(f.path(&s.HTML), "html", "write the findings to `FILE`, as one page with their source")
	f.set.Var(f.path(&s.Baseline), "baseline", "warn or fail only on findings that are not in `FILE`, an earlier --sarif")
	f.set.Var(list(f.addSeverity), "severity", "make the findings of a pass or a rule an error, a warning, a note or off: `NAME=LEVEL`; repeatable")
	f.set.BoolVar(&s.Fix, "fix", false, "after the build, change the source as the findings suggest")
	f.set.Var(list(f.addTree), "tree", "have the results cover every object under `DIR`, also those that are up to date; repeatable")
	f.set.Var(list(func(glob string) error { return s.Prebuilt.Add(glob, f.base) }), "prebuilt", "expect no pass to have seen the objects and libraries that match `GLOB`; repeatable")
	f.set.BoolVar(&s.Strict, "strict", false, "watch every compiler that the build starts, and fail if anything has reached no pass")
	f.set.BoolVar(&s.Quiet, "quiet", false, "do not end with the summary line")
	f.set.Var(list(s.Narrow.AddOnly), "only", "rewrite only the functions that match `GLOB`, or GLOB@FILE; repeatable")
	f.set.Var(value{"int", s.Narrow.SetBisect}, "bisect", "rewrite only the first `N` functions of each unit")
	f.set.Var(f.path(&s.Log), "log", "write the engine's log to `FILE` (default gimbal.log in the cache directory)")
	f.bindSecurity()
	command.SortFlags = false
	command.AddFlagSet(f.set)
	command.StringVar(&f.file, "config", "", "read settings from `FILE` (default "+defaultFile+", if it exists)")
	return f
}

// Load returns the settings, once the command line has been parsed. A flag
// overrides the file's key of the same name.
func (f *Flags) Load() (Settings, error) {
	if err := f.readFile(); err != nil {
		return Settings{}, err
	}
	if !f.set.Changed("seed") {
		f.settings.Seed = rand.Uint64N(1e9)
	}
	return f.settings, f.settings.check()
}

func (s *Settings) check() error {
	switch {
	case s.Timeout <= 0:
		return fmt.Errorf("the timeout must be more than zero, not %v", s.Timeout)
	case s.Retries < 0:
		return errors.New("retries cannot be negative")
	case s.MaxFindings < 0:
		return errors.New("max-findings cannot be negative; 0 means no limit")
	case s.OnFailure != Error && s.OnFailure != Skip:
		hint := suggest.Hint(string(s.OnFailure), []string{string(Error), string(Skip)})
		return fmt.Errorf("on-failure is error or skip, not %q%s", s.OnFailure, hint)
	}
	return nil
}

func (f *Flags) addPass(text string) error {
	pass, err := ParsePass(text)
	if err != nil {
		return err
	}
	if server, isPin := pass.PinServer(); isPin {
		pass.Source = "pin:" + f.resolve(server)
	} else if pass.IsPath() {
		pass.Source = f.resolve(pass.Source)
	}
	pass.Dir = f.base
	f.settings.Passes = append(f.settings.Passes, pass)
	return nil
}

// addTree takes a directory that does not exist, since the build may make it.
func (f *Flags) addTree(text string) error {
	path := f.resolve(text)
	if info, err := os.Stat(path); text == "" || err == nil && !info.IsDir() {
		return errors.New("it must be a directory")
	}
	f.settings.Trees = append(f.settings.Trees, path)
	return nil
}

func (f *Flags) addSeverity(text string) error {
	severity, err := finding.ParseSeverity(text)
	f.settings.Severities = append(f.settings.Severities, severity)
	return err
}

func (f *Flags) addFault(text string) error {
	spec, err := fault.Parse(text)
	f.settings.Faults = append(f.settings.Faults, spec)
	return err
}

func (f *Flags) resolve(path string) string {
	if f.base == "" || path == "" || filepath.IsAbs(path) {
		return path
	}
	if path = filepath.Join(f.base, path); !strings.Contains(path, "/") {
		return "./" + path
	}
	return path
}

// value is a flag that hands its text to a function.
type value struct {
	kind string
	set  func(string) error
}

const listKind = "list"

func list(add func(string) error) value { return value{listKind, add} }

func (f *Flags) path(to *string) value {
	return value{"string", func(text string) error {
		*to = f.resolve(text)
		return nil
	}}
}

func (v value) Set(text string) error { return v.set(text) }
func (v value) Type() string          { return v.kind }
func (v value) String() string        { return "" }
