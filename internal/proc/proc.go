// Package proc looks at the processes of a build.
package proc

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// InSession lists the live processes of a session, wherever they were reparented.
func InSession(leader int) ([]procfs.Proc, error) {
	all, err := procfs.AllProcs()
	return slices.DeleteFunc(all, func(p procfs.Proc) bool {
		stat, err := p.Stat()
		return err != nil || stat.Session != leader || stat.State == "Z"
	}), err
}

// PassServers lists the pass servers of the gimbal that leads a session.
func PassServers(leader int) ([]procfs.Proc, error) {
	members, err := InSession(leader)
	return slices.DeleteFunc(members, func(p procfs.Proc) bool {
		env, _ := p.Environ()
		return !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "GIMBAL_PASS_SOCKET=") })
	}), err
}

// Under reports whether a process descends from one that runs the named program.
func Under(pid int, program string) bool {
	for {
		p, err := procfs.NewProc(pid)
		if err != nil {
			return false
		}
		if path, _ := p.Executable(); filepath.Base(path) == program {
			return true
		}
		stat, err := p.Stat()
		if err != nil {
			return false
		}
		pid = stat.PPID
	}
}
