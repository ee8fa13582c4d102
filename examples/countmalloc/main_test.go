package main

import (
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

func TestProgramSeesTheCount(t *testing.T) {
	server, sources := testenv.Build(t, "./examples/countmalloc"), testenv.Root()+"/examples/countmalloc/testdata/"
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, nil)
		for _, flag := range []string{"-O0", "-O2", "-flto"} {
			d.Gimbal("run", "--twice", "--pass", server, "--", c.CC, "-O2", flag, "-fchecking", sources+"main.c", sources+"make.c").OK().Says("3  redirected calls")
			r := d.Run("./a.out").OK()
			testenv.Equal(t, "the output with "+flag, r.Stdout+r.Stderr, "0 10 210\nmalloc: 1210 bytes\n")
		}
	})
}
