package strict

import (
	"errors"
	"io"
	"iter"
	"os"
	"strconv"
	"strings"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// A process is a thread of the build, by its id. It may see other files than gimbal does.
type process int

// entry returns a path in the process's directory of /proc.
func (p process) entry(name string) string {
	return "/proc/" + strconv.Itoa(int(p)) + "/" + name
}

// link returns the target of a link there, or nothing.
func (p process) link(name string) string {
	target, _ := os.Readlink(p.entry(name))
	return target
}

// runs reports whether the process runs the executable at path.
func (p process) runs(path string) bool {
	running, _ := os.Stat(p.entry("exe"))
	named, _ := os.Stat(path)
	return os.SameFile(running, named)
}

// lineage yields the process and its ancestors in the build.
func (p process) lineage() iter.Seq[procfs.Proc] {
	return func(yield func(procfs.Proc) bool) {
		for pid := int(p); pid > 1 && pid != os.Getpid(); {
			each, err := procfs.NewProc(pid)
			if err != nil || !yield(each) {
				return
			}
			stat, err := each.Stat()
			if err != nil {
				return
			}
			pid = stat.PPID
		}
	}
}

// workingDir stands for a descriptor of the working directory.
const workingDir = unix.AT_FDCWD

// find looks a path up as the process would from its descriptor dir. It
// returns noFile if the process would find nothing either.
func (p process) find(dir int, path string) (file, error) {
	start, resolve := "cwd", uint64(0)
	switch own, isOwn := ownEntry(path); {
	case isOwn:
		start, path = "", own
	case strings.HasPrefix(path, "/"):
		// In a chroot or container, absolute links too start from its root.
		start, path, resolve = "root", "."+path, unix.RESOLVE_IN_ROOT
	case dir != workingDir:
		start, path = "fd", strings.TrimSuffix(strconv.Itoa(dir)+"/"+path, "/")
	}
	base, err := locate(workingDir, p.entry(start), 0)
	if err != nil {
		return noFile, err
	}
	defer base.close()
	f, err := locate(int(base), path, resolve)
	switch err {
	case unix.ENOENT, unix.ENOTDIR, unix.EACCES, unix.ELOOP, unix.ENAMETOOLONG:
		return noFile, nil
	}
	return f, err
}

// ownEntry rewrites a path that would lead gimbal to its own part of /proc.
func ownEntry(path string) (entry string, ok bool) {
	for _, alias := range [][2]string{{"/proc/self/", ""}, {"/proc/thread-self/", ""}, {"/dev/fd/", "fd/"}, {"/dev/stdin", "fd/0"}} {
		if rest, ok := strings.CutPrefix(path, alias[0]); ok {
			return alias[1] + rest, true
		}
	}
	return "", false
}

// A file is an O_PATH descriptor: making one neither blocks nor disturbs a pipe or a device.
type file int

const noFile file = -1

func locate(dir int, path string, resolve uint64) (file, error) {
	const flags = unix.O_PATH | unix.O_CLOEXEC
	if resolve != 0 {
		// Other errors may be openat2's own: it came with Linux 5.6, and refuses the links in /proc.
		if fd, err := unix.Openat2(dir, path, &unix.OpenHow{Flags: flags, Resolve: resolve}); err == nil || err == unix.ENOENT {
			return file(fd), err
		}
	}
	var fd int
	err := uninterrupted(func() (err error) {
		fd, err = unix.Openat(dir, path, flags, 0)
		return err
	})
	return file(fd), err
}

func (f file) close() { _ = unix.Close(int(f)) }

// alias returns a path by which gimbal reaches the file.
func (f file) alias() string { return "/proc/self/fd/" + strconv.Itoa(int(f)) }

func (f file) realPath() (string, error) {
	path, err := os.Readlink(f.alias())
	return strings.TrimSuffix(path, " (deleted)"), err
}

// read returns up to limit bytes of a regular file. What it read from a pipe, the build would miss.
func (f file) read(limit int) ([]byte, error) {
	if info, err := os.Stat(f.alias()); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	opened, err := os.Open(f.alias())
	if err != nil {
		return nil, err
	}
	defer func() { _ = opened.Close() }()
	return io.ReadAll(io.LimitReader(opened, int64(limit)))
}

// isBinary tells a program from a script, and from what cannot be run.
func (f file) isBinary() bool {
	if info, err := os.Stat(f.alias()); err == nil && (!info.Mode().IsRegular() || info.Mode()&0o111 == 0) {
		return false
	}
	magic, err := f.read(4)
	return err != nil || string(magic) == "\x7fELF" // only a binary runs without being readable
}
