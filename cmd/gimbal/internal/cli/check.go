package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/gcc/compdb"
	"github.com/gimbal-gcc/gimbal/internal/plan/narrow"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [flags] [-p DIR] [FILE...]",
		Short: "Run read-only passes over a compile_commands.json, without building",
		Long: "Run read-only passes over a compile_commands.json, without building. A FILE is a source, or a directory of them.\n" +
			"The exit status is 1 if a finding is an error, an entry or a pass fails, or --strict fails the check; or 2 for a usage error.",
		Example:               "  gimbal check -p build --pass forbid-calls,names=gets+system\n  gimbal check -p build --pass ./mylint src/net",
		DisableFlagsInUseLine: true,
	}
	flags := command.Flags()
	database := flags.StringP("build-path", "p", "", "the `DIR` of compile_commands.json, or the file (default the nearest at or above the first FILE)")
	jobs := flags.IntP("jobs", "j", runtime.GOMAXPROCS(0), "run `N` compilers at once")
	s := newSession(command)
	flags.Bool("distcc", false, "")
	refused := [][2]string{
		{"tree", "the database says which units there are; to check a part of it, name that as a FILE"},
		{"only", "it narrows what passes rewrite; in= and not-in= narrow what they see"},
		{"bisect", "it narrows what passes rewrite"},
		{"distcc", "every compiler runs on this machine"},
	}
	for _, flag := range refused {
		flags.Lookup(flag[0]).Hidden = true
	}
	command.RunE = func(_ *cobra.Command, files []string) error {
		for _, flag := range refused { // before the config file is read, whose keys are for 'gimbal run' too
			if flags.Changed(flag[0]) {
				return fmt.Errorf("--%s is for 'gimbal run', not for a check: %s", flag[0], flag[1])
			}
		}
		if err := s.load(); err != nil {
			return err
		}
		settings := &s.options.Settings
		settings.Trees, settings.Narrow, s.summarizes = nil, narrow.Rule{}, true
		if len(settings.Passes) == 0 {
			return errors.New("a check needs a --pass; 'gimbal passes' lists the built-in ones")
		}
		for _, pass := range settings.Passes {
			if server, isPin := pass.PinServer(); isPin {
				return app.RefusePasses(server + " is a PIN server, which may rewrite code")
			}
		}
		if *jobs < 1 {
			return fmt.Errorf("-j must be at least 1, not %d", *jobs)
		}
		check, err := readCheck(*database, files)
		if err != nil {
			return err
		}
		check.Jobs, check.Stderr = *jobs, os.Stderr
		check.Colour = term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb" && os.Getenv("NO_COLOR") == ""
		return s.with(func(engine *app.Engine) (int, error) { return s.check(engine, check) })
	}
	return command
}

func readCheck(database string, files []string) (check app.Check, err error) {
	if database == "" {
		if database, err = compdb.Find(append(files, ".")[0]); err != nil {
			return check, err
		}
	}
	all, err := compdb.Read(database)
	if err != nil {
		return check, err
	}
	chosen := all
	if len(files) > 0 {
		if chosen, err = compdb.Select(all, files); err != nil {
			return check, err
		}
	}
	check.Commands, check.Entries, check.Chosen = compdb.Commands(chosen, all), len(all), len(chosen)
	if len(check.Commands) == 0 {
		return check, errors.New("there is nothing to check: the entries are only of assembly, headers, preprocessing or links")
	}
	return check, nil
}

// check returns a status other than 0 only after a signal.
func (s *session) check(engine *app.Engine, check app.Check) (int, error) {
	ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	if len(s.signals) > 0 { // it came as the engine started
		stop()
	}
	progress := &checkProgress{total: len(check.Commands), changed: make(chan struct{}, 1)}
	check.Progress = progress.note
	defer showLine(os.Stderr, progress.changed, progress.line)()
	if err := engine.Check(ctx, check); err != nil || ctx.Err() == nil {
		return 0, err
	}
	return 128 + int((<-s.signals).(syscall.Signal)), nil
}

type checkProgress struct {
	changed chan struct{}

	mu                            sync.Mutex
	total, done, missed, findings int
}

func (p *checkProgress) note(done, missed, findings int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.missed, p.findings = max(p.done, done), max(p.missed, missed), max(p.findings, findings)
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

func (p *checkProgress) line() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	line := fmt.Sprintf("gimbal: %d of %s done, %s", p.done, report.Plural(p.total, "unit"), report.Plural(p.findings, "finding"))
	if p.missed > 0 {
		line += fmt.Sprintf(", %d not checked", p.missed)
	}
	return line
}
