package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// version also names the packages.
const version = "0.1.0"

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of gimbal, its pass protocol and its shim",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			shim, err := gcc.ShimDigest()
			if err != nil {
				return err
			}
			_, err = fmt.Printf("gimbal %s\npass protocol %d\nshim %s\nbuilt with %s%s\n",
				version, wire.Protocol_PROTOCOL_VERSION, shim, runtime.Version(), describeCommit())
			return err
		},
	}
}

// describeCommit names the commit that gimbal was built from, if the go command has recorded it.
func describeCommit() (text string) {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			text += fmt.Sprintf(" from commit %.12s", setting.Value)
		case setting.Key == "vcs.modified" && setting.Value == "true":
			text += ", modified"
		}
	}
	return text
}
