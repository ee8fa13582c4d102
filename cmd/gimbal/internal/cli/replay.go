package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/config"
	"github.com/gimbal-gcc/gimbal/internal/sdk/replay"
)

func replayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "replay [--pass SOURCE] SNAPSHOT",
		Short: "Run a pass again, without GCC, on a function that it failed on",
		Long: `Run a pass again, without GCC, on a function that it failed on.
The exit status is 1 if it still fails.

A Go pass can also replay in its own process, and so under a debugger:

  dlv debug -- replay SNAPSHOT`,
		Args:                  cobra.ExactArgs(1),
		DisableFlagsInUseLine: true,
	}
	source := command.Flags().String("pass", "", "the pass, as `SOURCE[,key=value]...` (default the built-in one that failed)")
	command.RunE = func(_ *cobra.Command, args []string) error {
		snapshot, err := replay.Load(args[0])
		if err != nil {
			return err
		}
		pass := config.Pass{Source: cmp.Or(*source, snapshot.Pass)}
		if *source == "" && pass.IsPath() {
			return fmt.Errorf("%s is damaged: %q is not the name of a pass", args[0], pass.Source)
		}
		// The command that a failure prints has an absolute path, which may have a comma in it.
		if _, missing := os.Stat(*source); *source != "" && missing != nil {
			if pass, err = config.ParsePass(*source); err != nil {
				return fmt.Errorf("--pass %s: %w", *source, err)
			}
		}
		if pass.At != "" {
			return fmt.Errorf("at= cannot move a replay: the snapshot was taken at %s", snapshot.At)
		}
		ctx, stop := signal.NotifyContext(context.Background(), endingSignals()...)
		defer stop()
		err = app.Replay(ctx, snapshot, pass, os.Stdout, slog.New(serverOutput{}))
		if errors.Is(err, replay.ErrFailed) {
			fmt.Fprintln(os.Stderr, "gimbal:", err)
			return exitStatus(1)
		}
		return err
	}
	return command
}

// serverOutput passes on the lines that a server prints, which a build only logs.
type serverOutput struct{}

func (serverOutput) Enabled(context.Context, slog.Level) bool { return true }
func (o serverOutput) WithAttrs([]slog.Attr) slog.Handler     { return o }
func (o serverOutput) WithGroup(string) slog.Handler          { return o }

func (serverOutput) Handle(_ context.Context, record slog.Record) error {
	for attr := range record.Attrs {
		if attr.Key == "line" {
			fmt.Fprintln(os.Stderr, attr.Value)
		}
	}
	return nil
}
