package record

import (
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestRecordsAreBoundedAndTheOldestGo(t *testing.T) {
	s := &Store{dir: t.TempDir(), maxBytes: 16 << 10, maxFiles: 16}
	const records = 3000
	for id := range uint64(records) {
		if err := s.Put(id, &Record{Output: strings.Repeat("x", 1000)}); err != nil {
			t.Fatal(err)
		}
	}
	files := 0
	_ = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files++
		}
		return nil
	})
	if files > shards*s.maxFiles || s.Get(0) != nil || s.Get(records-1) == nil {
		t.Errorf("%d files; the first is there: %t, the last: %t", files, s.Get(0) != nil, s.Get(records-1) != nil)
	}
	if err := s.Put(0, &Record{Output: strings.Repeat("x", MaxRecord)}); err == nil || !strings.Contains(err.Error()[len(err.Error())-50:], "the limit is 32 MiB") {
		t.Error("a record past the limit is not refused")
	}
}

func TestAnIndexKeepsOneEntryForEachPlace(t *testing.T) {
	s := &Store{dir: t.TempDir(), maxBytes: MaxBytes, maxFiles: MaxFiles}
	at := func(path string, time int64) *File { return &File{Name: &Name{Path: path}, Sum: 7, Modified: time} }
	var writers sync.WaitGroup
	for _, path := range []string{"/a", "/b", "/c"} {
		writers.Go(func() { _ = s.Index(at(path, 0), 1) })
	}
	writers.Wait()
	for time := range int64(500) {
		if err := s.Index(at("/rebuilt", time), 2); err != nil {
			t.Fatal(err)
		}
	}
	entries := s.Entries(7)
	if len(entries) > 64 || entries[0] != at("/rebuilt", 499).Entry(2) || entries[len(entries)-3].ID != 1 {
		t.Errorf("%d entries: %v", len(entries), entries)
	}
	if other := (&Store{dir: s.dir, key: "other passes"}); len(other.Entries(7)) > 0 {
		t.Error("other passes see these records")
	}
}
