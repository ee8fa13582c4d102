package sarif

// The fingerprint by which GitHub's code scanning follows an alert from commit to commit.
// Its upload action computes the same, and warns of one that differs.

import (
	"fmt"
	"unicode/utf16"

	"github.com/gimbal-gcc/gimbal/internal/sdk/source"
)

const (
	hashedUnits = 100 // of UTF-16, from the start of a line on, without spaces and tabs
	hashBase    = 37
	endOfFile   = 0xFFFF
)

type lineHash struct {
	sum   uint64
	count int // of the file's lines so far that have this sum
}

func (h lineHash) String() string { return fmt.Sprintf("%x:%d", h.sum, h.count) }

func hashLines(text *source.Text) (hashes []lineHash) {
	if text == nil {
		return nil
	}
	var units []uint16
	starts, previous := []int{0}, rune(0)
	for _, r := range string(text.Data) {
		switch {
		case r == ' ' || r == '\t' || r == '\n' && previous == '\r':
		case r == '\n' || r == '\r':
			units = append(units, '\n')
			starts = append(starts, len(units))
		default:
			units = utf16.AppendRune(units, r)
		}
		previous = r
	}
	units = append(append(units, endOfFile), make([]uint16, hashedUnits)...)
	counts := map[uint64]int{}
	for _, start := range starts {
		var sum uint64
		for _, unit := range units[start : start+hashedUnits] {
			sum = sum*hashBase + uint64(unit)
		}
		counts[sum]++
		hashes = append(hashes, lineHash{sum, counts[sum]})
	}
	return hashes
}
