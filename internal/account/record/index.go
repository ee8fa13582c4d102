package record

import (
	"encoding/binary"
	"fmt"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// An Entry says that a record has described a file.
type Entry struct {
	ID       uint64
	Place    uint64 // stands for the file's path
	Identity uint64 // stands for that very file, until it is written again
}

const (
	entrySize  = 32 // with its checksum
	maxEntries = 2048
)

// Entry returns the entry that has a record describe the file.
func (f *File) Entry(id uint64) Entry {
	return Entry{id, xxhash.Sum64String(f.Name.Path), xxhash.Sum64String(fmt.Sprint(f.Name.Path, " ", f.Inode, f.Born, f.Modified))}
}

// Entries lists the records of files with a checksum, the newest first.
func (s *Store) Entries(sum uint64) []Entry {
	if s == nil {
		return nil
	}
	entries, _ := s.readIndex(sum)
	return append(entries, s.readOnly.Entries(sum)...)
}

func (s *Store) readIndex(sum uint64) (entries []Entry, whole bool) {
	path, seal := s.path(sum, ".index")
	data := read(path, 4*maxEntries*entrySize)
	whole = true
	for chunk := range slices.Chunk(data, entrySize) {
		word := func(i int) uint64 { return binary.LittleEndian.Uint64(chunk[8*i:]) }
		if len(chunk) < entrySize || word(3) != checksum(seal, chunk[:24]) {
			whole = false
			continue
		}
		entries = append(entries, Entry{word(0), word(1), word(2)})
	}
	slices.Reverse(entries)
	return entries, whole
}

// Index notes that a stored record describes the file. It appends, so two runs
// that share the cache lose nothing of each other's.
func (s *Store) Index(file *File, id uint64) error {
	if s == nil {
		return nil
	}
	entry := file.Entry(id)
	entries, whole := s.readIndex(file.Sum)
	if slices.Contains(entries, entry) {
		return nil
	}
	path, seal := s.path(file.Sum, ".index")
	if whole && (len(entries) == 0 || len(entries)%64 != 0) {
		return s.write(path, os.O_APPEND, entry.appendTo(nil, seal))
	}
	// Each rebuild adds an entry, and only the last one for a record at a place is of use.
	var kept []Entry
	taken := map[Entry]bool{}
	for _, e := range slices.Insert(entries, 0, entry) {
		if key := (Entry{ID: e.ID, Place: e.Place}); !taken[key] && len(kept) < maxEntries {
			taken[key], kept = true, append(kept, e)
		}
	}
	var data []byte
	for _, e := range slices.Backward(kept) {
		data = e.appendTo(data, seal)
	}
	return s.replace(path, data)
}

func (e Entry) appendTo(data []byte, seal uint64) []byte {
	for _, word := range []uint64{e.ID, e.Place, e.Identity} {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return binary.LittleEndian.AppendUint64(data, checksum(seal, data[len(data)-24:]))
}
