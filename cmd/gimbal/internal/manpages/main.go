// Command manpages writes a manual page for each of gimbal's commands into a directory.
// It is a program apart, so that gimbal does not link the generator.
package main

import (
	"log"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/gimbal-gcc/gimbal/cmd/gimbal/internal/cli"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manpages DIR")
	}
	root := cli.Root()
	root.DisableAutoGenTag = true
	forgetProcessors(root)
	header := &doc.GenManHeader{Source: "gimbal " + root.Version, Manual: "gimbal manual"}
	if err := doc.GenManTree(root, header, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

// forgetProcessors hides the defaults of --jobs, since most count the processors of this machine.
func forgetProcessors(command *cobra.Command) {
	if jobs := command.Flags().Lookup("jobs"); jobs != nil {
		jobs.DefValue = "N"
	}
	for _, below := range command.Commands() {
		forgetProcessors(below)
	}
}
