package bench

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestPINBuildCountsEveryUnitBothWaysIn(t *testing.T) {
	t.Parallel()
	d := smallBuild(t, 3, 2)
	d.InstallPIN("pin", "echo")
	r := runBench(t, d, "build", `--rounds 1 --pin-server pin/pin_server,k=v --pin-says {"k":"v"}`, "--clean", "make clean", "--", "make")
	variants := r.Builds[0].Variants[2:]
	if len(variants) != 2 {
		t.Fatalf("want the wrapper and the client: %+v", variants)
	}
	for _, c := range variants {
		if run := c.Runs[0]; run.Units != 3 || run.Marks != 3 || run.EngineRSS == 0 {
			t.Errorf("%+v", c)
		}
	}
}

func TestPINBuildEndsAClientThatHangs(t *testing.T) {
	t.Parallel()
	d := smallBuild(t, 1, 1)
	d.InstallPIN("pin", "echo")
	d.Write("pin/client.c", "int plugin_is_GPL_compatible, pause(void);\nint plugin_init(void) { return pause(); }\n")
	d.Run(testenv.GCC(t).CC, "-shared", "-fPIC", "pin/client.c", "-o", "pin/libpin_gcc_client.so").OK()
	d.Gimbal("bench", "build", "--pin-server", "pin/pin_server", "--pin-client", "pin/libpin_gcc_client.so", "--clean", "make clean", "--", "make").
		Fails().Says(pinOriginal + ": the build hung")
}

func TestPINLatencyRunsThePassInEveryCompile(t *testing.T) {
	t.Parallel()
	d := testenv.NewDir(t, nil)
	d.InstallPIN("pin", "echo")
	rows := runBench(t, d, "latency", "--duration 1ms --statements 1000 --pin-server pin/pin_server --pin-says pass=echo").PINLatency
	if len(rows) != 2 || rows[1].Statements != 1000 {
		t.Fatalf("want the least unit and one size: %+v", rows)
	}
	for _, row := range rows {
		if row.Compiles < leastCompiles || row.Marks != row.Compiles {
			t.Errorf("%+v", row)
		}
	}
	d.Gimbal("bench", "latency", "--pin-client", "x.so").Fails().Says("need --pin-server")
}
