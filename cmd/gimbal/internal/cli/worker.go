package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/gcc"
)

func workerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "worker [flags] -- DISTCCD-OPTION...",
		Short: "Run distccd with passes in its compilers, for 'gimbal run --distcc'",
		Long: "Run distccd with passes in its compilers, for 'gimbal run --distcc'. It takes only units whose client has\n" +
			"the same passes, options, gimbal and version of GCC. The exit status is distccd's.",
		Example: "  gimbal worker --pass ./mylint -- --allow 10.0.0.0/24\n" +
			"  DISTCC_HOSTS='w1 w2' gimbal run --distcc --pass ./mylint -- make -j16 CC='distcc gcc'",
		DisableFlagsInUseLine: true,
	}
	s := newSession(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := s.loadResident(); err != nil {
			return err
		}
		if len(s.options.Settings.Passes) == 0 {
			return errors.New("no --pass is given; 'gimbal passes' lists the built-in ones")
		}
		if err := s.refuseAccount("worker"); err != nil {
			return err
		}
		if os.Getuid() == 0 || os.Geteuid() == 0 {
			return errors.New("run the worker as another user than root: distccd would change its user, and its compilers could not reach the engine")
		}
		s.options.Distcc = gcc.DistccWorker
		return s.with(func(engine *app.Engine) (int, error) {
			distccd := slices.Concat([]string{"distccd", "--daemon", "--no-detach"}, args)
			return engine.Build(app.Command{Args: distccd, Stdout: os.Stdout, Stderr: os.Stderr, Signals: s.signals})
		})
	}
	return command
}
