package cache

import (
	"crypto/rand"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gimbal-gcc/gimbal/internal/sdk/prune"
)

const (
	mostAnswers = 1000
	// A file may change again within one tick of its file system's clock, and would then look the same.
	coarsestTick = 2 * time.Second
)

// Remember returns what find has last returned for the question, unless the file that it is about
// has changed since. The caller must have looked at that file before. An error is not remembered,
// and nor is anything if the cache cannot be written.
func Remember(question string, about fs.FileInfo, find func() (string, error)) (string, error) {
	file := about.Sys().(*syscall.Stat_t)
	state := fmt.Sprint(file.Dev, file.Ino, file.Size, file.Mtim.Nano(), file.Ctim.Nano())
	// An answer is the target of a link, which takes one system call to read, and is never seen half written.
	link, noCache := Answers.Path(Key(question))
	stored, _ := os.Readlink(link)
	if seal, answer, _ := strings.Cut(stored, " "); seal == Key(state, answer) {
		return answer, nil
	}
	settled := time.Since(time.Unix(file.Ctim.Unix())) > coarsestTick
	answer, err := find()
	if err != nil || noCache != nil || !settled {
		return answer, err
	}
	dir, fresh := filepath.Dir(link), link+"."+rand.Text()
	if os.MkdirAll(dir, 0o755) == nil && os.Symlink(Key(state, answer)+" "+answer, fresh) == nil {
		_ = os.Rename(fresh, link)
		if strings.HasSuffix(link, "0") { // one in sixteen, since listing is slow
			prune.Oldest(dir, mostAnswers, mostAnswers*syscall.PathMax)
		}
	}
	return answer, nil
}
