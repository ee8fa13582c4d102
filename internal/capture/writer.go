// Package capture saves what a build's compilers say to the engine, and reads it
// back for `gimbal bench` to play. capture.proto describes the file.
package capture

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/cespare/xxhash/v2"

	"github.com/gimbal-gcc/gimbal/internal/link"
	"github.com/gimbal-gcc/gimbal/internal/outfile"
)

// The file's first line is the magic and the version.
const (
	magic   = "gimbal capture "
	version = 1
)

// A Writer streams a capture to its file. It is safe for concurrent use.
type Writer struct {
	mu       sync.Mutex
	file     *outfile.File
	buffer   *bufio.Writer // gzip writes a few hundred bytes at a time
	zipped   *gzip.Writer
	runtimes map[uint64]uint32 // the number of each that is written, by its checksum
	begun    atomic.Int64      // units; a handler counts these, so it must not wait for mu
	saved    int
	err      error // the first
}

// Create starts a capture, which takes the place of an earlier file only in Close.
func Create(ctx context.Context, path string, header *Header) (*Writer, error) {
	file, err := outfile.Spool(ctx, path)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, buffer: bufio.NewWriterSize(file, 64<<10), runtimes: map[uint64]uint32{}}
	_, _ = fmt.Fprintf(w.buffer, "%s%d\n", magic, version)
	w.zipped, _ = gzip.NewWriterLevel(w.buffer, gzip.BestSpeed)
	w.write(&Record{Record: &Record_Header{header}})
	return w, nil
}

func (w *Writer) write(record *Record) {
	data, err := record.MarshalVT()
	for _, part := range [][]byte{binary.AppendUvarint(nil, uint64(len(data))), data} {
		if w.err = cmp.Or(w.err, err); w.err == nil {
			_, w.err = w.zipped.Write(part)
		}
	}
}

// add writes a unit, after those of its runtimes that no earlier one had.
func (w *Writer) add(unit *Unit, runtimes []*link.Runtime) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, runtime := range runtimes {
		data, _ := runtime.MarshalVT()
		sum := xxhash.Sum64(data)
		if _, written := w.runtimes[sum]; !written {
			w.runtimes[sum] = uint32(len(w.runtimes))
			w.write(&Record{Record: &Record_Runtime{runtime}})
		}
		unit.Runtimes = append(unit.Runtimes, w.runtimes[sum])
	}
	w.write(&Record{Record: &Record_Unit{unit}})
	w.saved++
}

// Close puts the file in place, unless it has no unit. It returns how many it has,
// and how many more compilers had begun.
func (w *Writer) Close() (saved, lost int, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.Discard()
	if w.saved > 0 {
		if err = cmp.Or(w.err, w.zipped.Close(), w.buffer.Flush()); err == nil {
			err = w.file.Commit()
		}
	}
	w.err = errors.New("the capture is closed")
	return w.saved, int(w.begun.Load()) - w.saved, err
}

// Discard drops an unfinished file. The Writer may be nil.
func (w *Writer) Discard() {
	if w != nil {
		_ = w.file.Discard()
	}
}
