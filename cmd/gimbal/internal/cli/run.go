package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/gcc"
)

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "run [flags] -- COMMAND...",
		Short:   "Run a build, with passes in its compilers",
		Long:    "Run a build, with passes in its compilers.\nThe exit status is COMMAND's; 1 if --strict or a whole-build step fails the run; or 2 for a usage error.",
		Example: "  gimbal run --pass stats --pass forbid-calls,names=gets+system --pass ./mylint -- make -j8",
	}
	takesBuild(command)
	s := newSession(command)
	distcc := command.Flags().Bool("distcc", false, "let distcc send units to machines that run 'gimbal worker'")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := s.load(); err != nil {
			return err
		}
		if len(s.options.Settings.Passes) == 0 {
			fmt.Fprintln(os.Stderr, "gimbal: warning: no --pass is given; 'gimbal passes' lists the built-in ones")
		}
		if *distcc {
			s.options.Distcc = gcc.DistccClient
		}
		s.summarizes = true
		return s.build(args, true)
	}
	return command
}
