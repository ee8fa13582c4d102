package testenv

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// InstallPIN makes a PIN installation of the command pinecho in the directory
// name. Its library of passes is the text passes.
func (d *Dir) InstallPIN(name, passes string) (server string) {
	d.t.Helper()
	d.Write(filepath.Join(name, "libpin_user.so"), passes)
	d.Write(filepath.Join(name, "libpin_user.sha256"), fmt.Sprintf("%x  libpin_user.so\n", sha256.Sum256([]byte(passes))))
	built := BuildPlain(d.t, "./internal/testenv/pinecho") // it stands in for a server in C++
	server = d.Join(filepath.Join(name, "pin_server"))
	d.Install(built, server)
	return server
}

// Install copies an executable, over one that may be running.
func (d *Dir) Install(from, to string) {
	d.t.Helper()
	code := ReadFile(d.t, from)
	syscall.ForkLock.RLock() // as in Write
	defer syscall.ForkLock.RUnlock()
	if err := errors.Join(os.WriteFile(to+".new", []byte(code), 0o755), os.Rename(to+".new", to)); err != nil {
		d.t.Fatal(err)
	}
}
