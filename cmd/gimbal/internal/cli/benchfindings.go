package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/bench"
)

func benchFindingsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "findings [flags]",
		Short:   "Count the seeded faults that taint and resources find, beside GCC's and Clang's analyzers",
		Example: "  gimbal bench findings --html findings.html\n  gimbal bench findings --tool gimbal --only lock --keep sources",
		Args:    cobra.NoArgs,
	}
	var b bench.Findings
	flags := command.Flags()
	passes := bindPasses(flags, "taint", "resources")
	flags.StringSliceVar(&b.Tools, "tool", []string{"gimbal", "gcc", "gcc-tuned", "clang"}, "the tools to measure")
	flags.StringVar(&b.Analyzer, "analyzer-cc", "", "the `GCC` for -fanalyzer (default that of --cc)")
	flags.StringVar(&b.Clang, "clang", "clang", "the `CLANG` for --analyze")
	flags.DurationVar(&b.Limit, "limit", 5*time.Minute, "the time that GCC's or Clang's analyzer may take on one file")
	flags.StringSliceVar(&b.Faults, "only", nil, "plant only the faults with these `NAMES`, or of these kinds")
	flags.StringVar(&b.Keep, "keep", "", "leave the sources, and what the tools said of them, in `DIR`")
	return benchmark(command, func([]string) bench.Benchmark {
		b.Flags = passes()
		return b
	})
}
