package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/cmd/gimbal/internal/scaffold"
	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

func newCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new DIR",
		Short: "Make a pass in Go, with a test, to start from",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir := filepath.Clean(args[0])
			if err := scaffold.Write(dir); err != nil {
				return err
			}
			main := filepath.Join(dir, "main.go")
			if filepath.IsLocal(dir) {
				dir = "./" + dir
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), "The pass is in %s.\n  Test it:  go test -C %[2]s\n  Run it:   gimbal run --pass %[2]s -- make\n",
				main, toolchain.Word(dir))
			return err
		},
	}
}
