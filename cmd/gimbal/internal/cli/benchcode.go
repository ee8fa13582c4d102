package cli

import (
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gimbal-gcc/gimbal/bench"
	"github.com/gimbal-gcc/gimbal/bench/workload"
)

func benchCodeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "code [flags] [-- COMMAND...]",
		Short: "Compare the size and the instruction count of a program under passes with plain GCC's",
		Long: "Compare the size and the instruction count of a program under passes with plain GCC's.\n" +
			"Without --pass or --with, it stacks the built-in passes that have a cost model.",
		Example: "  gimbal bench code --workload stb,googletest\n" +
			"  gimbal bench code --pass licm --clean 'make clean' --run './program input' -- make -j8",
	}
	var b bench.Code
	flags := command.Flags()
	bindWork(flags, &b.Work, "stb", runtime.NumCPU())
	flags.Lookup("workload").Usage = "what to build and run if there is no COMMAND: " + strings.Join(workload.ProgramNames(), ", ")
	passes := bindPasses(flags)
	with := flags.StringArray("with", nil, "also build with these `FLAGS` of 'gimbal run', as one argument; repeatable")
	flags.StringArrayVar(&b.Runs, "run", nil, "a shell `COMMAND` to count the instructions of, after each build; repeatable")
	flags.StringArrayVar(&b.Files, "size", nil, "measure the programs, shared libraries or objects that match `GLOB`; repeatable (default the .o files that the build writes)")
	flags.StringVar(&b.Baseline, "baseline", "", "take plain GCC's figures from the `FILE` that an earlier --json wrote")
	return benchmark(command, func(args []string) bench.Benchmark {
		b.Command = args
		if own := passes(); len(own) > 0 {
			b.With = append(b.With, own)
		}
		for _, flags := range *with {
			b.With = append(b.With, strings.Fields(flags))
		}
		return b
	})
}
