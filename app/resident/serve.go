package resident

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"time"

	"github.com/gimbal-gcc/gimbal/app"
	"github.com/gimbal-gcc/gimbal/gcc"
	"github.com/gimbal-gcc/gimbal/internal/report"
	"github.com/gimbal-gcc/gimbal/transport"
)

// A Service describes `gimbal serve`.
type Service struct {
	Socket         string
	Metrics, Pprof string    // loopback addresses; empty for none
	Progress       io.Writer // gets messages for the user
}

// Digest returns the digest that compilers must send to an engine, given the
// digest of the engine's passes.
func Digest(passes string) (string, error) {
	shim, err := gcc.ShimDigest()
	return shim + "-" + passes, err
}

// Serve lets compilers reach the engine until a signal comes, and then waits
// for the connected ones.
func (s Service) Serve(engine *app.Engine, signals <-chan os.Signal) error {
	digest, err := Digest(engine.Digest())
	if err != nil {
		return err
	}
	listener, err := listenExclusively(s.Socket)
	if err != nil {
		return fmt.Errorf("cannot listen at %s: %w", s.Socket, err)
	}
	defer func() { _ = listener.Close() }()
	a := &acceptor{
		compilers: listener,
		capacity:  engine.Capacity(),
		started:   time.Now(),
		serve: func(socket *net.UnixConn) {
			if conn, err := transport.NewConn(socket); err == nil {
				engine.Admit(conn, digest)
			}
		},
		engines: func(ctx context.Context) []app.Status { return []app.Status{engine.Status(ctx)} },
	}
	stopHTTP, err := s.startHTTP(a.status)
	if err != nil {
		return err
	}
	defer stopHTTP()
	if err := a.listenForStatusRequests(); err != nil {
		return err
	}
	if engine.NeedsEveryUnit() {
		s.progressf("a hit in a compiler cache will be missing from the totals; with ccache, build with CCACHE_RECACHE=1")
	}
	s.progressf("this engine knows only the compiles that reach it; 'gimbal run' also accounts for objects that are up to date or unseen")
	s.progressf("serving at %s", s.Socket)
	return a.run(signals, engine.Failed(), func(connected int) {
		s.progressf("waiting for %s; another signal stops at once", report.Plural(connected, "compiler"))
	})
}

func (s Service) progressf(format string, args ...any) {
	_, _ = fmt.Fprintf(s.Progress, "gimbal: "+format+"\n", args...)
}
