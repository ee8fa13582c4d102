package cli

import (
	"cmp"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/bench"
)

func benchRecordsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "records [flags] [-- COMMAND...]",
		Short: "Measure what records cost in a clean build and in a no-op, and what --strict costs",
		Example: "  gimbal bench records --parts no-op --units 100,1000\n" +
			"  gimbal bench records --pass callgraph --clean 'make clean' -- make -j8",
	}
	var b bench.Records
	flags := command.Flags()
	bindWork(flags, &b.Work, "googletest", runtime.NumCPU())
	passes := bindPasses(flags, "stats")
	flags.StringSliceVar(&b.Parts, "parts", nil, "what to measure: "+strings.Join(bench.RecordsParts(), ", ")+" (default all; with a COMMAND, clean)")
	flags.IntVar(&b.Rounds, "rounds", 5, "how often to run each variant of a build, and each no-op")
	flags.IntSliceVar(&b.Units, "units", []int{500, 5000}, "sizes of tree for the no-op")
	flags.BoolVar(&b.OneLine, "one-line", false, "make those trees of one-line units")
	flags.IntVar(&b.StrictUnits, "strict-units", 300, "one-line files to build with and without --strict")
	return benchmark(command, func(args []string) bench.Benchmark {
		b.Command, b.Flags = args, passes()
		return b
	})
}

func timedLinkCommand() *cobra.Command {
	return &cobra.Command{
		Use:                bench.TimedLinkCommand + " LOG LINKER [ARG...]",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			status, err := bench.TimedLink(args[0], args[1:])
			return cmp.Or(err, error(exitStatus(status)))
		},
	}
}
