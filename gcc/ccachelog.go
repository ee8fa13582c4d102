package gcc

// A hit in ccache runs no compiler, so only ccache's log tells of it.

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A CcacheCall is a compile that ccache has answered, or has stored.
type CcacheCall struct {
	Dir            string // where ccache ran
	Source, Object string // as the compiler gets them
	Key            string // of the result
	Hit            bool
}

// CcacheCalls lists those of the build in order, and hands the log on to the file
// that the user has named for it, if any. Call it once, after the build.
func (h *Hooks) CcacheCalls() ([]CcacheCall, error) {
	calls, err := h.readCcacheLog()
	// A second log only counts, and shows whether the first has told of every hit.
	stats, _ := os.ReadFile(filepath.Join(h.dir, ccacheStats))
	missing := bytes.Count(stats, []byte("\ndirect_cache_hit\n")) + bytes.Count(stats, []byte("\npreprocessed_cache_hit\n"))
	for _, call := range calls {
		if call.Hit && call.Object != "" {
			missing--
		}
	}
	if err == nil && missing > 0 {
		err = fmt.Errorf("it lacks %d of them: set CCACHE_LOGFILE outside the build, or give --tree", missing)
	}
	return calls, err
}

func (h *Hooks) readCcacheLog() (ended []CcacheCall, err error) {
	log, err := os.Open(filepath.Join(h.dir, ccacheLog))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	calls := map[string]CcacheCall{} // by process id
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, 64<<20) // a line may hold a whole command
	for lines.Scan() {
		// A line starts with "[TIME PID] ", and a short id is padded.
		stamp, text, _ := strings.Cut(lines.Text(), "] ")
		_, pid, _ := strings.Cut(stamp, " ")
		key, value, _ := strings.Cut(text, ": ")
		call := calls[pid]
		switch key {
		case "Working directory":
			call = CcacheCall{Dir: value}
		case "Source file":
			call.Source = value
		case "Object file":
			call.Object = value
		case "Result key":
			call.Key = value
		case "Succeeded getting cached result":
			call.Hit = true
		case "Result":
			if call.Hit || call.Key != "" {
				ended = append(ended, call)
			}
			delete(calls, pid)
			continue
		default:
			continue
		}
		calls[pid] = call
	}
	h.forwardLog(log)
	return ended, lines.Err()
}

// forwardLog ignores errors, as ccache does with its log.
func (h *Hooks) forwardLog(log *os.File) {
	if h.usersCcacheLog == "" || h.usersCcacheLog == "syslog" {
		return
	}
	if to, err := os.OpenFile(h.usersCcacheLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
		_, _ = log.Seek(0, io.SeekStart)
		_, _ = io.Copy(to, log)
		_ = to.Close()
	}
}
