package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/sdk/host"
)

func listenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "listen [flags] HOST:PORT PASS...",
		Short: "Serve built-in passes to other machines, for --pass grpc://",
		Long: "Serve built-in passes to other machines, for --pass grpc://. It drains on SIGTERM.\n" +
			"A pass of your own does the same as './mylint listen HOST:PORT'.",
		Example:               "  gimbal listen :7000 lower-switch stats --tls-cert server.pem --tls-key server.key --tls-ca ca.pem",
		DisableFlagsInUseLine: true,
	}
	var security host.Security
	command.Flags().AddGoFlagSet(security.Flags())
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) < 2 {
			return fmt.Errorf("an address and a pass are needed; usage: %s", command.UseLine())
		}
		var passes []host.Pass
		for _, name := range args[1:] {
			pass, err := app.Builtin(name)
			if err != nil {
				return err
			}
			passes = append(passes, pass)
		}
		return host.Listen(args[0], security, passes)
	}
	return command
}
