package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/pprof"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/outfile"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/internal/report/finding"
	"github.com/gimbal-gcc/gimbal/internal/report/page"
	"github.com/gimbal-gcc/gimbal/internal/report/sarif"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

// A session is what the commands that start an engine have in common: its
// flags, its start, and the results that it writes at the end.
type session struct {
	command *cobra.Command
	flags   *config.Flags
	options app.Options
	stats   string
	profile string
	signals chan os.Signal
	stdout  *os.File // the build's
	// summarizes says that the run ends with a line on its units.
	summarizes bool
}

func newSession(command *cobra.Command) *session {
	flags := command.Flags()
	s := &session{command: command, flags: config.Bind(flags), stdout: os.Stdout}
	flags.StringVar(&s.stats, "stats", "", "write the engine's statistics to `FILE`")
	flags.BoolVar(&s.options.Hops, "hops", false, "time each hop of a request, for --stats")
	flags.BoolVar(&s.options.Census, "census", false, "look for leaks, and list each injected fault, for --stats")
	flags.StringVar(&s.profile, "cpuprofile", "", "write the engine's CPU profile to `FILE`")
	flags.BoolVar(&s.options.NoAccount, "no-account", false, "keep no records and note no links, to measure what that costs")
	for _, name := range []string{"stats", "hops", "census", "no-account", "cpuprofile"} {
		flags.Lookup(name).Hidden = true
	}
	return s
}

// load reads the settings into s.options, which the command may then amend.
func (s *session) load() (err error) {
	captures := s.command.Name() == "run" || s.command.Flags().Changed("capture")
	if s.options.Settings, err = s.flags.Load(); err != nil {
		return err
	}
	if !captures { // the config file's key is meant for 'gimbal run'
		s.options.Settings.Capture = ""
	}
	s.options.Snapshots = true
	s.options.Self, err = os.Executable()
	return err
}

// build runs a build under an engine, with gimbal's own input and output.
func (s *session) build(args []string, showProgress bool) error {
	s.options.Processors = host.LimitProcessors()
	return s.with(func(engine *app.Engine) (int, error) {
		if showProgress {
			defer startProgress(os.Stderr, engine.Tally())()
		}
		return engine.Build(app.Command{Args: args, Stdin: os.Stdin, Stdout: s.stdout, Stderr: os.Stderr, Signals: s.signals})
	})
}

// with starts an engine, calls use for an exit status, and writes the results.
func (s *session) with(use func(*app.Engine) (int, error)) error {
	host.KeepHeadroom()
	if err := s.checkOutputs(); err != nil {
		return err
	}
	stopProfile, err := startProfile(s.profile)
	if err != nil {
		return err
	}
	defer stopProfile()

	s.signals = make(chan os.Signal, 4)
	signal.Notify(s.signals, endingSignals()...)
	defer signal.Stop(s.signals)
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	engine, err := app.Start(ctx, s.options)
	if err != nil && ctx.Err() != nil {
		return exitStatus(128 + (<-s.signals).(syscall.Signal))
	}
	if err != nil {
		return err
	}
	status, err := use(engine)
	if err == nil {
		status = engine.Gather(ctx, status, os.Stderr)
	}
	result, stopErr := engine.Stop()
	if err != nil {
		return err
	}
	if err := errors.Join(stopErr, s.writeResults(result)); err != nil {
		fmt.Fprintln(os.Stderr, "gimbal:", strings.ReplaceAll(err.Error(), "\n", "\ngimbal: "))
		status = max(status, 1)
	}
	return exitStatus(status)
}

// endingSignals leaves out those that gimbal was told to ignore, as by nohup.
func endingSignals() []os.Signal {
	signals := []os.Signal{syscall.SIGTERM}
	for _, each := range []os.Signal{syscall.SIGINT, syscall.SIGHUP} {
		if !signal.Ignored(each) {
			signals = append(signals, each)
		}
	}
	return signals
}

func (s *session) writeResults(result app.Result) error {
	totals := &result.Report
	_ = totals.PrintCounters(os.Stderr)
	totals.Bisect.Print(os.Stderr)
	if totals.Seed != nil {
		fmt.Fprintf(os.Stderr, "gimbal: injected %s, with %s; --seed %d repeats them\n",
			report.Plural(totals.Faults, "fault"), report.Plural(totals.Restarts, "server restart"), *totals.Seed)
	}
	for _, warning := range result.Warnings {
		fmt.Fprintln(os.Stderr, "gimbal: warning:", warning)
	}
	for _, note := range result.Notes {
		fmt.Fprintln(os.Stderr, "gimbal:", note)
	}
	settings := &s.options.Settings
	err := errors.Join(writeJSON(settings.Report, totals), writeFindings(settings.Sarif, sarif.Write, result.Findings),
		writeFindings(settings.HTML, page.Write, result.Findings), writeJSON(s.stats, result.Stats), result.Fix(os.Stderr))
	if s.summarizes && !settings.Quiet {
		fmt.Fprintln(os.Stderr, "gimbal:", totals.Summary())
	}
	return err
}

func writeFindings(path string, write func(io.Writer, *finding.List) error, findings *finding.List) error {
	if path == "" {
		return nil
	}
	file, err := outfile.Create(path)
	if err == nil {
		defer func() { _ = file.Discard() }()
		buffer := bufio.NewWriter(file)
		if err = cmp.Or(write(buffer, findings), buffer.Flush()); err == nil {
			err = file.Commit()
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write %w", err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	if path == "" {
		return nil
	}
	if err := report.WriteJSON(path, value); err != nil {
		return fmt.Errorf("cannot write %w", err)
	}
	return nil
}

// checkOutputs fails before the build if an output file could not be written after it.
func (s *session) checkOutputs() error {
	claims := outfile.Claims{}
	for _, output := range append(s.options.Settings.Outputs(), config.Output{Title: "the statistics", Path: s.stats}) {
		if other, err := claims.Add(output.Title, output.Path); err != nil {
			return fmt.Errorf("cannot write %s: %w", output.Title, err)
		} else if other != "" {
			return fmt.Errorf("%s cannot be both %s and %s", output.Path, other, output.Title)
		}
	}
	return nil
}

func startProfile(path string) (stop func(), err error) {
	if path == "" {
		return func() {}, nil
	}
	file, err := outfile.Create(path)
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Commit()
	}, pprof.StartCPUProfile(file)
}
