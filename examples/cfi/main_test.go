package main

import (
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestMismatchedCallAcrossUnitsIsStopped(t *testing.T) {
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		for _, flags := range []string{"-O0", "-O2 -g -ffunction-sections -Wl,--gc-sections", "-O2 -flto"} {
			r := testenv.Passtest(t, c, strings.Fields(flags)...).Run(t, CFI, "testdata/handlers.c", "testdata/caller.cpp")
			testenv.Equal(t, "the output with "+flags, r.Output.Stdout, "7 4 3\n10\n")
			stopped := testenv.NewDir(t, nil).Run(r.File, "wrong").Fails().Says("caller.cpp:16:", " in main calls a function of another type")
			testenv.Equal(t, "the output before the trap", stopped.Stdout, "7 4 3\n")
		}
	})
}
