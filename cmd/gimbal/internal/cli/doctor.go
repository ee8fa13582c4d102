package cli

import (
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/cmd/gimbal/internal/doctor"
)

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [GCC...]",
		Short: "Check that passes run in each GCC, and say how to install what is missing",
		Long: "Run a pass in each of the given compilers, or else in each GCC in $CC, $CXX and PATH.\n" +
			"The first time, that builds the plugin for each. The exit status is 1 if one fails.",
		RunE: func(command *cobra.Command, args []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(command.Context(), endingSignals()...)
			defer stop()
			if !doctor.Run(ctx, os.Stdout, self, args) {
				return exitStatus(1)
			}
			return nil
		},
	}
}
