package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/gimbal-gcc/gimbal/bench"
	"github.com/gimbal-gcc/gimbal/bench/workload"
	"github.com/gimbal-gcc/gimbal/internal/outfile"
)

func benchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "bench",
		Short: "Measure what gimbal costs, and how it recovers from faults",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(benchBuildCommand(), benchLatencyCommand(), benchScaleCommand(), benchCodeCommand(), benchFuzzCommand(), benchFindingsCommand(), benchRecordsCommand(), benchChaosCommand(), timedLinkCommand())
	return command
}

func benchBuildCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "build [flags] [-- COMMAND...]",
		Short: "Time a build beside plain GCC and beside a C++ plugin",
		Example: "  gimbal bench build --workload googletest --html build.html\n" +
			"  gimbal bench build --pass ./mylint --clean 'make clean' -- make -j8",
	}
	var b bench.Build
	flags := command.Flags()
	bindWork(flags, &b.Work, "stb", runtime.NumCPU())
	passes := bindPasses(flags)
	flags.IntVar(&b.Rounds, "rounds", 5, "how often to run each variant of the build")
	flags.Float64Var(&b.Within, "within", 0, "go on with more rounds until each ratio of wall time is known to this `PERCENT`")
	flags.DurationVar(&b.Limit, "limit", 10*time.Minute, "with --within, start no more rounds of a workload after this long")
	with := flags.StringArray("with", nil, "also run with these `FLAGS` of 'gimbal run', as one argument; repeatable")
	flags.StringArrayVar(&b.Plugins, "plugin", nil, "also run with this GCC plugin, `PATH[,key=value]...`; repeatable")
	flags.BoolVar(&b.Check, "check", false, "time 'gimbal check' on the build's compile_commands.json, in place of 'gimbal run'")
	bindPIN(flags, &b.PIN)
	return benchmark(command, func(args []string) bench.Benchmark {
		b.Command = args
		if own := passes(); len(own) > 0 {
			b.With = append(b.With, own)
		} else if len(*with) == 0 && b.Check {
			*with = []string{"--pass stats", "--pass stats,at=late"}
		} else if len(*with) == 0 && b.PIN == (bench.PIN{}) {
			*with = []string{"--isolate --pass stats", "--isolate --pass identity", "--isolate --pass identity,at=late"}
		}
		for _, flags := range *with {
			b.With = append(b.With, strings.Fields(flags))
		}
		return b
	})
}

func benchLatencyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "latency [flags]",
		Short:   "Time the round trip from a compiler to a pass, beside a bare socket and bare gRPC",
		Example: "  gimbal bench latency --pass ./mylint --html latency.html\n  gimbal bench latency --capture build.capture",
		Args:    cobra.NoArgs,
	}
	var b bench.Latency
	flags := command.Flags()
	flags.StringArrayVar(&b.Passes, "pass", nil, "also measure this pass or server, `SOURCE[,key=value]...`; repeatable")
	flags.StringVar(&b.Capture, "capture", "", "send the functions in this `FILE` of 'gimbal run --capture'; --pass then gives its passes, unless they are built in")
	flags.IntSliceVar(&b.Statements, "statements", []int{10, 100, 1000, 10000}, "sizes of function; the first is used when clients vary")
	flags.IntSliceVar(&b.Clients, "clients", []int{1, 2, 4, 8, 16, 32, 64, 128, 256}, "numbers of clients")
	flags.IntVar(&b.Rate, "rate", 2000, "requests a second for the fixed-rate table; 0 leaves it out")
	flags.DurationVar(&b.Duration, "duration", time.Second, "how long to measure each row")
	var pin bench.PIN
	bindPIN(flags, &pin)
	command.MarkFlagsMutuallyExclusive("pin-server", "pass")
	command.MarkFlagsMutuallyExclusive("pin-server", "clients")
	command.MarkFlagsMutuallyExclusive("pin-server", "rate")
	command.MarkFlagsMutuallyExclusive("pin-server", "capture")
	command.MarkFlagsMutuallyExclusive("statements", "capture")
	return benchmark(command, func([]string) bench.Benchmark {
		if pin != (bench.PIN{}) {
			return pinLatency(flags, pin, b)
		}
		return b
	})
}

func benchChaosCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "chaos [flags] [-- COMMAND...]",
		Short: "Build under every kind of fault, and look for harm",
		Long: "Build under every kind of fault, and look for harm. Any harm is shrunk to the fewest faults that repeat it.\n" +
			"The exit status is 1 if a unit failed, an object, a finding or a counter differed, a build hung or anything leaked.",
		Example: "  gimbal bench chaos --mixed 10000\n  gimbal bench chaos --pass ./mylint --fault crash,rate=0.05 -- make -j8\n" +
			"  gimbal bench chaos --capture build.capture --mixed 1000000",
	}
	var b bench.Chaos
	flags := command.Flags()
	bindWork(flags, &b.Work, "switches", 64)
	passes := bindPasses(flags, "stats", "lower-switch")
	flags.StringArrayVar(&b.Faults, "fault", nil, "inject only this, `KIND[,key=value]...`; repeatable (default every kind, at rates that suit the build)")
	flags.IntVar(&b.Mixed, "mixed", 1, "build with all kinds at once until this many faults are injected")
	flags.BoolVar(&b.Once, "once", false, "only build once, with every --fault and at --seed")
	flags.StringVar(&b.Capture, "capture", "", "play this `FILE` of 'gimbal run --capture' in place of a build; --pass then gives its passes, unless they are built in")
	flags.Uint64Var(&b.Seed, "seed", 1, "decides which attempts are hit")
	flags.DurationVar(&b.Timeout, "timeout", 0, "for each request (default 1s, or what the slowest function of a capture needs)")
	flags.DurationVar(&b.Limit, "limit", 30*time.Minute, "a build that takes longer has hung")
	command.MarkFlagsMutuallyExclusive("once", "mixed")
	command.MarkFlagsMutuallyExclusive("capture", "workload")
	command.MarkFlagsMutuallyExclusive("capture", "clean")
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case b.Capture != "" && len(args) > 0:
			return errors.New("--capture takes the place of a build, so it cannot go with a COMMAND")
		case b.Once && len(b.Faults) == 0:
			return errors.New("--once needs a --fault")
		case flags.Changed("timeout") && b.Timeout <= 0:
			return errors.New("--timeout must be more than zero")
		}
		return nil
	}
	return benchmark(command, func(args []string) bench.Benchmark {
		if b.Command = args; b.Capture == "" || flags.Changed("pass") {
			b.Flags = passes()
		}
		return b
	})
}

func bindWork(flags *pflag.FlagSet, work *bench.Work, name string, jobs int) {
	flags.SetInterspersed(false)
	flags.StringSliceVar(&work.Workloads, "workload", []string{name}, "what to build if there is no COMMAND: "+strings.Join(workload.Names(), ", "))
	flags.IntVarP(&work.Jobs, "jobs", "j", jobs, "compilers at once, in a built-in workload")
	flags.StringVar(&work.Clean, "clean", "", "a shell `COMMAND` to run before each build (default: delete the .o files that the last one wrote)")
}

// bindPasses adds --pass and --isolate. The result gives them back as flags of
// `gimbal run`, or nothing if there is no pass.
func bindPasses(flags *pflag.FlagSet, defaults ...string) func() []string {
	passes := flags.StringArray("pass", defaults, "a pass, `SOURCE[,key=value]...`, as for 'gimbal run'; repeatable")
	isolate := flags.Bool("isolate", false, "run built-in passes in a server process")
	return func() (args []string) {
		for _, pass := range *passes {
			// A built-in workload is built in a directory of its own.
			if here, err := os.Getwd(); err == nil && !strings.HasPrefix(pass, "/") && isPath(pass) {
				pass = here + "/" + pass
			}
			args = append(args, "--pass", pass)
		}
		if *isolate && len(args) > 0 {
			args = append(args, "--isolate")
		}
		return args
	}
}

func isPath(pass string) bool {
	source, _, _ := strings.Cut(pass, ",")
	return strings.Contains(source, "/") && !strings.Contains(source, ":")
}

// benchmark gives a command what all benchmarks share.
func benchmark(command *cobra.Command, choose func(args []string) bench.Benchmark) *cobra.Command {
	flags := command.Flags()
	cc := flags.String("cc", "gcc", "the GCC for built-in workloads and for plugins")
	jsonPath := flags.String("json", "", "also write every figure to `FILE`")
	htmlPath := flags.String("html", "", "also write a page with plots to `FILE`")
	command.DisableFlagsInUseLine = true
	command.RunE = func(command *cobra.Command, args []string) error {
		self, err := os.Executable()
		if err != nil {
			return err
		}
		setup := bench.Setup{Gimbal: self, CC: *cc, Progress: io.Discard}
		if term.IsTerminal(int(os.Stderr.Fd())) {
			setup.Progress = os.Stderr
		}
		ctx, stop := signal.NotifyContext(command.Context(), syscall.SIGINT, syscall.SIGTERM)
		defer stop()
		result, err := bench.Run(ctx, setup, choose(args))
		if err != nil {
			return err
		}
		// The table comes first, so that a bad path loses no measurement.
		if err := errors.Join(result.WriteText(os.Stdout), writeFile(*jsonPath, result.WriteJSON), writeFile(*htmlPath, result.WriteHTML)); err != nil {
			return err
		}
		if err := result.Err(); err != nil {
			fmt.Fprintln(os.Stderr, "gimbal:", err)
			return exitStatus(1)
		}
		return nil
	}
	return command
}

func writeFile(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var text bytes.Buffer
	if err := write(&text); err != nil {
		return err
	}
	return outfile.Write(path, text.Bytes())
}

func floorCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "__floor NAME SOCKET",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE:   func(_ *cobra.Command, args []string) error { return bench.ServeFloor(args[0], args[1]) },
	}
}
