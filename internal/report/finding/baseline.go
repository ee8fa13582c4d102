package finding

// Which findings an earlier run had too, though their lines have moved.

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Fingerprint stays the same while a finding's rule, its message and the code on its line do. Numbers
// in the message do not count, since they may be those of lines or registers. Stored baselines
// hold it, so it must never be computed in another way.
func (f *Finding) Fingerprint() uint64 {
	message := strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, f.Message)
	return xxhash.Sum64(binary.LittleEndian.AppendUint64([]byte(f.RuleID()+"\x00"+message), f.LineSum))
}

// An Earlier is a finding of the run that a baseline is from.
type Earlier struct {
	Name, Function          string
	Suppressed              bool
	Fingerprint, ContextSum uint64
	RuleID, Message         string // only if it has no fingerprint
}

// The ways to tell that two findings are the same, from the strictest on.
const (
	bySurroundings = iota
	byFunction
	byFile
	byMovedFile
	byMessageAndFunction
	byMessage
	ways
)

// key is equal for two findings that are the same in one way.
func (e *Earlier) key(way int) uint64 {
	var text string
	switch way {
	case bySurroundings:
		text = fmt.Sprintf("%q %q %x %x", e.Name, e.Function, e.Fingerprint, e.ContextSum)
	case byFunction:
		text = fmt.Sprintf("%q %q %x", e.Name, e.Function, e.Fingerprint)
	case byFile:
		text = fmt.Sprintf("%q %x", e.Name, e.Fingerprint)
	case byMovedFile:
		text = fmt.Sprintf("%q %x", e.Function, e.Fingerprint)
	case byMessageAndFunction:
		text = fmt.Sprintf("%q %q %q %q", e.Name, e.Function, e.RuleID, e.Message)
	case byMessage:
		text = fmt.Sprintf("%q %q %q", e.Name, e.RuleID, e.Message)
	}
	return xxhash.Sum64String(fmt.Sprint(way, e.Suppressed, text))
}

// A Baseline is the findings of an earlier run. Each excuses one of the present run.
type Baseline struct {
	count int32
	byKey map[uint64][]int32
	gone  map[string]bool
	sum   uint64
}

// Add adds a finding. All must be added before any is judged against the baseline.
func (b *Baseline) Add(e Earlier, files *Files) {
	if b.byKey == nil {
		b.byKey, b.gone = map[uint64][]int32{}, map[string]bool{}
	}
	if _, checked := b.gone[e.Name]; !checked {
		_, err := os.Stat(files.Path(e.Name))
		b.gone[e.Name] = err != nil
	}
	for way := range ways {
		// A run may cover only some files, so a finding that it lacks may still be in its file.
		if (way >= byMessageAndFunction) == (e.Fingerprint == 0) && (way != byMovedFile || b.gone[e.Name]) {
			key := e.key(way)
			b.byKey[key], b.sum = append(b.byKey[key], b.count), b.sum+key
		}
	}
	b.count++
}

// match pairs findings with earlier ones. Where there are more of a kind than there were,
// those whose surroundings have stayed the same are the known ones.
func (b *Baseline) match(findings []*Finding) {
	used, next := map[int32]bool{}, map[uint64]int{}
	for way := range ways {
		for _, f := range findings {
			if f.Known {
				continue
			}
			now := Earlier{f.Name, f.Function, f.Ignored != nil, f.Fingerprint(), f.ContextSum, f.RuleID(), f.Message}
			key := now.key(way)
			for earlier := b.byKey[key]; !f.Known && next[key] < len(earlier); next[key]++ {
				f.Known = !used[earlier[next[key]]]
				used[earlier[next[key]]] = true
			}
			if f.Known && f.State == Active {
				f.State = Baselined
			}
		}
	}
}
