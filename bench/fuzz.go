package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/gimbal-gcc/gimbal/bench/workload"
)

// Fuzz compares what the pass coverage costs with what Clang's and AFL++'s instrumentation do: in
// compiling stb_image, and in running that over a fixed corpus with the fuzzer's runtime linked in.
type Fuzz struct {
	Rounds int
}

// A fuzzBuild is one way to compile the target.
type fuzzBuild struct {
	name     string
	compiler []string
	pass     string   // for `gimbal run`, if any
	runtime  []string // for the link
	plain    int      // the index of the build that it is compared with
}

type fuzzRow struct {
	Name        string  `json:"name"`
	Compiles    []usage `json:"compiles"`
	Runs        []usage `json:"runs"`
	CompileWall *ratio  `json:"compile_wall_ratio,omitempty"`
	CompileCPU  *ratio  `json:"compile_cpu_ratio,omitempty"`
	Slowdown    *ratio  `json:"slowdown,omitempty"`         // to its own compiler without instrumentation
	ToPlainGCC  *ratio  `json:"run_ratio_to_gcc,omitempty"` // the same, to plain GCC
}

const aflRuntime = "/usr/lib/afl/afl-compiler-rt.o"

func fuzzBuilds(ctx context.Context, cc string) ([]fuzzBuild, error) {
	machine := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	found, err := exec.CommandContext(ctx, "clang", "-print-file-name=libclang_rt.fuzzer_no_main-"+machine+".a").Output()
	// The driver calls nothing of libFuzzer's, so the linker has to be told to take its hooks.
	libFuzzer := []string{"-u", "__sanitizer_cov_pcs_init", strings.TrimSpace(string(found)), "-lstdc++"}
	for _, file := range []string{libFuzzer[2], aflRuntime} {
		if err == nil {
			_, err = os.Stat(file)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("it needs 'sudo apt-get install clang libclang-rt-14-dev afl++': %w", err)
	}
	gcc, afl := []string{cc}, []string{aflRuntime}
	return []fuzzBuild{
		{name: "plain GCC", compiler: gcc},
		{name: "plain Clang", compiler: []string{"clang"}, plain: 1},
		{name: "coverage, for libFuzzer", compiler: gcc, pass: "coverage", runtime: libFuzzer},
		{name: "clang -fsanitize=fuzzer", compiler: []string{"clang", "-fsanitize=fuzzer"}, runtime: libFuzzer, plain: 1},
		{name: "coverage,mode=guard,trace=false", compiler: gcc, pass: "coverage,mode=guard,trace=false", runtime: afl},
		{name: "clang -fsanitize-coverage=trace-pc-guard", compiler: []string{"clang", "-fsanitize-coverage=trace-pc-guard"}, runtime: afl, plain: 1},
		{name: "coverage,mode=afl,trace=false", compiler: gcc, pass: "coverage,mode=afl,trace=false", runtime: afl},
		// Left to itself it would add -O3 and unroll loops.
		{name: "afl-clang-fast", compiler: []string{"env", "AFL_DONT_OPTIMIZE=1", "afl-clang-fast"}, runtime: afl, plain: 1},
	}, nil
}

func (f Fuzz) run(ctx context.Context, h *harness, into *Result) error {
	if f.Rounds < 1 {
		return errors.New("--rounds must be at least 1")
	}
	builds, err := fuzzBuilds(ctx, h.CC)
	if err != nil {
		return err
	}
	dir := h.path("fuzz")
	corpus, err := workload.FuzzTarget(dir)
	if err != nil {
		return err
	}
	h.progressf("warming up")
	warmUp := workload.Build{Dir: dir, Command: []string{h.CC, "-O2", "-c", "driver.c", "-o", "warm-up.o"}}
	if _, _, err := h.underGimbal(ctx, warmUp, []string{"--pass", "identity"}); err != nil {
		return err
	}
	rows := make([]fuzzRow, len(builds))
	var checksum string
	for round := range f.Rounds {
		h.progressf("round %d of %d", round+1, f.Rounds)
		for turn := range builds {
			n := (round + turn) % len(builds)
			if err := builds[n].measure(ctx, h, dir, corpus, &rows[n], &checksum); err != nil {
				return fmt.Errorf("%s: %w", builds[n].name, err)
			}
		}
	}
	for n, b := range builds {
		row, plain := &rows[n], rows[b.plain]
		if row.Name = b.name; n != b.plain {
			row.CompileWall, row.CompileCPU = compare(row.Compiles, plain.Compiles, wallTime), compare(row.Compiles, plain.Compiles, cpuTime)
			row.Slowdown = compare(row.Runs, plain.Runs, cpuTime)
		}
		if n > 0 {
			row.ToPlainGCC = compare(row.Runs, rows[0].Runs, cpuTime)
		}
	}
	into.Fuzz = rows
	return nil
}

// measure compiles, links and runs the target once. Every build must give the same checksum.
func (b fuzzBuild) measure(ctx context.Context, h *harness, dir string, corpus []string, row *fuzzRow, checksum *string) (err error) {
	compile := workload.Build{Dir: dir, Command: slices.Concat(b.compiler, []string{"-O2", "-idirafter", "/usr/include", "-c", "target.c"})}
	var compiled usage
	if b.pass == "" {
		compiled, err = measure(ctx, compile, nil)
	} else {
		compiled, _, err = h.underGimbal(ctx, compile, []string{"--pass", b.pass})
	}
	if err != nil {
		return err
	}
	if _, err := runCommand(ctx, dir, slices.Concat([]string{h.CC, "-O2", "driver.c", "target.o"}, b.runtime, []string{"-lm", "-o", "program"}), nil, ""); err != nil {
		return err
	}
	ran, err := runCommand(ctx, dir, append([]string{"sh", "-c", `exec ./program "$@" >checksum`, "sh"}, corpus...), nil, "")
	if err != nil {
		return err
	}
	row.Compiles, row.Runs = append(row.Compiles, compiled), append(row.Runs, ran)
	printed, err := os.ReadFile(dir + "/checksum")
	if *checksum != "" && *checksum != string(printed) && err == nil {
		err = errors.New("it decodes the corpus differently")
	}
	*checksum = string(printed)
	return err
}

func fuzzSection(rows []fuzzRow) section {
	s := section{
		Title: "Instrumenting stb_image for a fuzzer",
		Note: fmt.Sprintf("Medians of %d rounds at -O2. Ratios are to the same compiler without instrumentation, with 95%% confidence intervals.",
			len(rows[0].Runs)),
		Header: []string{"", "compile", "wall ratio", "CPU ratio", "run", "slowdown", "run, to plain GCC's"},
	}
	for _, row := range rows {
		s.add(row.Name, median(row.Compiles, wallTime), row.CompileWall, row.CompileCPU, median(row.Runs, cpuTime), row.Slowdown, row.ToPlainGCC)
	}
	return s
}
