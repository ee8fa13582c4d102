package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/cmd/gimbal/internal/dump"
	"github.com/gimbal-gcc/gimbal/internal/config"
)

func dumpCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "dump [flags] -- COMMAND...",
		Short: "Print each function of a build as passes see it",
		Long: `Print each function of a build as passes see it, after any --pass at that position.
The html format shows the source too, and the function before and after each pass.
What COMMAND prints goes to standard error.`,
		Example: "  gimbal dump -- gcc -c x.c\n  gimbal dump --format html --pass lower-switch --only parse -- gcc -c x.c >x.html",
	}
	takesBuild(command)
	at := command.Flags().String("at", "early", "the `POSITION` to print: early, late, before:NAME[#n] or after:NAME[#n]")
	format := command.Flags().String("format", "text", "the form to print in: `text|json|dot|html`")
	s := newSession(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := s.load(); err != nil {
			return err
		}
		settings := &s.options.Settings
		d, err := dump.New(*format, settings.Narrow.Only)
		if err != nil {
			return err
		}
		if d.ShowsStages() {
			s.options.Observer = d.Observer
		}
		if !d.ShowsStages() || len(settings.Passes) == 0 || command.Flags().Changed("at") {
			last := d.Observer(*at, false)
			settings.Passes = append(settings.Passes, config.Pass{At: *at, Local: &last})
		}
		s.options.EveryUnit, s.stdout = true, os.Stderr
		status := s.build(args, false)
		if !errors.As(status, new(exitStatus)) {
			return status
		}
		out := bufio.NewWriter(os.Stdout)
		if err := errors.Join(d.Write(out), out.Flush()); err != nil {
			return fmt.Errorf("cannot print the dump: %w", err)
		}
		return status
	}
	return command
}
