package capture

import (
	"bufio"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gimbal-gcc/gimbal/internal/link"
)

// A Capture is a file that has been checked from end to end. Its units stay on the disk,
// unpacked, so a large one takes little memory. It is safe for concurrent use.
type Capture struct {
	Header *Header
	Paths  []string // of its units, in order

	runtimes []*link.Runtime
	unpacked *os.File
	extents  []extent // of each unit's record
}

type extent struct{ offset, size int64 }

// Open reads a capture. It unpacks it into a nameless file in the directory scratch.
func Open(path, scratch string) (*Capture, error) {
	unpacked, err := os.CreateTemp(scratch, "capture")
	if err != nil {
		return nil, err
	}
	c := &Capture{unpacked: unpacked}
	if err = os.Remove(unpacked.Name()); err == nil {
		err = c.read(path)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot play %s: %w", path, err), c.Close())
	}
	return c, nil
}

// Close frees the disk space.
func (c *Capture) Close() error { return c.unpacked.Close() }

// read unpacks all before it decodes anything, since the checksum comes at the end.
func (c *Capture) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	packed := bufio.NewReader(file)
	if err := checkFirstLine(packed); err != nil {
		return err
	}
	var size int64
	zipped, err := gzip.NewReader(packed)
	if err == nil {
		size, err = io.Copy(c.unpacked, zipped)
	}
	if _, ofTheSystem := errors.AsType[*fs.PathError](err); ofTheSystem {
		return err
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("it is truncated")
	}
	if err == nil {
		err = c.index(size)
	}
	if err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	if len(c.Paths) == 0 {
		return errors.New("it holds no unit")
	}
	return nil
}

func checkFirstLine(r *bufio.Reader) error {
	line, err := r.ReadSlice('\n')
	text, isCapture := strings.CutPrefix(string(line), magic)
	number, notNumber := strconv.Atoi(strings.TrimSuffix(text, "\n"))
	switch {
	case err != nil && err != io.EOF && err != bufio.ErrBufferFull:
		return errors.Unwrap(err)
	case len(line) == 0:
		return errors.New("it is empty")
	case err == io.EOF && (isCapture || strings.HasPrefix(magic, text)):
		return errors.New("it is truncated")
	case !isCapture || notNumber != nil || number < 1:
		return errors.New("it is not a capture; 'gimbal run --capture FILE' makes one")
	case number > version:
		return fmt.Errorf("it is of version %d, and this gimbal reads up to %d: use a later release", number, version)
	}
	return nil
}

func (c *Capture) index(end int64) error {
	for offset := int64(0); offset < end; {
		var prefix [binary.MaxVarintLen64]byte
		got, _ := c.unpacked.ReadAt(prefix[:], offset)
		size, n := binary.Uvarint(prefix[:got])
		if offset += int64(n); n <= 0 || size > uint64(end-offset) {
			return errors.New("a record runs past the end")
		}
		at := extent{offset, int64(size)}
		record, err := c.record(at)
		if err == nil {
			err = c.note(record, at)
		}
		if err != nil {
			return err
		}
		offset += at.size
	}
	return nil
}

func (c *Capture) record(at extent) (*Record, error) {
	data, record := make([]byte, at.size), &Record{}
	if _, err := c.unpacked.ReadAt(data, at.offset); err != nil {
		return nil, err
	}
	return record, record.UnmarshalVT(data)
}

// note passes over a kind of record that a later release has added.
func (c *Capture) note(record *Record, at extent) error {
	if (c.Header == nil) != (record.GetHeader() != nil) {
		return errors.New("it must start with its one header")
	}
	switch record := record.Record.(type) {
	case *Record_Header:
		c.Header = record.Header
	case *Record_Runtime:
		c.runtimes = append(c.runtimes, record.Runtime)
	case *Record_Unit:
		if !c.isWhole(record.Unit) {
			return fmt.Errorf("the unit %q is incomplete", record.Unit.Path)
		}
		c.Paths, c.extents = append(c.Paths, string(record.Unit.Path)), append(c.extents, at)
	}
	return nil
}

// isWhole reports whether a player would get to the unit's end, with each frame waiting only for outcomes that are due.
func (c *Capture) isWhole(unit *Unit) bool {
	due, finished := 0, false
	for _, frame := range unit.Frames {
		if frame.Message == nil || int(frame.Outcomes) > due || finished {
			return false
		}
		if finished = frame.Message.GetFinish() != nil; frame.Message.GetSnapshot().GetWaits() {
			due++
		}
	}
	return finished && unit.Hello != nil && unit.Verdict != nil && due == len(unit.Outcomes) &&
		!slices.ContainsFunc(unit.Runtimes, func(n uint32) bool { return int(n) >= len(c.runtimes) })
}

// Unit reads one of the units, counting from 0. Its Hello is ready to be sent, as that of round 0.
func (c *Capture) Unit(i int) (*Unit, error) {
	record, err := c.record(c.extents[i])
	if err != nil {
		return nil, err
	}
	unit := record.GetUnit()
	unit.Hello.Replay = &link.Replay{Path: unit.Path}
	for _, n := range unit.Runtimes {
		unit.Hello.Replay.Runtimes = append(unit.Hello.Replay.Runtimes, c.runtimes[n])
	}
	return unit, nil
}
