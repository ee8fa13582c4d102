package bench

import (
	"cmp"
	"os"

	"github.com/gimbal-gcc/gimbal/internal/capture"
)

// A captureFile is a capture that a benchmark plays.
type captureFile struct {
	*capture.Capture
	flags []string // that prepare an engine for it
}

// openCapture opens a capture until the benchmark ends.
func (h *harness) openCapture(path string) (_ *captureFile, err error) {
	if h.capture, err = capture.Open(path, h.dir); err != nil {
		return nil, err
	}
	// An engine gets only the header, so that it need not unpack the rest.
	header, err := h.capture.Header.MarshalVT()
	if err == nil {
		err = os.WriteFile(h.path("header"), header, 0o600)
	}
	return &captureFile{h.capture, []string{"--played", h.path("header")}}, err
}

// name is what messages call a unit.
func (c *captureFile) name(unit int) string { return cmp.Or(c.Paths[unit], "a part of an LTO link") }
