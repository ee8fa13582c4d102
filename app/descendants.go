package app

import (
	"errors"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// How long an interrupted build's processes may outlive its command.
const graceTime = 2 * time.Second

// descendants holds the processes under a build's command, as descriptors by process
// id. The build stays in gimbal's process group, so that the terminal and job
// control treat it as usual. But then a signal to gimbal alone must be passed
// on one by one: sh passes on none, and gcc none to cc1.
type descendants map[int]int

// find adds the descendants of root, and of those that are already known.
func (d descendants) find(root int) {
	processes, _ := procfs.AllProcs()
	children := map[int][]int{}
	for _, process := range processes {
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat.PID)
		}
	}
	parents := []int{root}
	for pid, fd := range d {
		if unix.PidfdSendSignal(fd, 0, nil, 0) == nil { // or its id may be another's by now
			parents = append(parents, pid)
		}
	}
	for i := 0; i < len(parents); i++ {
		for _, pid := range children[parents[i]] {
			if _, known := d[pid]; known {
				continue
			}
			if fd, err := unix.PidfdOpen(pid, 0); err == nil {
				d[pid], parents = fd, append(parents, pid)
			}
		}
	}
}

// signal leaves out the process group that the signal has reached already.
func (d descendants) signal(signal syscall.Signal, reached int) {
	for pid, fd := range d {
		if !inGroup(pid, reached) {
			_ = unix.PidfdSendSignal(fd, signal, nil, 0)
		}
	}
}

const noGroup = -1

func inGroup(pid, group int) bool {
	own, err := syscall.Getpgid(pid)
	return err == nil && own == group
}

// reap waits for them to end, and kills those that take too long.
func (d descendants) reap() {
	d.await(time.Now().Add(graceTime))
	d.signal(syscall.SIGKILL, noGroup)
	d.await(time.Now().Add(graceTime))
	for _, fd := range d {
		_ = unix.Close(fd)
	}
}

func (d descendants) await(until time.Time) {
	for _, fd := range d {
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			_, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(max(time.Until(until).Milliseconds(), 0)))
		}
	}
}
