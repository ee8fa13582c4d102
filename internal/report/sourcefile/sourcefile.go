// Package sourcefile reads the files that positions in the IR name.
package sourcefile

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gimbal-gcc/gimbal/ir"
)

const maxSize = 64 << 20

// Path returns the absolute path of a position's file.
func Path(unit *ir.Unit, pos ir.Pos) string {
	if filepath.IsAbs(pos.File) {
		return filepath.Clean(pos.File)
	}
	return filepath.Join(unit.Dir(), pos.File)
}

// Lines returns a file's lines as GCC counts them, or nil if it cannot be shown.
// #line may name anything, even a device.
func Lines(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(data), "\uFEFF"))
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
