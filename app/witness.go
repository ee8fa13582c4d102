package app

import (
	"io"
	"os/exec"
)

// A witness is an idle process in gimbal's process group. It tells whether a
// signal was sent to the whole group, as Ctrl-C is, which Go doesn't reveal.
// The build must not get such a signal again: a second one ends make before it
// has deleted its half-written targets.
type witness struct {
	process *exec.Cmd
	input   io.Closer
}

func startWitness() (witness, error) {
	process := exec.Command("/bin/sh", "-c", "read -r line")
	input, err := process.StdinPipe()
	if err != nil {
		return witness{}, err
	}
	return witness{process, input}, process.Start()
}

// dismiss ends the witness, and reports whether a signal had reached it.
func (w witness) dismiss() (signalled bool) {
	if w.process == nil || w.process.Process == nil {
		return false
	}
	_ = w.input.Close()
	_ = w.process.Wait()
	return !w.process.ProcessState.Exited()
}
