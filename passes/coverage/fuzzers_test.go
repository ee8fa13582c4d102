package coverage_test

// These tests run the real fuzzers, with fixed seeds.

import (
	"runtime"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
)

const (
	libFuzzer  = "/usr/lib/llvm-14/lib/clang/14.0.6/lib/linux/libclang_rt.fuzzer-x86_64.a"
	symbolizer = "/usr/lib/llvm-14/bin/llvm-symbolizer"
	aflRuntime = "/usr/lib/afl/afl-compiler-rt.o"
	aflDriver  = "/usr/lib/afl/libAFLDriver.a"
	secret     = "WEXT\x1e\xab\xa1\x5c\x0d\xd0\xad\x1b"
)

func needFuzzers(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		testenv.Skip(t, testenv.NotX86)
	}
	testenv.Need(t, libFuzzer, symbolizer, aflRuntime, aflDriver, "afl-fuzz")
	t.Parallel()
}

func hasSecret(t *testing.T, crashes map[string]string) {
	t.Helper()
	for _, input := range crashes {
		if strings.HasPrefix(input, secret) {
			return
		}
	}
	t.Errorf("no crash has the planted input: %q", crashes)
}

func TestLibFuzzerFindsThePlantedBug(t *testing.T) {
	needFuzzers(t)
	// Debian's libFuzzer needs Debian's C library, so that links what any GCC has compiled.
	link := testenv.GCC(t).CXX + " -o fuzzer "
	const compile = "$CC -c parser.c && $CXX -c target.cpp && "
	type variant struct{ name, flags, commands, says string }
	plain := variant{"objects", "-O2 -g", compile + link + "parser.o target.o " + libFuzzer, "deadly signal"}
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		variants := []variant{plain}
		if c == testenv.GCC(t) {
			variants = append(variants,
				variant{"unoptimised", "-O0 -g", plain.commands, plain.says},
				variant{"address", "-O1 -g -fsanitize=address", compile + "$CXX -o fuzzer parser.o target.o " + libFuzzer, "heap-buffer-overflow"},
				variant{"lto", "-O2 -g -flto -flto-partition=max", compile + "$CXX -o fuzzer parser.o target.o " + libFuzzer, plain.says},
				variant{"shared", "-O2 -g -fPIC", compile + `echo '{ global: parse; local: *; };' >exports
					$CC -shared -Wl,--version-script=exports,-z,defs parser.o -o libparser.so
					$CXX -o fuzzer target.o ./libparser.so ` + libFuzzer, "Loaded 2 modules"})
		}
		for _, v := range variants {
			d := project(t)
			d.Env = []string{"ASAN_SYMBOLIZER_PATH=" + symbolizer}
			build(d, c, "coverage", v.flags+" -Wno-array-bounds", v.commands).OK()
			r := d.Run("./fuzzer", "-seed=1", "-runs=5000000").Fails().Says("inline 8-bit counters", "PC tables", "cov: ", v.says)
			hasSecret(t, d.Files("crash-*"))
			if t.Failed() {
				t.Fatalf("%s:\n%s", v.name, r.Stderr)
			}
		}
	})
}

// libFuzzer takes its symbolizer from a sanitizer's runtime.
func TestLibFuzzerNamesWhatIsCovered(t *testing.T) {
	needFuzzers(t)
	d := project(t)
	d.Write("corpus/text", "TEXT\x00\x00\x00\x00\x00\x00\x00\x00")
	build(d, testenv.GCC(t), "coverage", "-O2 -g -fsanitize=address -Wno-array-bounds", "$CC -c parser.c && $CXX -o fuzzer parser.o target.cpp "+libFuzzer).OK()
	r := d.Run("./fuzzer", "-runs=0", "-print_coverage=1", "corpus").OK()
	testenv.Matches(t, r.Stderr, `^COVERED_FUNC: .* parse .*parser.c:2[5-7]$`, `^COVERED_FUNC: .* on_text .*parser.c:8$`,
		`^UNCOVERED_FUNC: .* on_number .*parser.c:9$`, `^UNCOVERED_FUNC: .* never_called .*parser.c:22$`, `^  UNCOVERED_PC: .*parser.c:32$`)
	if strings.Contains(r.Stderr, "left_alone") {
		t.Errorf("no_sanitize_coverage is ignored:\n%s", r.Stderr)
	}
}

func TestAFLFindsThePlantedBug(t *testing.T) {
	needFuzzers(t)
	for n, c := range testenv.Compilers(t) {
		mode := []string{"afl", "guard"}[n%2]
		t.Run(c.Name+" "+mode, func(t *testing.T) {
			t.Parallel()
			d := project(t)
			d.Write("in/seed", "0123456789ab")
			build(d, c, "coverage,mode="+mode, "-O2 -Wno-array-bounds",
				"$CC -c parser.c && $CXX -c target.cpp && "+testenv.GCC(t).CXX+" -o fuzzer parser.o target.o "+aflDriver+" "+aflRuntime).OK()
			d.Env = append(testenv.AFLEnv(), "AFL_BENCH_UNTIL_CRASH=1")
			d.Run("afl-fuzz", "-s", "1", "-E", "3000000", "-i", "in", "-o", "out", "-c", "0", "--", "./fuzzer").OK()
			hasSecret(t, d.Files("out/default/crashes/id*"))
		})
	}
}

func TestLibFuzzerSeesComparisonsOfMemory(t *testing.T) {
	needFuzzers(t)
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		d := testenv.NewDir(t, map[string]string{"a.c": `#include <stdlib.h>
#include <string.h>
int LLVMFuzzerTestOneInput(const char *data, size_t size) {
	char text[32] = "";
	if (size < 32 || memcmp(data, "Magic-Header-v42", 16) != 0) return 0;
	memcpy(text, data + 16, 11);
	if (strcmp(text, "open sesame") == 0) abort();
	return 0;
}`})
		build(d, c, "coverage", "-O2", "$CC -c a.c && "+testenv.GCC(t).CXX+" -fsanitize=address a.o "+libFuzzer).OK().Says("2  comparisons of memory")
		d.Run("./a.out", "-seed=1", "-runs=5000000").Fails().Says("Magic-Header-v42open sesame")
	})
}
