package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
)

// A compiler is one build of GCC, under the first of its many names.
type compiler struct {
	toolchain.Driver
	cc1, version, target string
}

func (c compiler) String() string {
	return fmt.Sprintf("%s, GCC %s for %s", c.Path, c.version, c.target)
}

// candidates lists the programs that are named as GCC's drivers are.
func candidates() []string {
	names := append(strings.Fields(os.Getenv("CC")+" "+os.Getenv("CXX")), "gcc")
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir)
		// Backwards, gcc-12 comes before g++-12 and cc.
		for _, entry := range slices.Backward(entries) {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !toolchain.NamesDriver(name) })
}

func identify(ctx context.Context, name string) (c compiler, err error) {
	path, err := toolchain.LookDriver(name)
	if err != nil {
		return c, err
	}
	c.Driver = toolchain.Driver{Path: path, Env: toolchain.PlainEnv()}
	if c.cc1, err = c.Program(ctx, "cc1"); err != nil {
		return c, err
	}
	if c.version, err = c.Ask(ctx, "-dumpfullversion"); err != nil {
		return c, err
	}
	c.target, err = c.Ask(ctx, "-dumpmachine")
	return c, err
}
