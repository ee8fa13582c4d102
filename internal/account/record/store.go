// Package record keeps the results of units and links in gimbal's cache, under
// the files that they made.
//
// A record is one file, named by its ID. An index is one file for each checksum
// of an output, and lists the records that may describe such bytes. Whatever is
// damaged, missing or of another version reads as absent.
package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/cache"
	"github.com/gimbal-gcc/gimbal/internal/sdk/prune"
)

const header = "gimbal record 1\n"

// The cache's limits. Each shard is held to its share.
const (
	MaxBytes  = 2 << 30
	MaxFiles  = 400_000
	MaxRecord = 32 << 20
	shards    = 32
)

// A Store holds the records of one list of passes. A nil Store holds and keeps nothing.
type Store struct {
	dir, key           string
	maxBytes, maxFiles int    // of a shard
	readOnly           *Store // the cache's own records, if dir is its spare
}

// Open returns the cache's records that were made under key.
func Open(key string) (*Store, error) {
	dir, err := cache.Records.Writable()
	if err != nil {
		return nil, err
	}
	s := &Store{dir: dir, key: key, maxBytes: MaxBytes / shards, maxFiles: MaxFiles / shards}
	if own, _ := cache.Records.Path(); own != dir {
		s.readOnly = &Store{dir: own, key: key}
	}
	return s, nil
}

// path names a record or an index. The name's checksum also seals the file's contents.
func (s *Store) path(number uint64, extension string) (path string, seal uint64) {
	seal = xxhash.Sum64String(fmt.Sprint(header, s.key, number, extension))
	return fmt.Sprintf("%s/%02x/%016x%s", s.dir, seal%shards, seal, extension), seal
}

func checksum(seal uint64, data []byte) uint64 {
	digest := xxhash.NewWithSeed(seal)
	_, _ = digest.Write(data)
	return digest.Sum64()
}

// Put stores a record, whole or not at all.
func (s *Store) Put(id uint64, record *Record) error {
	if s == nil {
		return nil
	}
	if size := record.SizeVT(); size > MaxRecord {
		return fmt.Errorf("the record of %s takes %d MiB, and the limit is %d MiB", record.Output, size>>20+1, MaxRecord>>20)
	}
	body, err := record.MarshalVT()
	if err != nil {
		return err
	}
	path, seal := s.path(id, ".record")
	data := append(binary.LittleEndian.AppendUint64([]byte(header), checksum(seal, body)), body...)
	return s.replace(path, data)
}

// Get returns nil unless the record is there and whole.
func (s *Store) Get(id uint64) *Record {
	if s == nil {
		return nil
	}
	path, seal := s.path(id, ".record")
	data, ours := bytes.CutPrefix(read(path, len(header)+8+MaxRecord), []byte(header))
	record := &Record{}
	if !ours || len(data) < 8 || binary.LittleEndian.Uint64(data) != checksum(seal, data[8:]) || record.UnmarshalVT(data[8:]) != nil {
		return s.readOnly.Get(id)
	}
	return record
}

// read returns a file's contents, and marks it as in use, so that it is evicted late.
func read(path string, limit int) []byte {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer func() { _ = unix.Close(fd) }()
	var info unix.Stat_t
	if unix.Fstat(fd, &info) != nil || info.Size > int64(limit) {
		return nil
	}
	if now := time.Now(); now.Sub(time.Unix(info.Mtim.Unix())) > time.Hour {
		_ = os.Chtimes(path, now, now)
	}
	data := make([]byte, info.Size)
	n, _ := unix.Read(fd, data)
	return data[:max(n, 0)]
}

// replace does not wait for the disk: a file that a crash has cut short fails its checksum.
func (s *Store) replace(path string, data []byte) error {
	temporary := fmt.Sprintf("%s.%x", path, rand.Uint64())
	err := s.write(temporary, unix.O_EXCL, data)
	// A rename over an old file would have ext4 send the new one to the disk at once.
	if err == nil && unix.Renameat2(unix.AT_FDCWD, temporary, unix.AT_FDCWD, path, unix.RENAME_EXCHANGE) != nil {
		if err = unix.Rename(temporary, path); err == nil {
			return nil
		}
	}
	_ = os.Remove(temporary)
	return err
}

func (s *Store) write(path string, mode int, data []byte) error {
	open := func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644) }
	file, err := open()
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
		file, err = open()
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	// Listing a shard is slow, so that happens about once for each sixteenth of it that is written.
	if share := max(len(data), s.maxBytes/s.maxFiles); rand.IntN(s.maxBytes/16) < share {
		prune.Oldest(filepath.Dir(path), s.maxFiles, int64(s.maxBytes))
	}
	return errors.Join(err, file.Close())
}
