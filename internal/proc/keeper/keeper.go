// Package keeper runs a server so that nothing which it starts outlives it.
//
// A process can leave its group and its session, but an orphan always goes to its
// nearest ancestor that is a subreaper. gimbal cannot be that ancestor, since it would
// then adopt the build's daemons too. So each server runs under a keeper, a second
// process of this executable, whose only descendants are the server's.
//
// The two talk on a socket:
//
//  1. The keeper sends the server's id, or the error of its start.
//  2. It sends one more report when the server has exited, but does not reap it, so that the id stays good for signals.
//  3. gimbal shuts its side, as the kernel does if gimbal is killed.
//  4. The keeper kills and reaps all its descendants, and sends the server's status.
package keeper

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gimbal-gcc/gimbal/internal/proc"
)

const (
	keeperName   = "gimbal-keeper"
	keeperSocket = 3
	// The server's variables have this prefix in the keeper, so that they do not act on it.
	variablePrefix = "KEPT_"
)

type report struct {
	PID, Errno, Status, PeakKiB int64
}

// Whatever program starts servers can thus be their keeper, without the time that its other packages take to start.
func init() {
	if len(os.Args) > 2 && os.Args[0] == keeperName {
		keep(os.Args[1], os.Args[2:])
		syscall.Exit(0)
	}
}

func keep(path string, args []string) {
	syscall.CloseOnExec(keeperSocket)
	socket := os.NewFile(keeperSocket, "gimbal")
	send := func(r report) { _ = binary.Write(socket, binary.NativeEndian, r) }
	server, err := startServer(path, args)
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		send(report{Errno: int64(errno)})
		return
	}
	// These may be meant for the server, whose name is among the keeper's arguments.
	signal.Ignore(syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	send(report{PID: int64(server)})
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		awaitExit(server)
		send(report{})
	}()
	_, _ = io.Copy(io.Discard, socket)
	_ = syscall.Kill(-server, syscall.SIGKILL)
	_ = syscall.Kill(server, syscall.SIGKILL) // should it have joined another group
	<-exited
	end, _ := reap(server, 0)
	killOrphans()
	send(end)
}

// startServer runs on the main thread, so the server is killed only if the whole keeper is.
func startServer(path string, args []string) (pid int, err error) {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // an emulator may lack it, and the server can still run
	var env []string
	for _, entry := range os.Environ() {
		if entry, is := strings.CutPrefix(entry, variablePrefix); is {
			env = append(env, entry)
		}
	}
	return syscall.ForkExec(path, args, &syscall.ProcAttr{
		Env: env, Files: []uintptr{0, 1, 2}, Sys: &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL},
	})
}

// awaitExit leaves the server unreaped. Meanwhile it reaps the orphans that exit.
func awaitExit(server int) {
	const exited = unix.WEXITED | unix.WNOWAIT
	for {
		var first, own unix.Siginfo
		_ = unix.Waitid(unix.P_ALL, 0, &first, exited, nil)
		if err := unix.Waitid(unix.P_PID, server, &own, exited|unix.WNOHANG, nil); err != nil || own.Signo != 0 {
			return
		}
		for _, child := range proc.Children(os.Getpid()) {
			if child != server {
				_, _ = reap(child, unix.WNOHANG)
			}
		}
	}
}

// killOrphans kills only the keeper's own children, whose ids nobody else can have
// until it reaps them. Theirs then become its own.
func killOrphans() {
	for killed := true; killed; {
		killed = false
		for _, child := range proc.Children(os.Getpid()) {
			if syscall.Kill(child, syscall.SIGKILL) == nil { // or it is another user's, as after sudo
				_, err := reap(child, 0)
				killed = killed || err == nil
			}
		}
	}
}

func reap(pid, options int) (report, error) {
	var status syscall.WaitStatus
	var usage syscall.Rusage
	for {
		if _, err := syscall.Wait4(pid, &status, options, &usage); !errors.Is(err, syscall.EINTR) {
			return report{Status: int64(status), PeakKiB: int64(usage.Maxrss)}, err
		}
	}
}
