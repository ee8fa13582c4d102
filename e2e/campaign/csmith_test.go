package campaign

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const (
	csmithHeaders = "/usr/include/csmith"
	csmithFlags   = "--concise --no-argc --no-hash-value-printf --max-funcs 3 --max-block-depth 2 --max-block-size 3 " +
		"--max-expr-complexity 3 --max-array-dim 2 --max-array-len-per-dim 6 --max-struct-fields 3 --max-union-fields 2"

	// Each program is compiled once for each cell, so large ones are passed over.
	maxSourceBytes = 7000
	batchSize      = 50

	// A program is used if it ends within the first limit under plain GCC, and must then end within the second.
	quickMillis, instrumentedMillis = 50, 20_000
)

var (
	fileScopeName = regexp.MustCompile(`\b(g_\d+|func_\d+|[SU]\d+|main)\b`)
	// A loop, a pointer, an array and a call, other than in main.
	features = []*regexp.Regexp{
		regexp.MustCompile(`for \(`), regexp.MustCompile(`\(\*+[glp]_`), regexp.MustCompile(`\[\d`), regexp.MustCompile(`(?m)^ .*func_\d+\(`),
	}
)

func TestCsmith(t *testing.T) {
	testenv.Need(t, "csmith", csmithHeaders)
	first, count := seedRange(t)
	header := testenv.ReadFile(t, "testdata/batch.h")
	samples := usableSamples(t, header, first, count)
	t.Logf("%d programs, from seeds %d to %d", count, samples[0].seed, samples[count-1].seed)
	var batches []program
	for some := range slices.Chunk(samples, batchSize) {
		batches = append(batches, batch(header, some, instrumentedMillis))
	}
	runMatrix(t, batches)
}

// A sample is a Csmith program whose names at file scope end in its seed.
type sample struct {
	seed   int
	source string
	want   string // its line of a batch's output
}

func usableSamples(t *testing.T, header string, seed, count int) []sample {
	d := testenv.NewDir(t, nil)
	var usable []sample
	for len(usable) < count {
		var candidates []sample
		for ; len(candidates) < min(batchSize, count-len(usable)); seed++ {
			if s, ok := generate(d, seed); ok {
				candidates = append(candidates, s)
			}
		}
		lines := slices.Collect(strings.Lines(batch(header, candidates, quickMillis).plainOutput(t, testenv.GCC(t), "-O0")))
		if len(lines) != len(candidates) {
			t.Fatalf("%d programs printed %q", len(candidates), lines)
		}
		for n, s := range candidates {
			if s.want = lines[n]; strings.Contains(s.want, "checksum") {
				usable = append(usable, s)
			} else {
				t.Logf("passing over %s", s.want)
			}
		}
	}
	return usable
}

// generate reports false for a program that is too large or too plain.
func generate(d *testenv.Dir, seed int) (sample, bool) {
	text := d.Run("csmith", append(strings.Fields(csmithFlags), "--seed", strconv.Itoa(seed))...).OK().Stdout
	functions, _, _ := strings.Cut(text, "int main")
	if len(text) > maxSourceBytes || slices.ContainsFunc(features, func(f *regexp.Regexp) bool { return !f.MatchString(functions) }) {
		return sample{}, false
	}
	return sample{seed: seed, source: fileScopeName.ReplaceAllString(text, fmt.Sprintf("${1}_%d", seed))}, true
}

// batch joins samples in one unit, which spares starting a compiler and a linker for each.
func batch(header string, samples []sample, limitMillis int) program {
	p := program{
		name:   fmt.Sprintf("seed-%d.c", samples[0].seed),
		source: fmt.Sprintf("#define CPU_LIMIT_MS %d\n%s", limitMillis, header),
		flags:  "-w -I" + csmithHeaders,
		seeds:  fmt.Sprintf("%d:%d", samples[0].seed, len(samples)),
	}
	calls := ""
	for _, s := range samples {
		p.source += s.source
		p.want += s.want
		calls += fmt.Sprintf("  run(%d, main_%[1]d);\n", s.seed)
	}
	p.source += "int main(void) {\n" + calls + "}\n"
	if half := len(samples) / 2; half > 0 {
		p.name = fmt.Sprintf("seeds-%d-to-%d.c", samples[0].seed, samples[len(samples)-1].seed)
		p.halves = func() []program {
			return []program{batch(header, samples[:half], limitMillis), batch(header, samples[half:], limitMillis)}
		}
	}
	return p
}
