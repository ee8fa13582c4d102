package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	defaultServerMemory = 8 << 30
	leastServerMemory   = 64 << 20 // a smaller number has probably lost its unit
	defaultMaxFindings  = 100_000

	sizeKind = "size"
)

func (f *Flags) bindLimits() {
	s := &f.settings
	f.set.Var(value{sizeKind, s.setServerMemory}, "server-memory",
		fmt.Sprintf("let each server that gimbal starts take `SIZE` of memory, or 0 for any (default %s)", humanize.IBytes(s.ServerMemory)))
	f.set.IntVar(&s.MaxFindings, "max-findings", s.MaxFindings, "fail a pass that has more than `N` findings in one unit, or 0 for any")
}

func (s *Settings) setServerMemory(text string) (err error) {
	// The library would read 1,5G as 15G.
	if s.ServerMemory, err = humanize.ParseBytes(strings.TrimSpace(text)); err != nil || strings.Contains(text, ",") {
		return errors.New("it must be a size such as 512MiB or 1.5GiB, or 0 for no limit")
	}
	if s.ServerMemory < leastServerMemory && strings.ContainsAny(text, "123456789") {
		return fmt.Errorf("%s is less than the least, %s; write a size such as 4GiB", humanize.IBytes(s.ServerMemory), humanize.IBytes(leastServerMemory))
	}
	return nil
}
