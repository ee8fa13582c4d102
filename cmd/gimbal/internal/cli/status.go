package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app/resident"
)

func statusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "status [flags]",
		Short: "Show the actors, queues, restarts and latencies of running engines",
		Long:  "Show the engines of 'gimbal serve' and of libpin_gcc_client.so.\nThe exit status is 1 if none is running, or one does not answer.",
		Args:  cobra.NoArgs,
	}
	socket := command.Flags().String("socket", "", "show only the engine at `PATH` (default all in $GIMBAL_RUNTIME_DIR, or in /tmp/gimbal-UID)")
	command.RunE = func(*cobra.Command, []string) error {
		all, err := askEngines(*socket)
		for i, status := range all {
			if i > 0 {
				fmt.Println()
			}
			err = errors.Join(err, status.Print(os.Stdout))
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, "gimbal:", err)
			return exitStatus(1)
		}
		return nil
	}
	return command
}

func askEngines(socket string) ([]resident.Status, error) {
	if socket == "" {
		directory, err := resident.Directory()
		if err != nil {
			return nil, err
		}
		return resident.AskAll(directory)
	}
	status, err := resident.Ask(socket)
	if err != nil {
		return nil, err
	}
	return []resident.Status{status}, nil
}
