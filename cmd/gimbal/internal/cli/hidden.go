package cli

// The commands in this file are for gimbal's own use.

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/gcc/strict"
	"github.com/gimbal-gcc/gimbal/internal/account/linker"
	"github.com/gimbal-gcc/gimbal/internal/capture"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

func prepareCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "__prepare",
		Short:              "Build the shim for the compiler that ran a wrapper",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return gcc.Prepare(args) },
	}
}

func linkCommand() *cobra.Command {
	return &cobra.Command{
		Use:                gcc.LinkCommand,
		Short:              "Run a linker, and note what goes into the link",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			link, err := gcc.InterceptLink(args)
			if err != nil {
				return err
			}
			status, err := linker.Run(link)
			return cmp.Or(err, error(exitStatus(status)))
		},
	}
}

func strictCommand() *cobra.Command {
	return &cobra.Command{
		Use:                strict.Command,
		Short:              "Start a build under the filter of --strict",
		Hidden:             true,
		DisableFlagParsing: true,
		RunE:               func(_ *cobra.Command, args []string) error { return strict.Exec(args) },
	}
}

func serveBuiltinsCommand() *cobra.Command {
	return &cobra.Command{
		Use:    app.ServeCommand,
		Short:  "Serve the built-in passes, for --isolate",
		Hidden: true,
		RunE:   func(*cobra.Command, []string) error { return host.Serve(app.Builtins()...) },
	}
}

func engineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:    "__engine",
		Short:  "Print the socket of an engine without a build, answer each line with its progress, and serve until the input ends",
		Hidden: true,
		Args:   cobra.NoArgs,
	}
	s := newSession(command)
	clients := command.Flags().Int("clients", 0, "refuse to start without room for `N` clients at once")
	played := command.Flags().String("played", "", "expect the units of the capture whose header is in `FILE`")
	command.RunE = func(*cobra.Command, []string) error {
		if err := s.load(); err != nil {
			return err
		}
		if *played != "" {
			s.options.Played = &capture.Header{}
			header, err := os.ReadFile(*played)
			if err = cmp.Or(err, s.options.Played.UnmarshalVT(header)); err != nil {
				return err
			}
		}
		s.options.Processors = host.LimitProcessors()
		return s.with(func(engine *app.Engine) (int, error) {
			if room := engine.Capacity(); room < *clients { // the others would wait for ever, since none leaves before all have come
				return 0, fmt.Errorf("the limit on open files has room for %d clients, not %d; raise it with 'ulimit -n', or lower --clients", room, *clients)
			}
			fmt.Println(engine.Socket())
			ended := make(chan struct{})
			go func() {
				for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
					_ = json.NewEncoder(os.Stdout).Encode(engine.Progress())
				}
				close(ended)
			}()
			select {
			case <-ended:
			case <-s.signals:
			}
			return 0, nil
		})
	}
	return command
}
