package cli

import (
	"fmt"
	"os"

	"golang.org/x/term"

	"github.com/gimbal-gcc/gimbal/internal/report"
)

// The build writes straight to the terminal. So that the two never mix, the
// progress line gets the bottom row, and the rest of the screen scrolls above it.
const (
	freeBottomRow = "\x1bD\x1b[A"
	drawBottomRow = "\x1b7\x1b[1;%dr\x1b[%d;1H\x1b[2K%s\x1b8"
)

// startProgress keeps a line up to date if out is a terminal, until stop.
func startProgress(out *os.File, tally *report.Tally) (stop func()) {
	return showLine(out, tally.Changed(), func() string { return progressLine(tally.Report()) })
}

// showLine is like startProgress, for any line.
func showLine(out *os.File, changed <-chan struct{}, current func() string) (stop func()) {
	size := func() (width, height int) {
		width, height, _ = term.GetSize(int(out.Fd()))
		return width, height
	}
	if _, height := size(); height < 3 || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	quit, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		for {
			width, height := size()
			line := current()
			_, _ = fmt.Fprintf(out, freeBottomRow+drawBottomRow, height-1, height, line[:min(len(line), width)])
			select {
			case <-changed:
			case <-quit:
				_, height = size()
				_, _ = fmt.Fprintf(out, drawBottomRow, height, height, "")
				return
			}
		}
	}()
	return func() {
		close(quit)
		<-done
	}
}

func progressLine(totals report.Report) string {
	findings := 0
	for _, pass := range totals.Passes {
		findings += pass.Findings
	}
	line := "gimbal: " + report.Plural(totals.Units, "unit") + " done, " + report.Plural(findings, "finding")
	if totals.FailedUnits > 0 {
		line += fmt.Sprintf(", %d failed", totals.FailedUnits)
	}
	return line
}
