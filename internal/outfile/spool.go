package outfile

// Outputs that are written while a build runs.

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"
)

// Spool is Create for an output that grows during a build. Until Commit it has no name, so
// the build may remove its directory and make it again, and a kill leaves nothing behind.
// Once ctx has ended, it does not wait long for a pipe's reader.
func Spool(ctx context.Context, path string) (*File, error) {
	to, err := locate(path)
	var file *File
	if err == nil && to.isStream() {
		file, err = spoolToStream(ctx, to)
	} else if err == nil {
		file, err = spoolToFile(path, to)
	}
	return guard(path, file, err)
}

func spoolToFile(path string, to place) (*File, error) {
	spool, err := nameless(filepath.Dir(to.path))
	if cannotReplace(err) {
		spool, err = nameless("")
	}
	if err != nil {
		return nil, err
	}
	commit := func() error {
		file, err := create(path)
		if err != nil {
			return err
		}
		defer func() { _ = file.Discard() }()
		if _, err := spool.Seek(0, io.SeekStart); err != nil {
			return err
		}
		if _, err := io.Copy(file, spool); err != nil {
			return err
		}
		return file.Commit()
	}
	return &File{spool, commit, spool.Close}, nil
}

func spoolToStream(ctx context.Context, to place) (*File, error) {
	stream, err := interruptibly(ctx, to.openStream)
	if err != nil {
		return nil, err
	}
	return &File{streamWriter{ctx, stream}, stream.Close, stream.Close}, nil
}

type streamWriter struct {
	ctx    context.Context
	stream *os.File
}

func (w streamWriter) Write(data []byte) (int, error) {
	own := append([]byte(nil), data...) // the write may outlast this call
	return interruptibly(w.ctx, func() (int, error) { return w.stream.Write(own) })
}

// After an interrupt, a reader that is only slow still gets the end of the output.
const readerGrace = time.Second

// interruptibly leaves a system call behind that nothing else would end.
func interruptibly[T any](ctx context.Context, call func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return result, err
	case <-time.After(readerGrace):
		return none, errors.New("the run was interrupted, and nothing reads it")
	}
}
