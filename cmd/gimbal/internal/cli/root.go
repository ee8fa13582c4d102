// Package cli is gimbal's command line. Each command has a file of its own.
package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gimbal-gcc/gimbal/internal/proc"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

const usageErrorStatus = 2

// An exitStatus is the error of a command that has already printed its messages.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Root returns the command gimbal, with all others below it.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "gimbal",
		Short:         "Run GCC passes, written in Go or any language with gRPC, over a whole parallel build",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		runCommand(),
		checkCommand(),
		passesCommand(),
		newCommand(),
		dumpCommand(),
		replayCommand(),
		serveCommand(),
		statusCommand(),
		flagsCommand(),
		listenCommand(),
		workerCommand(),
		launchCommand(),
		pinEngineCommand(),
		benchCommand(),
		doctorCommand(),
		versionCommand(),
		engineCommand(),
		serveBuiltinsCommand(),
		prepareCommand(),
		linkCommand(),
		strictCommand(),
		floorCommand(),
	)
	addCompletions(root)
	rejectExtraArgs(root)
	root.SetFlagErrorFunc(suggestFlag)
	return root
}

// Main runs gimbal with the given arguments, and returns its exit status.
func Main(args []string) int {
	// By default, a write to an output whose reader has gone would end gimbal before it has
	// written its files. Unlike an ignored signal, a caught one is not handed down to the build.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	root := Root()
	root.SetArgs(args)
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if isBrokenStdout(err) {
		return 128 + int(syscall.SIGPIPE)
	}
	if errors.Is(err, syscall.EMFILE) {
		limit, _ := proc.Descriptors()
		err = fmt.Errorf("%w; the limit on open files is %d, so raise it with 'ulimit -n'", err, limit)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gimbal:", err)
		return usageErrorStatus
	}
	return 0
}

// isBrokenStdout recognizes the end of a reader such as head, which needs no message.
func isBrokenStdout(err error) bool {
	write, is := errors.AsType[*fs.PathError](err)
	return is && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE)
}

func suggestFlag(command *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if !flag.Hidden {
			names = append(names, "--"+flag.Name)
		}
	})
	if !command.HasParent() {
		return fmt.Errorf("%w; flags follow the command, as in 'gimbal run --pass stats -- make'", err)
	}
	return fmt.Errorf("%w%s", err, suggest.Hint("--"+cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), names))
}

// rejectExtraArgs makes every command fail on wrong arguments, with its usage.
// By default, cobra's own commands would print their help and succeed.
func rejectExtraArgs(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			command.RunE = func(command *cobra.Command, _ []string) error { return command.Help() }
		}
		if check := command.Args; check != nil {
			command.Args = func(command *cobra.Command, args []string) error {
				if err := check(command, args); err != nil {
					return fmt.Errorf("%w; usage: %s", err, command.UseLine())
				}
				return nil
			}
		}
	}
}

// takesBuild sets up a command whose arguments are a build's command line.
func takesBuild(command *cobra.Command) {
	command.DisableFlagsInUseLine = true
	command.Flags().SetInterspersed(false)
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("no command to run")
		}
		// Otherwise "--isolate true -- make" would run true, and succeed.
		if command.ArgsLenAtDash() < 0 && slices.Contains(args, "--") {
			return fmt.Errorf("%q stands before --, and is neither a flag nor a flag's value", args[0])
		}
		return nil
	}
}
