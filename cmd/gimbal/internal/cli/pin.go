package cli

// libpin_gcc_client.so, and the two hidden commands by which it starts its engine.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/app/resident"
	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

const (
	launchName    = "__launch"
	pinEngineName = "__pin-engine"
)

// pinFlags writes the engine's settings into the client, since PIN's arguments
// have no place for them.
func pinFlags(ctx context.Context, command *cobra.Command, options app.Options, cc string, idle time.Duration) (flags []string, err error) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"pin", "cc", "idle", "timeout", "retries", "server-memory", "log", "on-failure", "config"}, flag.Name) {
			err = fmt.Errorf("--%s does not go with --pin: the compiler's -fplugin-arg-libpin_gcc_client-KEY=VALUE name the server and its options", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	if idle <= 0 {
		return nil, fmt.Errorf("--idle must be more than zero, not %v", idle)
	}
	shim, err := gcc.ShimDigest()
	if err != nil {
		return nil, err
	}
	settings := options.Settings
	launch := []string{
		options.Self, launchName, shim,
		"--idle", idle.String(), "--timeout", settings.Timeout.String(), "--retries", strconv.Itoa(settings.Retries),
		"--server-memory", strconv.FormatUint(settings.ServerMemory, 10),
	}
	if settings.Log != "" {
		log, err := filepath.Abs(settings.Log)
		if err != nil {
			return nil, err
		}
		launch = append(launch, "--log", log)
	}
	client, err := gcc.PINClient(ctx, cc, launch)
	return []string{"-fplugin=" + client}, err
}

func launchCommand() *cobra.Command {
	return &cobra.Command{
		Use:                launchName + " SHIM-DIGEST [flags] SOCKET",
		Short:              "Start the engine of libpin_gcc_client.so, unless it is running",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			shim, shimErr := gcc.ShimDigest()
			self, err := os.Executable()
			if err := errors.Join(shimErr, err); err != nil {
				return err
			}
			if args[0] != shim {
				return fmt.Errorf("this libpin_gcc_client.so is from another version of gimbal than %s: 'gimbal flags --pin' makes a new one", self)
			}
			last := len(args) - 1
			return resident.Launch(args[last], append([]string{self, pinEngineName, "--config", os.DevNull}, args[1:last]...))
		},
	}
}

func pinEngineCommand() *cobra.Command {
	command := &cobra.Command{
		Use:    pinEngineName,
		Short:  "Serve libpin_gcc_client.so on an inherited socket",
		Hidden: true,
		Args:   cobra.NoArgs,
	}
	s := newSession(command)
	idle := command.Flags().Duration("idle", 0, "exit after this long without a compiler")
	command.RunE = func(*cobra.Command, []string) error {
		if err := s.loadResident(); err != nil {
			return err
		}
		signals := make(chan os.Signal, 2)
		signal.Notify(signals, endingSignals()...)
		host.KeepHeadroom()
		return resident.ServePIN(s.options, *idle, signals)
	}
	return command
}
