package record

import (
	"encoding/binary"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// An Entry says that a record has described a file.
type Entry struct {
	ID       uint64
	Place    uint64 // stands for the file's path
	Inode    uint64 // stands for its inode, and when that was made
	Modified int64
}

const (
	entrySize  = 40 // with its checksum
	maxEntries = 2048
)

// Entry returns the entry that has a record describe the file.
func (f *File) Entry(id uint64) Entry {
	return Entry{id, xxhash.Sum64String(f.Name.Path), f.Inode*0x9e3779b97f4a7c15 ^ uint64(f.Born), f.Modified}
}

// Is reports whether two entries are of one file, which has not been written between them.
func (e Entry) Is(other Entry) bool {
	return e.Place == other.Place && e.Inode == other.Inode && e.Modified == other.Modified
}

// Became reports whether a file is that of an entry after a touch, or after a copy of its whole
// tree, which may have cut its time to seconds. Another compile would have changed both inode and time.
func (e Entry) Became(file *File) bool {
	now := file.Entry(0)
	return e.Place == now.Place && (e.Inode == now.Inode && file.Born != 0 || e.Modified == now.Modified || e.Modified/1e9*1e9 == now.Modified)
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
		if len(chunk) < entrySize || word(4) != checksum(seal, chunk[:32]) {
			whole = false
			continue
		}
		entries = append(entries, Entry{word(0), word(1), word(2), int64(word(3))})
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
	for _, word := range []uint64{e.ID, e.Place, e.Inode, uint64(e.Modified)} {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return binary.LittleEndian.AppendUint64(data, checksum(seal, data[len(data)-32:]))
}
