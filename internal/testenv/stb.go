package testenv

import (
	"path/filepath"
	"slices"
	"testing"
)

// UseStb links a program with the objects of the workload stb in d, and checks what it does.
func UseStb(t testing.TB, d *Dir, compiler ...string) {
	t.Helper()
	user := filepath.Join(Root(), "e2e/testdata/stb_user.c")
	d.Run(compiler[0], slices.Concat(compiler[1:], []string{user, "image.o", "image_write.o", "sprintf.o", "-lm"})...).OK()
	if got, want := d.Run("./a.out").OK().Stdout, "32x32 |same|0xff|+1.50|z\n"; got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}
