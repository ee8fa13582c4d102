package cli

import (
	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/bench"
)

func benchFuzzCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "fuzz [flags]",
		Short: "Compare the cost of the pass coverage with that of Clang's and AFL++'s instrumentation",
		Args:  cobra.NoArgs,
	}
	var b bench.Fuzz
	command.Flags().IntVar(&b.Rounds, "rounds", 5, "how often to compile and run each variant")
	return benchmark(command, func([]string) bench.Benchmark { return b })
}
