package proc

import (
	"math"
	"os"
	"strconv"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// Descriptors returns this process's limit on open files, and how many more it can open.
func Descriptors() (limit, free int) {
	var open unix.Rlimit
	_ = unix.Getrlimit(unix.RLIMIT_NOFILE, &open)
	limit = int(min(open.Cur, math.MaxInt32))
	entries, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return limit, 0
	}
	free = limit + 1 // the list has the descriptor that it was read by
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd < limit {
			free--
		}
	}
	return limit, free
}

// LimitGrowth lets a process, and each that it starts from now on, take so many more bytes of memory.
//
// The limit is on memory that is private and writable, so address space that Go or a JVM
// has only reserved is free. So is a sanitizer's shadow, which is there before this call.
func LimitGrowth(pid int, bytes uint64) error {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return err
	}
	status, err := process.NewStatus()
	if err != nil {
		return err
	}
	var data unix.Rlimit
	if err := unix.Prlimit(pid, unix.RLIMIT_DATA, nil, &data); err != nil {
		return err
	}
	data.Cur = min(data.Cur, status.VmData+min(bytes, math.MaxInt64))
	return unix.Prlimit(pid, unix.RLIMIT_DATA, &data, nil)
}
