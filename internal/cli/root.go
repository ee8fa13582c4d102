// Package cli is gimbal's command line. Each command has a file of its own.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gimbal-gcc/gimbal/internal/suggest"
)

const wrongCall = 2

// An exitStatus is the error of a command that has already said what it had to.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main runs gimbal with the given arguments, and returns its exit status.
func Main(args []string) int {
	root := &cobra.Command{
		Use:           "gimbal",
		Short:         "Run GCC passes, written in Go or any language with gRPC, over a whole parallel build",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.AddCommand(
		runCommand(),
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
		floorCommand(),
	)
	addCompletions(root)
	root.SetFlagErrorFunc(suggestFlag)
	root.SetArgs(args)
	err := root.Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gimbal:", err)
		return wrongCall
	}
	return 0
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
	return fmt.Errorf("%w%s", err, suggest.Hint("--"+unknown.GetSpecifiedName(), names))
}

// takesBuild sets up a command whose arguments are a build's command line.
func takesBuild(command *cobra.Command) {
	command.DisableFlagsInUseLine = true
	command.Flags().SetInterspersed(false)
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("no command to run; usage: %s", command.UseLine())
		}
		return nil
	}
}
