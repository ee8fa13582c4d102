package app

import (
	"io"
	"os/exec"
)

// A groupProbe is an idle process in gimbal's process group. It tells whether a
// signal was sent to the whole group, as Ctrl-C is, which Go doesn't reveal.
// The build must not get such a signal again: a second one ends make before it
// has deleted its half-written targets.
type groupProbe struct {
	process *exec.Cmd
	input   io.Closer
}

func startGroupProbe() (groupProbe, error) {
	process := exec.Command("/bin/sh", "-c", "read -r line")
	input, err := process.StdinPipe()
	if err != nil {
		return groupProbe{}, err
	}
	return groupProbe{process, input}, process.Start()
}

// stop ends the probe, and reports whether a signal had reached it.
func (p groupProbe) stop() (signalled bool) {
	if p.process == nil || p.process.Process == nil {
		return false
	}
	_ = p.input.Close()
	_ = p.process.Wait()
	return !p.process.ProcessState.Exited()
}
