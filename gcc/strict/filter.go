package strict

import (
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An abi is one way to make system calls. Any process may use any that the kernel has.
type abi struct {
	arch             uint32
	execve, execveat uint32
	pointerSize      int
}

func hostABIs() ([]abi, error) {
	const x32 = 0x40000000
	switch runtime.GOARCH {
	case "amd64":
		return []abi{
			{unix.AUDIT_ARCH_X86_64, 59, 322, 8},
			{unix.AUDIT_ARCH_X86_64, x32 + 520, x32 + 545, 4},
			{unix.AUDIT_ARCH_I386, 11, 358, 4},
		}, nil
	case "arm64":
		return []abi{
			{unix.AUDIT_ARCH_AARCH64, 221, 281, 8},
			{unix.AUDIT_ARCH_ARM, 11, 387, 4},
		}, nil
	}
	return nil, fmt.Errorf("it knows the system calls of x86-64 and arm64 only, and this is %s", runtime.GOARCH)
}

const (
	bpfLoad   = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
	bpfEqual  = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	bpfReturn = unix.BPF_RET | unix.BPF_K

	numberOffset, archOffset = 0, 4 // in struct seccomp_data
)

// filter looks at no argument, so the kernel can tell beforehand which calls need not run it.
func filter(abis []abi) (program []unix.SockFilter) {
	for _, a := range abis {
		program = append(program, []unix.SockFilter{
			{Code: bpfLoad, K: archOffset},
			{Code: bpfEqual, K: a.arch, Jf: 4},
			{Code: bpfLoad, K: numberOffset},
			{Code: bpfEqual, K: a.execve, Jt: 1},
			{Code: bpfEqual, K: a.execveat, Jf: 1},
			{Code: bpfReturn, K: unix.SECCOMP_RET_USER_NOTIF},
		}...)
	}
	return append(program, unix.SockFilter{Code: bpfReturn, K: unix.SECCOMP_RET_ALLOW})
}

// install puts a filter on the calling thread.
func install(program []unix.SockFilter) (listener, error) {
	// Without SPEC_ALLOW, kernels before 5.16 would slow the build with Spectre mitigations.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	// Programs don't expect EINTR from execve. This rules it out once the watcher has received the call.
	fd, err := seccomp(program, flags|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if err == unix.EINVAL { // before Linux 5.19
		fd, err = seccomp(program, flags)
	}
	return listener(fd), err
}

func seccomp(program []unix.SockFilter, flags uintptr) (int, error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return -1, err
	}
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return -1, errno
	}
	return int(fd), nil
}

// refusal explains an error of install.
func refusal(errno unix.Errno) error {
	cause := "a container or sandbox may forbid it"
	switch errno {
	case unix.EBUSY:
		cause = "gimbal runs under a filter with a listener already, such as a container's or another --strict run's, and Linux allows only one"
	case unix.EINVAL, unix.ENOSYS:
		cause = "it needs Linux 5.5 or later with CONFIG_SECCOMP_FILTER, and no emulator"
	}
	return fmt.Errorf("the kernel refused the seccomp filter (%w): %s", errno, cause)
}
