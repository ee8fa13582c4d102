package cli

import (
	"github.com/spf13/pflag"

	"github.com/gimbal-gcc/gimbal/bench"
)

func bindPIN(flags *pflag.FlagSet, pin *bench.PIN) {
	flags.StringVar(&pin.Server, "pin-server", "", "measure with this PIN server, `PATH[,key=value]...`")
	flags.StringVar(&pin.Client, "pin-client", "", "compare with the original libpin_gcc_client.so at `PATH`")
	flags.StringVar(&pin.Marker, "pin-says", "", "count the `TEXT` that the server's pass prints, to show that no client skips it")
}

// pinLatency replaces the usual latency benchmark, whose simulated compilers cannot load a PIN client.
func pinLatency(flags *pflag.FlagSet, pin bench.PIN, usual bench.Latency) bench.Benchmark {
	if !flags.Changed("statements") {
		usual.Statements = []int{10, 100, 1000} // a server takes no function of over 4 MiB
	}
	return bench.PINLatency{PIN: pin, Statements: usual.Statements, Duration: usual.Duration}
}
