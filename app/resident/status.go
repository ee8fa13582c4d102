package resident

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/internal/report"
)

const (
	actorTimeout  = time.Second // for the actors to describe themselves
	statusTimeout = 10 * time.Second
)

// ErrNoEngine says that nothing listens at the socket.
var ErrNoEngine = errors.New("no engine is running")

// A Status is a resident process at one moment.
type Status struct {
	Socket    string       `json:"socket"`
	PID       int          `json:"pid"`
	Since     time.Time    `json:"since"`
	Compilers int          `json:"compilers"`
	Engines   []app.Status `json:"engines"`
}

// Ask returns the status of the process that listens at socket.
func Ask(socket string) (status Status, err error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket + statusSuffix})
	if isNotListening(err) {
		return status, fmt.Errorf("%w at %s", ErrNoEngine, socket)
	}
	if err != nil {
		return status, err
	}
	defer func() { _ = conn.Close() }()
	if !peerIsOwner(conn) {
		return status, fmt.Errorf("the engine at %s belongs to another user", socket)
	}
	_ = conn.SetDeadline(time.Now().Add(statusTimeout))
	if err := json.NewDecoder(conn).Decode(&status); err != nil {
		return status, fmt.Errorf("the engine at %s does not answer: %w", socket, err)
	}
	return status, nil
}

// AskAll asks every process that listens in the directory.
func AskAll(directory string) (all []Status, err error) {
	entries, err := os.ReadDir(directory)
	for _, entry := range entries {
		name, is := strings.CutSuffix(entry.Name(), statusSuffix)
		if !is {
			continue
		}
		if status, failure := Ask(filepath.Join(directory, name)); failure == nil {
			all = append(all, status)
		} else if !errors.Is(failure, ErrNoEngine) {
			err = errors.Join(err, failure)
		}
	}
	if err == nil && all == nil {
		err = fmt.Errorf("%w in %s", ErrNoEngine, directory)
	}
	return all, err
}

// Print writes the status for people.
func (s Status) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	row("%s: process %d, up %v, %s connected", s.Socket, s.PID, time.Since(s.Since).Round(time.Second), report.Plural(s.Compilers, "compiler"))
	for _, engine := range s.Engines {
		totals := engine.Report
		row("\nengine %s: %s done, %d failed, %s, %s", engine.Digest, report.Plural(totals.Units, "unit"), totals.FailedUnits,
			report.Plural(totals.Restarts, "server restart"), report.Plural(engine.ActorRestarts, "actor restart"))

		row("\n  actor\tmailbox\tqueued\trestarts\t")
		for i, actor := range engine.Actors {
			branch := "├"
			if i == len(engine.Actors)-1 {
				branch = "└"
			}
			doing, _, _ := strings.Cut(actor.Doing, "\n")
			row("  %s %s\t%d\t%d\t%d\t%s", branch, actor.Name, actor.Mailbox, actor.Queued, actor.Restarts, doing)
		}
		row("\n  pass\tat\tfunctions\tchanged\tfindings\tretries\tskipped")
		for _, pass := range totals.Passes {
			row("  %s\t%s\t%d\t%d\t%d\t%d\t%d", pass.Name, pass.At, pass.Functions, pass.Changed, pass.Findings, pass.Retries, pass.Skipped)
		}
		row("\n  hop\tcount\tp50\tp99")
		for _, hop := range engine.Hops {
			if hop.Count > 0 {
				row("  %s\t%d\t%v\t%v", hop.Name, hop.Count, hop.P50.Round(time.Microsecond), hop.P99.Round(time.Microsecond))
			}
		}
	}
	return table.Flush()
}
