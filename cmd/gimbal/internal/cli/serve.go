package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/app/resident"
	"github.com/gimbal-gcc/gimbal/internal/config"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve [flags]",
		Short: "Keep an engine running, for IDEs and builds that scrub the environment",
		Long: "Keep an engine running. Compilers reach it with the flags that 'gimbal flags' prints.\n" +
			"On SIGTERM or Ctrl-C it lets its compilers finish, and exits.",
		Example: "  gimbal serve --pass ./mylint &\n  make CFLAGS=\"-O2 $(gimbal flags --pass ./mylint)\"",
		Args:    cobra.NoArgs,
	}
	s := newSession(command)
	service := resident.Service{Progress: os.Stderr}
	socket := bindSocket(command)
	command.Flags().StringVar(&service.Metrics, "metrics", "", "serve Prometheus metrics at this loopback `HOST:PORT`")
	command.Flags().StringVar(&service.Pprof, "pprof", "", "serve Go's profiles at this loopback `HOST:PORT`")
	command.RunE = func(*cobra.Command, []string) (err error) {
		if err := s.loadResident(); err != nil {
			return err
		}
		if len(s.options.Settings.Passes) == 0 {
			return errors.New("no --pass is given; 'gimbal passes' lists the built-in ones")
		}
		if service.Socket, err = resident.Socket(*socket); err != nil {
			return err
		}
		if err := s.refuseAccount("serve"); err != nil {
			return err
		}
		return s.with(func(engine *app.Engine) (int, error) {
			err := service.Serve(engine, s.signals)
			if errors.Is(err, resident.ErrInterrupted) {
				fmt.Fprintln(os.Stderr, "gimbal:", err)
				return 1, nil
			}
			return 0, err
		})
	}
	return command
}

func bindSocket(command *cobra.Command) *string {
	return command.Flags().String("socket", "", "the engine's socket, a `PATH` (default engine in $GIMBAL_RUNTIME_DIR, or in /tmp/gimbal-UID)")
}

// loadResident is load for an engine that does not set its compilers' environment.
func (s *session) loadResident() error {
	if err := s.load(); err != nil {
		return err
	}
	s.options.Hops, s.options.Resident = true, true
	if s.options.Settings.OnFailure == config.Skip {
		return errors.New("--on-failure skip needs 'gimbal run': with compiler flags alone, a compiler cache could keep an object that has skipped a pass")
	}
	return nil
}

// refuseAccount is for an engine that outlives builds.
func (s *session) refuseAccount(command string) error {
	if s.options.Settings.Fix {
		return fmt.Errorf("fix needs 'gimbal run' or 'gimbal check': 'gimbal %s' does not see the end of a build", command)
	}
	if settings := s.options.Settings; len(settings.Trees) > 0 || settings.Strict {
		return fmt.Errorf("tree and strict need 'gimbal run': 'gimbal %s' sees neither links nor the end of a build, and keeps no records", command)
	}
	return nil
}
