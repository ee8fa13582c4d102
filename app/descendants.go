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

// descendants holds the processes under a build's command, as their times of start by
// process id, since there may be more of them than gimbal can have descriptors.
// The build stays in gimbal's process group, so that the terminal and job
// control treat it as usual. But then a signal to gimbal alone must be passed
// on one by one: sh passes on none, and gcc none to cc1.
type descendants map[int]uint64

// find adds the descendants of root, and of those that are already known.
func (d descendants) find(root int) {
	processes, _ := procfs.AllProcs()
	children, parents := map[int][]procfs.ProcStat{}, []int{root}
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil {
			continue
		}
		if started, known := d[stat.PID]; known && started == stat.Starttime {
			parents = append(parents, stat.PID)
		} else {
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}
	for i := 0; i < len(parents); i++ {
		for _, child := range children[parents[i]] {
			d[child.PID], parents = child.Starttime, append(parents, child.PID)
		}
	}
}

// each calls use with a descriptor of each process that is still there, and has not left its id to another.
func (d descendants) each(use func(pid, fd int)) {
	for pid, started := range d {
		fd, err := unix.PidfdOpen(pid, 0)
		if err != nil {
			continue
		}
		if process, err := procfs.NewProc(pid); err == nil {
			if stat, err := process.Stat(); err == nil && stat.Starttime == started {
				use(pid, fd)
			}
		}
		_ = unix.Close(fd)
	}
}

// signal leaves out the process group that the signal has reached already.
func (d descendants) signal(signal syscall.Signal, reached int) {
	d.each(func(pid, fd int) {
		if !inGroup(pid, reached) {
			_ = unix.PidfdSendSignal(fd, signal, nil, 0)
		}
	})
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
}

func (d descendants) await(until time.Time) {
	d.each(func(_, fd int) {
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			_, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(max(time.Until(until).Milliseconds(), 0)))
		}
	})
}
