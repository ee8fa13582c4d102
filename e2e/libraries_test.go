package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gimbal-gcc/gimbal/internal/testenv"
	"github.com/gimbal-gcc/gimbal/internal/workload"
)

// buildLibrary builds a workload at -j8 with all three passes.
func buildLibrary(t *testing.T, name string, c testenv.Compiler, units int) *testenv.Dir {
	t.Helper()
	d := testenv.NewDir(t, nil)
	flags := []string{"-fchecking"}
	if !testenv.IsLong() {
		flags = append(flags, "-O0") // in place of -O2
	}
	build, err := workload.New(t.Context(), name, workload.Options{Dir: d.Path, CC: c.CC, Jobs: 8, Flags: flags})
	if err != nil {
		t.Fatal(err)
	}
	_, r := run(t, d, allThree, build.Command...)
	if r.Units != units || r.changed("lower-switch") == 0 {
		t.Errorf("want %d units, and switches lowered: %+v", units, r)
	}
	return d
}

// slowBeyondGCC12 leaves the other compilers to 'make test-long'.
func slowBeyondGCC12(t *testing.T, c testenv.Compiler) {
	t.Helper()
	if c != testenv.GCC(t) {
		testenv.Long(t)
	}
}

func TestStb(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "/usr/include/stb")
	// The image makes its way through a PNG encoder and decoder, and stb_sprintf is one large switch.
	const user = `#include <stdio.h>
#include <string.h>
#include "/usr/include/stb/stb_image.h"
#include "/usr/include/stb/stb_image_write.h"
#include "/usr/include/stb/stb_sprintf.h"
int main(void) {
	unsigned char pixels[32 * 32 * 3];
	for (int i = 0; i < (int)sizeof pixels; i++) pixels[i] = i * i / 97;
	int width, height, channels;
	stbi_write_png("x.png", 32, 32, 3, pixels, 32 * 3);
	unsigned char *loaded = stbi_load("x.png", &width, &height, &channels, 3);
	char text[80];
	stbsp_sprintf(text, "%dx%-3u|%s|%#x|%+.2f|%c", width, height, memcmp(loaded, pixels, sizeof pixels) ? "differs" : "same", 255, 1.5, 'z');
	puts(text);
}
`
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		slowBeyondGCC12(t, c)
		d := buildLibrary(t, "stb", c, 15)
		d.Write("user.c", user)
		d.Run(c.CC, "user.c", "image.o", "image_write.o", "sprintf.o", "-lm").OK()
		if got, want := d.Run("./a.out").OK().Stdout, "32x32 |same|0xff|+1.50|z\n"; got != want {
			t.Errorf("printed %q, want %q", got, want)
		}
	})
}

func TestGoogletestSamplesPass(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "cmake", "/usr/src/googletest")
	testenv.EachCompiler(t, func(t *testing.T, c testenv.Compiler) {
		slowBeyondGCC12(t, c)
		d := buildLibrary(t, "googletest", c, 16)
		samples, _ := filepath.Glob(d.Join("googletest/sample*_unittest"))
		if len(samples) != 10 {
			t.Errorf("%d samples, want 10", len(samples))
		}
		for _, sample := range samples {
			if out := d.Run(sample).OK().Stdout; !strings.Contains(out, "[  PASSED  ]") {
				t.Errorf("%s:\n%s", sample, out)
			}
		}
	})
}
