package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/app/resident"
	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

func flagsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "flags [flags]",
		Short: "Print the compiler flags that reach 'gimbal serve', or that load libpin_gcc_client.so",
		Long: "Print the compiler flags that reach 'gimbal serve'. They are for the given passes, or with\n" +
			"none for those of the running engine. With --pin, print the flag that loads libpin_gcc_client.so.",
		Example: "  cmake -DCMAKE_C_FLAGS=\"$(gimbal flags --pass ./mylint)\" -B build\n" +
			"  gcc $(gimbal flags --pin) -fplugin-arg-libpin_gcc_client-server_path=/opt/pin/pin_server -c a.c",
		Args: cobra.NoArgs,
	}
	s := newSession(command)
	socket := bindSocket(command)
	cc := command.Flags().String("cc", "gcc", "the `GCC` that will get the flags; its g++ takes the same")
	pin := command.Flags().Bool("pin", false, "stand in for openEuler's pin-gcc-client, with an engine that starts by itself")
	idle := command.Flags().Duration("idle", 30*time.Second, "with --pin, how long that engine waits for another compiler")
	command.RunE = func(*cobra.Command, []string) error {
		if err := s.loadResident(); err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(command.Context(), endingSignals()...)
		defer stop()
		var flags []string
		var err error
		switch {
		case *pin:
			flags, err = pinFlags(ctx, command, s.options, *cc, *idle)
		case command.Flags().Changed("idle"):
			err = errors.New("--idle needs --pin")
		default:
			flags, err = serveFlags(ctx, s.options, *cc, *socket)
		}
		if err != nil {
			return err
		}
		for i, flag := range flags {
			name, value, _ := strings.Cut(flag, "=")
			flags[i] = name + "=" + toolchain.Word(value)
		}
		_, err = fmt.Println(strings.Join(flags, " "))
		return err
	}
	return command
}

func serveFlags(ctx context.Context, options app.Options, cc, socket string) ([]string, error) {
	socket, err := resident.Socket(socket)
	if err != nil {
		return nil, err
	}
	digest, err := passDigest(ctx, options, socket)
	if err == nil {
		digest, err = resident.Digest(digest)
	}
	if err != nil {
		return nil, err
	}
	return gcc.Flags(ctx, cc, socket, digest)
}

func passDigest(ctx context.Context, options app.Options, socket string) (string, error) {
	if len(options.Settings.Passes) == 0 {
		status, err := resident.Ask(socket)
		if err != nil || len(status.Engines) == 0 {
			return "", fmt.Errorf("no --pass is given, and %w", cmp.Or(err, resident.ErrNoEngine))
		}
		return status.Engines[0].Digest, nil
	}
	options.Untraced = true
	engine, err := app.Start(ctx, options)
	if err != nil {
		return "", err
	}
	_, err = engine.Stop()
	return engine.Digest(), err
}
