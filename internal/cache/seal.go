package cache

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/cespare/xxhash/v2"
)

// A seal is the last line of a file, and holds a checksum of the rest. Loaders
// and shells ignore it. It guards against accidents, not against attackers.
const (
	sealStart = "\n# gimbal's checksum "
	sealSize  = len(sealStart) + 16 + 1
)

var (
	// ErrDamaged is the error for a file that is not as it was sealed.
	ErrDamaged = errors.New("damaged")
	// ErrNoSeal is an ErrDamaged for a file that has lost its end, or was never sealed.
	ErrNoSeal = fmt.Errorf("%w", ErrDamaged)
)

func seal(sum uint64) string { return fmt.Sprintf("%s%016x\n", sealStart, sum) }

// Sealed returns the text of an executable, a plugin or a script with a seal, for [Check].
func Sealed(text string) string { return text + seal(xxhash.Sum64String(text)) }

// Unsealed undoes [Sealed].
func Unsealed(text string) (_ string, intact bool) {
	body := text[:max(0, len(text)-sealSize)]
	return body, text[len(body):] == seal(xxhash.Sum64String(body))
}

// Check returns nil if the file at path is as it was sealed.
func Check(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	size, found := findSeal(file)
	if found == "" {
		return fmt.Errorf("%s is %w", path, ErrNoSeal)
	}
	want, err := sealFor(file, size)
	if err == nil && found != want {
		err = fmt.Errorf("%s is %w", path, ErrDamaged)
	}
	return err
}

// Seal seals a file that another program has written, unless it has a seal.
// Nothing may be running a file that has none.
func Seal(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	size, found := findSeal(file)
	if found != "" {
		return nil
	}
	line, err := sealFor(file, size)
	if err != nil {
		return err
	}
	syscall.ForkLock.RLock() // as in Publish
	defer syscall.ForkLock.RUnlock()
	end, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = end.WriteAt([]byte(line), size)
	return errors.Join(err, end.Close())
}

// findSeal returns the size of what comes before a file's seal, and the seal if there is one.
func findSeal(file *os.File) (size int64, found string) {
	size, _ = file.Seek(0, io.SeekEnd)
	var last [sealSize]byte
	if _, err := file.ReadAt(last[:], size-int64(sealSize)); err != nil || !strings.HasPrefix(string(last[:]), sealStart) {
		return size, ""
	}
	return size - int64(sealSize), string(last[:])
}

func sealFor(file *os.File, size int64) (string, error) {
	hash := xxhash.New()
	_, err := io.Copy(hash, io.NewSectionReader(file, 0, size))
	return seal(hash.Sum64()), err
}
