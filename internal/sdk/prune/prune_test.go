package prune_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/sdk/prune"
)

func TestOldest(t *testing.T) {
	for _, test := range []struct {
		files int
		bytes int64
		want  string
	}{{9, 99, "abcd"}, {2, 99, "bd"}, {9, 30, "abd"}, {9, 1, "b"}} {
		dir := t.TempDir()
		for age, name := range []string{"b", "d", "a", "c"} {
			path := filepath.Join(dir, name)
			if os.WriteFile(path, make([]byte, 10), 0o666) != nil || os.Chtimes(path, time.Time{}, time.Unix(int64(100-age), 0)) != nil {
				t.Fatal("cannot write", path)
			}
		}
		prune.Oldest(dir, test.files, test.bytes)
		entries, _ := os.ReadDir(dir)
		left := ""
		for _, entry := range entries {
			left += entry.Name()
		}
		if left != test.want {
			t.Errorf("%+v: left %s", test, left)
		}
	}
}
