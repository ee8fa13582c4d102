package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAnswersLastUntilTheirFileChanges(t *testing.T) {
	t.Setenv("GIMBAL_CACHE", t.TempDir())
	path, finds := filepath.Join(t.TempDir(), "file"), 0
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	want := func(question, answer string, failure error, found int) {
		t.Helper()
		info, err := os.Stat(path)
		must(err)
		finds = 0
		got, err := Remember(question, info, func() (string, error) {
			finds++
			text, _ := os.ReadFile(path)
			return string(text), failure
		})
		if got != answer || !errors.Is(err, failure) || finds != found {
			t.Errorf("got %q, %v after %d finds; want %q, %v after %d", got, err, finds, answer, failure, found)
		}
	}
	must(os.WriteFile(path, []byte("an old one"), 0o644))
	want("text", "an old one", nil, 1)
	want("text", "an old one", nil, 1) // the file is too new to be trusted
	time.Sleep(coarsestTick + 100*time.Millisecond)
	want("text", "an old one", os.ErrClosed, 1)
	want("text", "an old one", nil, 1)
	want("text", "an old one", nil, 0)
	want("another question", "an old one", nil, 1)

	link, err := Answers.Path(Key("text"))
	must(err)
	stored, err := os.Readlink(link)
	must(errors.Join(err, os.Remove(link), os.Symlink(stored+"!", link)))
	want("text", "an old one", nil, 1) // a damaged answer is none
	want("text", "an old one", nil, 0)

	// As cp -p does: only the time of the change is new.
	before, err := os.Stat(path)
	must(errors.Join(err, os.WriteFile(path, []byte("a new text"), 0o644)))
	must(os.Chtimes(path, before.ModTime(), before.ModTime()))
	want("text", "a new text", nil, 1)
}
