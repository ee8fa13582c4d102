package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/bench"
	"github.com/gimbal-gcc/gimbal/bench/workload"
)

func benchScaleCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "scale [flags]",
		Short: "Measure how the engine's memory and time, and each pass's time, grow with the input",
		Long: "Measure how the engine's memory and time, and each pass's time, grow with the input.\n" +
			"--units, --functions or --statements choose the first part, and --shapes the second.\n" +
			"The second takes each --pass alone, and by default every built-in one.",
		Example: "  gimbal bench scale --pass licm --pass specialize --shapes all\n  gimbal bench scale --shapes chain,loops=200",
		Args:    cobra.NoArgs,
	}
	var b bench.Scale
	flags := command.Flags()
	passes := bindPasses(flags, "stats", "identity")
	flags.IntVarP(&b.Jobs, "jobs", "j", 64, "compilers at once")
	flags.IntSliceVar(&b.Units, "units", []int{500, 5000}, "sizes of build")
	flags.IntSliceVar(&b.Functions, "functions", []int{1000, 10000}, "sizes of unit")
	flags.IntSliceVar(&b.Statements, "statements", []int{10000, 100000}, "sizes of function")
	flags.IntVar(&b.Findings, "findings", 0, "measure instead the memory that `N` findings take")
	flags.IntVar(&b.Rounds, "rounds", 5, "how often to compile each large unit and function, and a shape that misses the limit")
	flags.StringSliceVar(&b.Growth.Shapes, "shapes", []string{"all"}, "inputs for each pass, `NAME[=SIZE],...`: "+strings.Join(workload.ShapeNames(), ", "))
	flags.StringVar(&b.Growth.CFlags, "cflags", bench.GrowthCFlags, "GCC's `FLAGS` for the shapes")
	flags.DurationVar(&b.Growth.Timeout, "timeout", 20*time.Second, "for each request on a shape")
	// The engine's time would leave out the server's.
	command.MarkFlagsMutuallyExclusive("shapes", "isolate")
	return benchmark(command, func([]string) bench.Benchmark {
		b.Flags = passes()
		if flags.Changed("pass") {
			b.Growth.Passes = slices.DeleteFunc(passes(), func(arg string) bool { return strings.HasPrefix(arg, "--") })
		}
		switch engine := slices.ContainsFunc([]string{"units", "functions", "statements", "isolate"}, flags.Changed); {
		case b.Findings > 0:
			b.Units, b.Functions, b.Statements, b.Growth.Shapes = nil, nil, nil, nil
		case engine && !flags.Changed("shapes"):
			b.Growth.Shapes = nil
		case !engine && flags.Changed("shapes"):
			b.Units, b.Functions, b.Statements = nil, nil, nil
		}
		return b
	})
}
