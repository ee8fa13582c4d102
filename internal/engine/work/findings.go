package work

import (
	"fmt"

	"github.com/gimbal-gcc/gimbal/internal/sdk/wire"
)

// A finding counts once more for each so many bytes of its text, so that one limit bounds both.
const findingBytes = 1 << 10

// A FindingCount is what one pass has found in a request, or in a unit.
type FindingCount struct{ findings, extra int }

// Add counts a finding with this text.
func (c *FindingCount) Add(message string, details *wire.Details) {
	c.findings++
	c.extra += (len(message) + details.SizeVT()) / findingBytes
}

// Exceeds reports whether the count is over --max-findings, which is 0 for no limit.
func (c FindingCount) Exceeds(limit int) bool { return limit > 0 && c.findings+c.extra > limit }

// Check is Exceeds with an error for the user.
func (c FindingCount) Check(limit int) error {
	switch {
	case !c.Exceeds(limit):
		return nil
	case c.findings > limit:
		return fmt.Errorf("it has %d findings, and --max-findings is %d", c.findings, limit)
	}
	return fmt.Errorf("its findings count as %d, with one more for each KiB of text, and --max-findings is %d", c.findings+c.extra, limit)
}
