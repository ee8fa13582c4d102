package workload

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gimbal-gcc/gimbal/gcc/toolchain"
	"github.com/gimbal-gcc/gimbal/internal/sdk/suggest"
)

// A Program is a build, and work for what it builds. Link and Runs are shell commands.
type Program struct {
	Build
	Link string // follows the build, under no pass; may be empty
	Runs []string
}

// ProgramNames lists the workloads that NewProgram knows.
func ProgramNames() []string { return []string{"stb", "googletest"} }

//go:embed stb/work.c
var stbWork []byte

// NewProgram sets up a workload that can be run.
func NewProgram(ctx context.Context, name string, o Options) (p Program, err error) {
	switch name {
	case "stb":
		const font = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
		if _, err := os.Stat(font); err != nil {
			return p, fmt.Errorf("running the workload stb needs 'sudo apt-get install fonts-dejavu-core': %w", err)
		}
		if p.Build, err = stb(o); err != nil {
			return p, err
		}
		// The Makefile would compile a file named *.c. Some compilers do not search /usr/include.
		p.Link = fmt.Sprintf(`%s -O2 -idirafter /usr/include -DFONT='"%s"' *.o -x c work.txt -lm -o work`, toolchain.Quote(o.CC), font)
		for work := range strings.FieldsSeq("png jpeg bitmaps resize dxt truetype sprintf lexer tables pack perlin hexwave") {
			p.Runs = append(p.Runs, "./work "+work)
		}
		return p, os.WriteFile(filepath.Join(o.Dir, "work.txt"), stbWork, 0o644)
	case "googletest":
		p.Build, err = googletest(ctx, o)
		for sample := 1; sample <= 10; sample++ {
			p.Runs = append(p.Runs, fmt.Sprintf("googletest/sample%d_unittest --gtest_repeat=200 --gtest_print_time=0", sample))
		}
		return p, err
	}
	return p, fmt.Errorf("there is no workload %q that can be run%s", name, suggest.Hint(name, ProgramNames()))
}
