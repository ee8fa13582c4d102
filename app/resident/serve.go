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
	Progress       io.Writer // for people
}

// Digest is what compilers bring to an engine whose passes have the given one.
func Digest(passes string) (string, error) {
	shim, err := gcc.ShimDigest()
	return shim + "-" + passes, err
}

// Serve lets compilers reach the engine until a signal comes, and then waits
// for those that are in.
func (s Service) Serve(engine *app.Engine, signals <-chan os.Signal) error {
	digest, err := Digest(engine.Digest())
	if err != nil {
		return err
	}
	listener, err := claim(s.Socket)
	if err != nil {
		return fmt.Errorf("cannot listen at %s: %w", s.Socket, err)
	}
	defer func() { _ = listener.Close() }()
	d := &door{
		compilers: listener,
		opened:    time.Now(),
		serve: func(socket *net.UnixConn) {
			if conn, err := transport.NewConn(socket); err == nil {
				engine.Admit(conn, digest)
			}
		},
		engines: func(ctx context.Context) []app.Status { return []app.Status{engine.Status(ctx)} },
	}
	stopWeb, err := s.startWeb(d.status)
	if err != nil {
		return err
	}
	defer stopWeb()
	if err := d.openInquiries(); err != nil {
		return err
	}
	if engine.NeedsEveryUnit() {
		s.sayf("a hit in a compiler cache will be missing from the sums; with ccache, build with CCACHE_RECACHE=1")
	}
	s.sayf("serving at %s", s.Socket)
	return d.run(signals, engine.Failed(), func(inside int) {
		s.sayf("waiting for %s; another signal stops at once", report.Plural(inside, "compiler"))
	})
}

func (s Service) sayf(format string, args ...any) {
	_, _ = fmt.Fprintf(s.Progress, "gimbal: "+format+"\n", args...)
}
